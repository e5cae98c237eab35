package check

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/faro-mapreduce/faro/internal/codec"
)

const (
	maxKeys   = 24 // the most keys that are probed, and
	maxValues = 48 // the most values of each
)

// A Sample is an encoded key and some of its encoded values, in input order.
type Sample struct {
	Key    []byte
	Values [][]byte
}

// Merge joins what the samplers kept and returns the samples most likely to
// show a fault: those with varied values first, then those with many.
func Merge(samplers ...*Sampler) []Sample {
	byKey := map[string][]kept{}
	for _, s := range samplers {
		for _, w := range s.all() {
			byKey[string(w.Key)] = append(byKey[string(w.Key)], w.Values...)
		}
	}
	type rated struct {
		Sample
		variety int
	}
	all := make([]rated, 0, len(byKey))
	for key, values := range byKey {
		slices.SortFunc(values, inputOrder)
		values = slices.CompactFunc(values, func(a, b kept) bool { return inputOrder(a, b) == 0 }) // a task that ran twice
		thinned := make([][]byte, min(len(values), maxValues))
		for i := range thinned {
			thinned[i] = values[i*len(values)/len(thinned)].Data
		}
		all = append(all, rated{Sample{[]byte(key), thinned}, variety(thinned)})
	}
	slices.SortFunc(all, func(a, b rated) int {
		return cmp.Or(b.variety-a.variety, len(b.Values)-len(a.Values), bytes.Compare(a.Key, b.Key))
	})
	samples := make([]Sample, min(len(all), maxKeys))
	for i := range samples {
		samples[i] = all[i].Sample
	}
	return samples
}

func inputOrder(a, b kept) int {
	return cmp.Or(slices.Compare(a.At[:], b.At[:]), a.Index-b.Index)
}

// variety counts changes from one value to the next, up to the two that tell a mean from a mean of means.
func variety(values [][]byte) (changes int) {
	for i := 1; i < len(values) && changes < 2; i++ {
		if !bytes.Equal(values[i-1], values[i]) {
			changes++
		}
	}
	return changes
}

// MarshalBinary encodes the values that s has kept.
func (s *Sampler) MarshalBinary() ([]byte, error) {
	keys, err := codec.ValueOf[[]*watched]()
	if err != nil {
		return nil, err
	}
	return keys.Append(nil, s.all()), nil
}

// UnmarshalBinary restores what MarshalBinary encoded. The result is for Merge, not for further offers.
func (s *Sampler) UnmarshalBinary(data []byte) error {
	keys, err := codec.ValueOf[[]*watched]()
	if err == nil {
		s.low, _ = keys.Decode(data)
	}
	return err
}
