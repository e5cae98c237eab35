package shuffle

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// A Range is a span of stored keys that cuts through no group. The zero Range
// is everything.
type Range struct {
	From, To []byte // To is excluded; nil means no end
	Size     int64  // an estimate of the bytes in it
}

// Ranges cuts the keys of sealed shuffles into consecutive ranges that threads
// can read side by side. It aims at no more than limit bytes in each.
func Ranges(shuffles []*Shuffle, threads int, limit int64) []Range {
	var marks []Range
	var total, seekCost int64
	for _, s := range shuffles {
		for _, r := range s.runs {
			total += r.size
			seekCost += r.size / int64(len(r.blocks))
		}
	}
	// Every range reads about one block too many from each run.
	size := min(max(16*seekCost, 2<<20), total/int64(8*threads)+1, limit)
	stride := int(min(max(size/(4*seekCost+1), 1), 8))
	for _, s := range shuffles {
		for i, r := range s.runs {
			for b := i % stride; b < len(r.blocks); b += stride {
				marks = append(marks, Range{From: r.fence(b), Size: int64(r.blocks[b].size) * int64(stride)})
			}
		}
	}
	return Cut(marks, size)
}

// Cut divides all keys into ranges of at least size bytes. Each mark stands for
// Size bytes that begin at From.
func Cut(marks []Range, size int64) []Range {
	slices.SortFunc(marks, func(a, b Range) int { return bytes.Compare(a.From, b.From) })
	var ranges []Range
	var open Range
	for _, m := range marks {
		if open.Size >= size && bytes.Compare(m.From, open.From) > 0 {
			open.To = m.From
			ranges, open = append(ranges, open), Range{From: m.From}
		}
		open.Size += m.Size
	}
	return append(ranges, open)
}

// Partition returns the range of one partition of partitioned shuffles.
func Partition(shuffles []*Shuffle, part int) Range {
	r := Range{From: binary.BigEndian.AppendUint16(nil, uint16(part))}
	if part+1 < MaxParts {
		r.To = binary.BigEndian.AppendUint16(nil, uint16(part+1))
	}
	for _, s := range shuffles {
		for _, run := range s.runs {
			end := len(run.blocks)
			if r.To != nil {
				end = run.blocksBelow(r.To)
			}
			for _, b := range run.blocks[run.blocksBelow(r.From):end] {
				r.Size += int64(b.size)
			}
		}
	}
	return r
}

// A Section is a piece of a shuffle whose keys are all the same, and which is
// therefore just a list of values in input order.
type Section struct {
	Size       int64
	run        *run
	block, end int
}

// Sections cuts such a shuffle, once sealed, into consecutive pieces of about size bytes.
func (s *Shuffle) Sections(size int64) []Section {
	var sections []Section
	for _, r := range s.runs {
		open := Section{run: r}
		for i, b := range r.blocks {
			open.Size += int64(b.size)
			if open.Size >= size || i == len(r.blocks)-1 {
				open.end = i + 1
				sections, open = append(sections, open), Section{run: r, block: i + 1}
			}
		}
	}
	return sections
}

// Each calls f with each value, which is valid only during the call.
func (s Section) Each(f func(value []byte)) error {
	c := cursor{run: s.run, block: s.block, end: s.end, scratch: new([]byte)}
	for c.next() {
		f(c.value)
	}
	return c.err
}
