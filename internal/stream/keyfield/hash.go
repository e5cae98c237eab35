package keyfield

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Hash returns the hash code from which KeyFieldBasedPartitioner takes the
// partition of key.
func (s Specs) Hash(key string) (h int32) {
	if !utf8.ValidString(key) {
		key = repair(key)
	}
	if s.Empty() { // the hash of a Java String, which is UTF-16
		for _, r := range key {
			if utf16.RuneLen(r) == 2 {
				var high rune
				high, r = utf16.EncodeRune(r)
				h = 31*h + high
			}
			h = 31*h + r
		}
		return h
	}
	for i := range s.list {
		stretch, _ := s.list[i].cut(key, s.separator)
		for j := range len(stretch) {
			h = 31*h + int32(int8(stretch[j]))
		}
	}
	return h
}

// repair replaces what is not UTF-8 as Java's decoder does: a sequence that is
// cut short becomes one U+FFFD, where Go would give one for each byte.
func repair(s string) string {
	var b strings.Builder
	for s != "" {
		r, n := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && n == 1 {
			n = malformedLength(s)
		}
		b.WriteRune(r)
		s = s[n:]
	}
	return b.String()
}

func malformedLength(s string) int {
	if s[0] == 0xed {
		// Java reads an encoded surrogate to its end, like the sequences below it.
		s = "\xec" + s[1:min(len(s), 3)]
		if utf8.ValidString(s) {
			return 3
		}
	}
	n := 1
	for n < len(s) && !utf8.FullRuneInString(s[:n+1]) {
		n++
	}
	return n
}
