package keyfield

import (
	"encoding/binary"
	"strings"
)

// The first byte of a stretch's encoding.
const (
	missing = iota
	negative
	zero
	positive
	text
)

// AppendOrder appends bytes that sort as key does under s, so that the engine
// needs no comparator. Keys that tie get the same bytes.
//
// Each stretch is encoded so that no encoding is a prefix of another. They can
// therefore be joined, and inverting one reverses its order.
//
//	text:    4, the bytes with 00 written as 00 ff, then 00 00
//	number:  3, the count of whole digits, all significant digits, then 00
//	         (2 alone for zero; 1 and the rest inverted for a negative)
//	missing: 0
func (s Specs) AppendOrder(dst []byte, key string) []byte {
	for i := range s.list {
		k, start := &s.list[i], len(dst)
		switch stretch, present := k.cut(key, s.separator); {
		case !present:
			dst = append(dst, missing)
		case k.numeric:
			dst = appendNumber(dst, stretch)
		default:
			dst = appendText(dst, stretch)
		}
		if k.reverse {
			invert(dst[start:])
		}
	}
	return dst
}

func appendText(dst []byte, s string) []byte {
	dst = append(dst, text)
	for {
		before, after, found := strings.Cut(s, "\x00")
		if dst = append(dst, before...); !found {
			return append(dst, 0, 0)
		}
		dst, s = append(dst, 0, 0xff), after
	}
}

// appendNumber encodes the decimal number that s starts with, which may have any
// length. What starts with no number counts as zero.
func appendNumber(dst []byte, s string) []byte {
	s, minus := strings.CutPrefix(s, "-")
	s = strings.TrimLeft(s, "0")
	whole, fraction := leadingDigits(s), ""
	if rest, ok := strings.CutPrefix(s[len(whole):], "."); ok {
		fraction = strings.TrimRight(leadingDigits(rest), "0")
	}
	if whole == "" && fraction == "" {
		return append(dst, zero)
	}
	sign := len(dst)
	dst = append(dst, positive, byte(min(len(whole), 0xff)))
	if len(whole) >= 0xff {
		dst = binary.BigEndian.AppendUint64(dst, uint64(len(whole)))
	}
	dst = append(append(append(dst, whole...), fraction...), 0)
	if minus {
		dst[sign] = negative
		invert(dst[sign+1:])
	}
	return dst
}

func leadingDigits(s string) string {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return s[:n]
}

func invert(b []byte) {
	for i := range b {
		b[i] = ^b[i]
	}
}
