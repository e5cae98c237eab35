package stream

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestGrouperKeepsEachKeysValuesInOrder(t *testing.T) {
	for _, c := range []struct{ memory, keys, longest, mostPuts int }{
		{64 << 20, 10, 3, 20},      // joined, and cut up again
		{256 << 10, 100, 3, 2000},  // several flushes
		{256 << 10, 1e6, 3, 40000}, // keys do not repeat
		{256 << 10, 5, 3e4, 40000}, // values that do not fit
	} {
		random := rand.New(rand.NewPCG(1, 2))
		got, want, puts := map[string][]string{}, map[string][]string{}, 0
		g := newGrouper(c.memory, func(key string, values []byte) {
			key = strings.Clone(key)
			for puts++; len(values) > 0; {
				var value []byte
				value, values = cutValue(values)
				got[key] = append(got[key], string(value))
			}
		})
		for i := range 40000 {
			r := record{fmt.Sprint(random.IntN(c.keys)), fmt.Sprint(i % 1000)[random.IntN(2):]}
			if i%500 == 0 {
				r.value = strings.Repeat("v", random.IntN(c.longest))
			}
			want[r.key] = append(want[r.key], r.value)
			g.add(r)
		}
		g.flush()
		g.free()
		if same := maps.EqualFunc(got, want, slices.Equal); !same || puts > c.mostPuts {
			t.Errorf("%+v: the same is %v, after %d puts", c, same, puts)
		}
	}
}
