package combine

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestNumbersKeysLikeAMap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var table Table
	defer table.Free()
	want, b := map[string]uint32{}, new(Batch)
	for range 600 {
		n := r.IntN(BatchSize + 1)
		for i := range n {
			b.Keys[i] = fmt.Sprint(r.IntN(2000))[:r.IntN(2)] + fmt.Sprint(r.IntN(300))[1:] + strings.Repeat("\x00", r.IntN(24))
		}
		b.Hash(n)
		table.Look(b, n)
		for i, key := range b.Keys[:n] {
			if _, known := want[key]; !known {
				want[key] = uint32(len(want))
			}
			if b.IDs[i] != want[key] {
				t.Fatalf("%q has number %d, want %d", key, b.IDs[i], want[key])
			}
		}
	}
	got := map[string]uint32{}
	table.Each(func(key []byte, id uint32) { got[string(key)] = id })
	if !maps.Equal(got, want) || table.Len() != len(want) {
		t.Errorf("the table lists %d keys and counts %d, want %d", len(got), table.Len(), len(want))
	}
}

// bypassed returns the share of records that a gauge sends round a table, when
// record i has the given key.
func bypassed(records int, key func(i int) int) float64 {
	var g Gauge
	seen, skipped := map[int]bool{}, 0
	for at := 0; at < records; at += BatchSize {
		if g.Bypass(BatchSize) {
			skipped += BatchSize
			continue
		}
		for i := range BatchSize {
			seen[key(at+i)] = true
		}
		if g.Note(BatchSize, len(seen), 64*len(seen), 32<<20) {
			clear(seen)
			g.Restart()
		}
	}
	return float64(skipped) / float64(records)
}

func TestGauge(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	if share := bypassed(1e6, func(int) int { return r.IntN(200_000) }); share > 0 {
		t.Errorf("%.2f of the records bypass a table that would hold all their keys", share)
	}
	if share := bypassed(2e6, func(i int) int { return i }); share < 0.9 {
		t.Errorf("only %.2f of distinct keys bypass the table", share)
	}
	if share := bypassed(4e6, func(i int) int { return min(i, 200_000) }); share > 0.6 {
		t.Errorf("%.2f of the records bypass the table, though all but the first have one key", share)
	}
}
