package jsonscan

import (
	"strings"
	"unicode/utf8"
)

// Each skip function takes the place where something starts in s, and returns
// where it ends, or invalid. It may be given invalid, and then returns it.
const invalid = 1 << 30

// maxDepth bounds the recursion. The library takes over beyond it.
const maxDepth = 32

// byteAt returns s[at], or a zero, which no JSON holds.
func byteAt(s string, at int) byte {
	if uint(at) < uint(len(s)) {
		return s[at]
	}
	return 0
}

func skipSpace(s string, at int) int {
	for c := byteAt(s, at); c == ' ' || c == '\t' || c == '\r' || c == '\n'; c = byteAt(s, at) {
		at++
	}
	return at
}

func skipLiteral(s string, at int, literal string) int {
	if at <= len(s) && strings.HasPrefix(s[at:], literal) {
		return at + len(literal)
	}
	return invalid
}

func skipValue(s string, at, depth int) int {
	switch byteAt(s, at) {
	case '"':
		end, _ := skipString(s, at)
		return end
	case '{':
		return skipList(s, at, depth, '}')
	case '[':
		return skipList(s, at, depth, ']')
	case 't':
		return skipLiteral(s, at, "true")
	case 'f':
		return skipLiteral(s, at, "false")
	case 'n':
		return skipLiteral(s, at, "null")
	}
	return skipNumber(s, at)
}

// skipList skips an object or an array.
func skipList(s string, at, depth int, closer byte) int {
	if depth == maxDepth {
		return invalid
	}
	if next := skipSpace(s, at+1); byteAt(s, next) == closer {
		return next + 1
	}
	for {
		if at = skipSpace(s, at+1); closer == '}' {
			_, at = skipKey(s, at)
		}
		at = skipSpace(s, skipValue(s, at, depth+1))
		if c := byteAt(s, at); c == closer {
			return at + 1
		} else if c != ',' {
			return invalid
		}
	}
}

// skipKey goes on to the key's value. It leaves keys with escapes to the library.
func skipKey(s string, at int) (key string, value int) {
	if byteAt(s, at) != '"' {
		return "", invalid
	}
	end, escapes := skipString(s, at)
	if end == invalid || escapes {
		return "", invalid
	}
	return s[at+1 : end-1], skipSpace(s, skipLiteral(s, skipSpace(s, end), ":"))
}

// skipString also checks that the string is UTF-8.
func skipString(s string, start int) (end int, escapes bool) {
	for at := start + 1; ; {
		odd := specials(wordAt(s, at))
		if at += first(odd); odd == 0 {
			continue
		}
		switch c := byteAt(s, at); {
		case c == '"':
			return at + 1, escapes
		case c == '\\':
			at, escapes = skipEscape(s, at), true
		case c < ' ':
			return invalid, false
		default:
			_, size := utf8.DecodeRuneInString(s[at:])
			if at += size; size == 1 {
				return invalid, false
			}
		}
	}
}

func skipEscape(s string, at int) int {
	switch byteAt(s, at+1) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return at + 2
	case 'u':
		if at+6 <= len(s) && strings.TrimLeft(s[at+2:at+6], "0123456789abcdefABCDEF") == "" {
			return at + 6
		}
	}
	return invalid
}

func skipNumber(s string, at int) int {
	if byteAt(s, at) == '-' {
		at++
	}
	if byteAt(s, at) == '0' {
		at++
	} else {
		at = skipDigits(s, at)
	}
	if byteAt(s, at) == '.' {
		at = skipDigits(s, at+1)
	}
	if byteAt(s, at)|0x20 == 'e' {
		if at++; byteAt(s, at) == '+' || byteAt(s, at) == '-' {
			at++
		}
		at = skipDigits(s, at)
	}
	return at
}

func skipDigits(s string, at int) int {
	if byteAt(s, at)-'0' > 9 {
		return invalid
	}
	for byteAt(s, at)-'0' <= 9 {
		at++
	}
	return at
}
