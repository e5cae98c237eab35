package shuffle

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/internal/mem"
)

// keyShapes give the i'th key of inputs that take different ways through the sort and the merge.
var keyShapes = map[string]func(r *rand.Rand, i int) string{
	"random":   func(r *rand.Rand, _ int) string { return fmt.Sprintf("%x", r.Uint64()) },
	"few":      func(r *rand.Rand, _ int) string { return fmt.Sprint(r.IntN(50)) },
	"equal":    func(*rand.Rand, int) string { return "one key that is longer than a prefix" },
	"sorted":   func(_ *rand.Rand, i int) string { return fmt.Sprintf("%020d", i) },
	"reversed": func(_ *rand.Rand, i int) string { return fmt.Sprintf("%020d", 1e6-i) },
	"zeros":    func(r *rand.Rand, _ int) string { return strings.Repeat("\x00", r.IntN(30)) },
	"skewed":   func(r *rand.Rand, _ int) string { return fmt.Sprint("key/", r.Uint64()>>r.IntN(64)) },
	"nested":   func(r *rand.Rand, _ int) string { return strings.Repeat("ab", r.IntN(100)) + fmt.Sprint(r.IntN(3)) },
	"past the fences": func(r *rand.Rand, _ int) string {
		return strings.Repeat("p", maxFence-2+r.IntN(5)) + fmt.Sprint(r.IntN(6))
	},
	"past the codes": func(r *rand.Rand, i int) string {
		if i%500 > 0 {
			return "x"
		}
		return strings.Repeat("x", maxColumn*columnBytes+r.IntN(20)-10) + fmt.Sprint(r.IntN(3))
	},
}

// fill writes records to a sealed shuffle, in stretches that arrive last to first.
func fill(t *testing.T, cfg Config, memory int, keys []string) *Shuffle {
	cfg.TempDir = t.TempDir()
	s := New(cfg)
	t.Cleanup(s.Close)
	w := s.NewWriter(t.Context(), memory)
	defer w.Close()
	for stretch := 2; stretch >= 0; stretch-- {
		w.Begin(Order{0, int64(stretch)})
		for i := len(keys) * stretch / 3; i < len(keys)*(stretch+1)/3; i++ {
			if err := w.Add(0, []byte(keys[i]), fmt.Appendf(nil, "%d,", i)); err != nil {
				t.Fatal(err)
			}
		}
		if err := w.End(); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.Seal(t.Context(), 2, memory); err != nil {
		t.Fatal(err)
	}
	return s
}

func readValues(g *Groups) (string, error) {
	values := bytes.Clone(g.First.Data)
	for pass := g.Rest(); ; {
		c, err := pass.Next()
		if values = append(values, c.Data...); c.N == 0 || err != nil {
			return string(values), err
		}
	}
}

func TestSortsStably(t *testing.T) {
	for name, shape := range keyShapes {
		r := rand.New(rand.NewPCG(1, 2))
		var keys []string
		want := map[string][]byte{}
		for i := range 12_000 {
			keys = append(keys, shape(r, i))
			want[keys[i]] = fmt.Appendf(want[keys[i]], "%d,", i)
		}
		sorted := slices.Sorted(slices.Values(keys))
		for _, memory := range []int{64 << 10, 64 << 20} {
			s := fill(t, Config{Pool: mem.NewPool(int64(memory / 2)), ChunkSize: 1000, FanIn: 4}, memory, keys)
			g, rank := s.NewGroups(), 0
			for _, span := range Ranges([]*Shuffle{s}, 2, 20_000) {
				for g.Seek(span); g.Next(); {
					if g.Rank() != int64(rank) || rank == len(sorted) || string(g.Key) != sorted[rank] {
						t.Fatalf("%s, %d bytes: key %.50q with rank %d came at %d", name, memory, g.Key, g.Rank(), rank)
					}
					for range 2 {
						if got, err := readValues(g); got != string(want[sorted[rank]]) || err != nil {
							t.Fatalf("%s, %d bytes: key %.50q has %.100q, %v", name, memory, g.Key, got, err)
						}
					}
					rank += bytes.Count(want[sorted[rank]], []byte(","))
				}
			}
			if rank != len(keys) {
				t.Errorf("%s, %d bytes: read %d of %d records: %v", name, memory, rank, len(keys), g.Err())
			}
		}
	}
}

func TestFlippedBit(t *testing.T) {
	s := fill(t, Config{Pool: mem.NewPool(0)}, 1<<20, []string{"a", "b", "c"})
	r, b := s.runs[1], []byte{0}
	if _, err := r.file.ReadAt(b, r.blocks[0].offset); err != nil {
		t.Fatal(err)
	}
	if _, err := r.file.WriteAt([]byte{b[0] ^ 4}, r.blocks[0].offset); err != nil {
		t.Fatal(err)
	}
	g := s.NewGroups()
	if g.Seek(Range{}); g.Next() || !errors.Is(g.Err(), ErrDamaged) {
		t.Errorf("got key %q, %v", g.Key, g.Err())
	}
}

func TestCloseGivesMemoryBack(t *testing.T) {
	pool, mapped := mem.NewPool(64<<20), mem.Mapped()
	s := fill(t, Config{Pool: pool}, 64<<20, slices.Repeat([]string{strings.Repeat("k", 1000)}, 3000))
	if pool.Free() == 64<<20 {
		t.Error("the runs took nothing from the pool")
	}
	if s.Close(); pool.Free() != 64<<20 || mem.Mapped() != mapped {
		t.Errorf("%d bytes are free, and %d more are mapped", pool.Free(), mem.Mapped()-mapped)
	}
}
