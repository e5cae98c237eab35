//go:build !race

package faro_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/field"
)

func sumInts[K any](_ K, values faro.Values[int], out *faro.Emitter[int]) error {
	sum := 0
	for v := range values.All() {
		sum += v
	}
	out.Emit(sum)
	return nil
}

// TestNoAllocationPerRecord adds 40,000 records with 10,000 keys to a job, and
// allows only for the few more blocks that they fill.
func TestNoAllocationPerRecord(t *testing.T) {
	type counts = faro.Dataset[faro.Pair[string, int]]
	type structKey struct {
		name string
		n    int
	}
	jobs := map[string]func(d counts, output string){
		"map":     func(d counts, output string) { faro.WriteText(d, output) },
		"sort":    func(d counts, output string) { faro.WriteText(faro.Sort(d), output) },
		"join":    func(d counts, output string) { faro.WriteText(faro.Join(d, d), output) },
		"reduce":  func(d counts, output string) { faro.WriteText(faro.Reduce(d, sumInts), output) },
		"combine": func(d counts, output string) { faro.WriteText(faro.Reduce(faro.Combine(d, sumInts), sumInts), output) },
		"sort values": func(d counts, output string) {
			faro.WriteText(faro.Reduce(faro.SortValues(d, faro.Desc), sumInts), output)
		},
		"fold by struct": func(d counts, output string) {
			rekeyed := faro.Map(d, func(p faro.Pair[string, int], out *faro.PairEmitter[structKey, int]) error {
				out.Emit(structKey{p.Key, 1}, p.Value)
				return nil
			})
			faro.WriteText(faro.Fold(rekeyed, faro.Aggregator[int, int, int]{
				Add:    func(acc *int, v int) error { *acc += v; return nil },
				Merge:  func(acc, later *int) error { *acc += *later; return nil },
				Result: func(acc *int) (int, error) { return *acc, nil },
			}), output)
		},
	}
	write := func(records int) string {
		var text []byte
		for i := range records {
			text = fmt.Appendf(text, "key%d\n", i%(records/4))
		}
		path := filepath.Join(t.TempDir(), "in")
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	small, large := write(40_000), write(80_000)
	for name, finish := range jobs {
		allocs := func(input string) float64 {
			cfg := faro.Config{Inputs: []string{input}, Output: filepath.Join(t.TempDir(), "out"), Overwrite: true, Threads: 1}
			return testing.AllocsPerRun(1, func() {
				_, err := faro.Run(t.Context(), cfg, func(job *faro.Job) error {
					finish(faro.Map(faro.Lines(job, job.Inputs), func(line string, out *faro.PairEmitter[string, int]) error {
						for word := range field.Words(line) {
							out.Emit(word, 1)
						}
						out.Count("lines", 1)
						return nil
					}), job.Output)
					return nil
				})
				if err != nil {
					t.Fatal(err)
				}
			})
		}
		if more := allocs(large) - allocs(small); more > 1000 {
			t.Errorf("%s: %v more allocations", name, more)
		}
	}
}
