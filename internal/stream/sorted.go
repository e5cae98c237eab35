package stream

import (
	"cmp"
	"slices"

	"github.com/faro-mapreduce/faro/internal/raw"
	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// sorted reads the records of a shuffle, one range after another. It keeps its
// own counts, since to the shuffle the values that a grouper has joined are one.
type sorted struct {
	keys   *keys
	groups *shuffle.Groups
	peeked bool // groups is at the first group, not before it

	keyCount, recordCount int64
	hot                   [shuffle.HotGroups]shuffle.HotGroup
}

// empty reports whether the range has no records. Only records may follow it.
func (s *sorted) empty() bool {
	s.peeked = s.groups.Next()
	return !s.peeked
}

func (s *sorted) records(yield func(record) error) (err error) {
	for g := s.groups; s.peeked || g.Next(); {
		s.peeked = false
		s.keyCount++
		key, rest, before := s.keys.decode(g.Key), g.Rest(), s.recordCount
		for c := g.First; c.N > 0; {
			for values := c.Data; len(values) > 0; s.recordCount++ {
				var value []byte
				value, values = cutValue(values)
				if err := yield(record{key, raw.String(value)}); err != nil {
					return err
				}
			}
			if c, err = rest.Next(); err != nil {
				return err
			}
		}
		if least := &s.hot[len(s.hot)-1]; s.recordCount-before > least.N {
			*least = shuffle.HotGroup{Key: g.Key, N: s.recordCount - before}
			slices.SortStableFunc(s.hot[:], func(a, b shuffle.HotGroup) int { return cmp.Compare(b.N, a.N) })
		}
	}
	return s.groups.Err()
}
