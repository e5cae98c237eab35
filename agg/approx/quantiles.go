package approx

import (
	"fmt"
	"slices"

	"github.com/DataDog/sketches-go/ddsketch"
	"github.com/DataDog/sketches-go/ddsketch/mapping"
	"github.com/DataDog/sketches-go/ddsketch/store"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg"
	"github.com/faro-mapreduce/faro/agg/internal/builtin"
)

// Quantiles estimates the given quantiles, from 0 to 1, of each key's values, with
// a DDSketch. Each is within 1% of the value that stands at q×(n-1) in sorted order,
// or of one of the two on either side of that place. Quantiles 0 and 1 are exact.
// A value that is infinite or NaN is an error.
func Quantiles[K any, N agg.Number](d faro.Dataset[faro.Pair[K, N]], qs ...float64) faro.Dataset[faro.Pair[K, []float64]] {
	builtin.Refuse("Quantiles", d, checkQuantiles(qs))
	return builtin.Fold("Quantiles", d, quantiles[N](qs))
}

// QuantilesOf is [Quantiles] of a field, as an aggregator.
func QuantilesOf[V any, N agg.Number](field func(V) N, qs ...float64) faro.Aggregator[V, distribution, []float64] {
	return builtin.Of(field, quantiles[N](qs))
}

func checkQuantiles(qs []float64) error {
	for _, q := range qs {
		if !(0 <= q && q <= 1) {
			return fmt.Errorf("quantile %v is not between 0 and 1", q)
		}
	}
	return nil
}

type distribution struct {
	Sketch   *sketch
	Min, Max float64
}

// cover makes d ready for values from low to high.
func (d *distribution) cover(low, high float64) {
	if d.Sketch == nil {
		*d = distribution{newSketch(), low, high}
	}
	d.Min, d.Max = min(d.Min, low), max(d.Max, high)
}

func (d *distribution) at(q float64) (float64, error) {
	switch q {
	case 0:
		return d.Min, nil
	case 1:
		return d.Max, nil
	}
	v, err := d.Sketch.bins.GetValueAtQuantile(q)
	return min(max(v, d.Min), d.Max), err
}

func quantiles[N agg.Number](qs []float64) faro.Aggregator[N, distribution, []float64] {
	qs, invalid := slices.Clone(qs), checkQuantiles(qs)
	return faro.Aggregator[N, distribution, []float64]{
		Add: func(d *distribution, n N) error {
			d.cover(float64(n), float64(n))
			if err := d.Sketch.bins.Add(float64(n)); err != nil {
				return fmt.Errorf("taking quantiles of %v: %w", n, err)
			}
			return invalid
		},
		Merge: func(d, later *distribution) error {
			d.cover(later.Min, later.Max)
			return d.Sketch.bins.MergeWith(later.Sketch.bins)
		},
		Result: func(d *distribution) (values []float64, err error) {
			values = make([]float64, len(qs))
			for i := 0; i < len(qs) && err == nil; i++ {
				values[i], err = d.at(qs[i])
			}
			return values, err
		},
		Commutative: true,
	}
}

// A sketch is a DDSketch that faro can store.
type sketch struct{ bins *ddsketch.DDSketch }

// The only error is for an accuracy outside 0 to 1.
var onePercent, _ = mapping.NewCubicallyInterpolatedMapping(0.01)

func newSketch() *sketch {
	return &sketch{ddsketch.NewDDSketchFromStoreProvider(onePercent, store.BufferedPaginatedStoreConstructor)}
}

func (s *sketch) AppendBinary(dst []byte) ([]byte, error) {
	const omitMapping = true
	s.bins.Encode(&dst, omitMapping)
	return dst, nil
}

func (s *sketch) UnmarshalBinary(data []byte) error {
	*s = *newSketch()
	return s.bins.DecodeAndMergeWith(data)
}
