// Package field takes lines of text apart.
//
// Parsing is often half the time of a job. These functions do what their
// counterparts in [strings] and [strconv] do, faster on the short fields that
// records have. They allocate only to report an error, and the strings that
// they return are slices of their input.
package field

import (
	"fmt"
	"math/bits"

	"github.com/faro-mapreduce/faro/internal/scan"
)

// Cut returns the text before and after the first sep in s. If there is none,
// it returns s, "" and false.
func Cut(s string, sep byte) (before, after string, found bool) {
	if i := scan.Index(s, sep); i >= 0 {
		return s[:i], s[i+1:], true
	}
	return s, "", false
}

// Split cuts s at every sep and stores the fields in order, skipping those
// whose pointer is nil. It is an error if s has more or fewer fields than there
// are pointers; some may have been stored by then. Quotes mean nothing to
// Split: for those, read the file as CSV.
func Split(s string, sep byte, into ...*string) error {
	start, n := 0, 0
	for base := 0; base < len(s); base += 64 {
		for seps := scan.Equal(s[base:], sep); seps != 0; seps &= seps - 1 {
			end := base + bits.TrailingZeros64(seps)
			if n < len(into) && into[n] != nil {
				*into[n] = s[start:end]
			}
			start, n = end+1, n+1
		}
	}
	if n != len(into)-1 {
		return wrongCount(sep, len(into), n+1)
	}
	if into[n] != nil {
		*into[n] = s[start:]
	}
	return nil
}

func wrongCount(sep byte, want, found int) error {
	return fmt.Errorf("want %d fields separated by %q, found %d", want, []byte{sep}, found)
}
