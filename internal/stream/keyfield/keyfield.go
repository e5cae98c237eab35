// Package keyfield sorts and partitions keys by their fields, as Hadoop's
// KeyFieldBasedComparator and KeyFieldBasedPartitioner do.
package keyfield

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Specs are parsed options in the manner of sort(1), such as "-k1,1 -k2,2nr".
type Specs struct {
	separator string
	list      []spec
}

// A spec selects a stretch of a key. Fields and bytes count from 1.
type spec struct {
	firstField, firstByte int
	lastField, lastByte   int // 0 is the end of the key, and of the field
	numeric, reverse      bool
}

var (
	flagsForm = regexp.MustCompile(`^-[nr]+$`)
	specForm  = regexp.MustCompile(`^-k(\d{1,9})(?:\.(\d{1,9}))?[nr]*(?:,(\d{1,9})(?:\.(\d{1,9}))?[nr]*)?$`)
)

// Parse reads options for keys whose fields are divided by separator.
func Parse(options, separator string) (Specs, error) {
	if separator == "" {
		return Specs{}, errors.New("the key field separator is empty")
	}
	s := Specs{separator: separator}
	whole := spec{firstField: 1, firstByte: 1}
	words := strings.Fields(options)
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "-k" && i+1 < len(words) {
			i++
			word += words[i]
		}
		if flagsForm.MatchString(word) {
			whole.addFlags(word)
			continue
		}
		m := specForm.FindStringSubmatch(word)
		if m == nil {
			return Specs{}, fmt.Errorf("%q is not -n, -r or a key of the form -kF[.C][nr][,F[.C][nr]]", word)
		}
		k := spec{firstField: number(m[1], 1), firstByte: number(m[2], 1), lastField: number(m[3], 0), lastByte: number(m[4], 0)}
		if k.firstField == 0 || k.firstByte == 0 {
			return Specs{}, fmt.Errorf("%q starts at 0, but fields and their bytes count from 1", word)
		}
		k.addFlags(word)
		s.list = append(s.list, k)
	}
	if len(s.list) == 0 && len(words) > 0 {
		s.list = []spec{whole}
	}
	for i := range s.list {
		if k := &s.list[i]; !k.numeric && !k.reverse {
			k.numeric, k.reverse = whole.numeric, whole.reverse
		}
	}
	return s, nil
}

// Empty reports whether there were no options.
func (s Specs) Empty() bool { return len(s.list) == 0 }

func (k *spec) addFlags(word string) {
	k.numeric = k.numeric || strings.Contains(word, "n")
	k.reverse = k.reverse || strings.Contains(word, "r")
}

func number(digits string, absent int) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return absent
}

// cut returns the stretch of key that k selects. It is missing if it would
// start past the key's last byte. A byte position may run past its own field.
func (k *spec) cut(key, separator string) (stretch string, present bool) {
	start := fieldStart(key, separator, k.firstField) + k.firstByte - 1
	if start >= len(key) {
		return "", false
	}
	end := len(key)
	if k.lastField > 0 {
		last := fieldStart(key, separator, k.lastField)
		if k.lastByte > 0 {
			end = min(end, last+k.lastByte)
		} else if n := strings.Index(key[last:], separator); n >= 0 {
			end = last + n
		}
	}
	return key[start:max(start, end)], true
}

// fieldStart returns where the nth field begins, or len(key) if there is none.
func fieldStart(key, separator string, n int) int {
	at := 0
	for ; n > 1; n-- {
		i := strings.Index(key[at:], separator)
		if i < 0 {
			return len(key)
		}
		at += i + len(separator)
	}
	return at
}
