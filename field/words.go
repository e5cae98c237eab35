package field

import (
	"iter"
	"math/bits"

	"github.com/faro-mapreduce/faro/internal/scan"
)

// Words yields the runs of s between ASCII white space: space, \t, \n, \v, \f
// and \r. Unlike [strings.FieldsSeq], it does not split at Unicode's other spaces.
func Words(s string) iter.Seq[string] {
	// A loop over bytes mispredicts a branch at the end of each word. This one
	// reads the ends from a bit mask, and mispredicts once in 64 bytes. It calls
	// yield in one place only, so that the caller's loop body is inlined.
	return func(yield func(string) bool) {
		start, inWord := 0, uint64(0)
		for base := 0; base <= len(s); base += 64 {
			text := ^scan.Spaces(s[base:])
			follows := text<<1 | inWord // bytes that come after text
			starts, ends := text&^follows, follows&^text
			if inWord == 0 {
				start = base + bits.TrailingZeros64(starts)
				starts &= starts - 1
			}
			for ; ends != 0; ends &= ends - 1 {
				if !yield(s[start : base+bits.TrailingZeros64(ends)]) {
					return
				}
				start = base + bits.TrailingZeros64(starts)
				starts &= starts - 1
			}
			inWord = text >> 63
		}
	}
}
