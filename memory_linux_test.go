//go:build !race

package faro_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg"
)

// generatePairs returns count pairs without holding them in memory.
func generatePairs[V any](job *faro.Job, count int, newPair func(i int) (int, V)) faro.Dataset[faro.Pair[int, V]] {
	const shardCount = 100
	return faro.Map(faro.FromSlice(job, upTo(shardCount, itself)), func(shard int, out *faro.PairEmitter[int, V]) error {
		for i := shard * count / shardCount; i < (shard+1)*count/shardCount; i++ {
			out.Emit(newPair(i))
		}
		return nil
	})
}

// scramble is a permutation of the numbers below 2^32.
func scramble(i int) int { return int(uint32(i) * 2654435761) }

func formatValue(i int) string { return fmt.Sprintf("value-%020d", scramble(i)) }

func writeLengths[V any](job *faro.Job, d faro.Dataset[faro.Pair[int, []V]]) {
	faro.WriteText(faro.Distinct(each(d, func(p faro.Pair[int, []V]) int { return len(p.Value) })), job.Output)
}

const histogramSize = 512 << 10 / 8

// foldHistograms counts 40 values for each of 500 keys in accumulators of 512 KiB.
// The values of one key come in runs of runLength.
func foldHistograms[A any, N int64 | float64](job *faro.Job, runLength int, getBuckets func(acc *A) []N) {
	pairs := generatePairs(job, 20_000, func(i int) (int, int) { return i / runLength % 500, scramble(i) % histogramSize })
	totals := faro.Fold(pairs, faro.Aggregator[int, A, int64]{
		Add: func(acc *A, bucket int) error { getBuckets(acc)[bucket]++; return nil },
		Merge: func(acc, later *A) error {
			buckets := getBuckets(acc)
			for i, n := range getBuckets(later) {
				buckets[i] += n
			}
			return nil
		},
		Result: func(acc *A) (total int64, _ error) {
			for _, n := range getBuckets(acc) {
				total += int64(n)
			}
			return total, nil
		},
	})
	faro.WriteText(faro.Distinct(each(totals, func(p faro.Pair[int, int64]) int64 { return p.Value })), job.Output)
}

var memoryJobs = map[string]struct {
	budgetMiB int
	expected  string
	build     func(*faro.Job)
}{
	"top of strings": {128, "100000\n", func(job *faro.Job) {
		pairs := generatePairs(job, 6_000_000, func(i int) (int, string) { return i % 3, formatValue(i) })
		writeLengths(job, agg.Top(pairs, 100_000, itself))
	}},
	"top of one key": {128, "100000\n", func(job *faro.Job) {
		pairs := generatePairs(job, 3_000_000, func(i int) (int, string) { return 0, formatValue(i) + formatValue(i) + formatValue(i) })
		writeLengths(job, agg.Top(pairs, 100_000, itself))
	}},
	"top of wide values": {128, "10000\n", func(job *faro.Job) {
		pairs := generatePairs(job, 600_000, func(i int) (int, [64]float64) { return i / 20_000, [64]float64{float64(scramble(i))} })
		writeLengths(job, agg.Top(pairs, 10_000, func(v [64]float64) float64 { return v[0] }))
	}},
	"reducer that keeps strings": {128, "5000\n", func(job *faro.Job) {
		pairs := generatePairs(job, 10_000_000, func(i int) (int, string) { return 0, formatValue(i) })
		writeLengths(job, faro.Reduce(pairs, func(_ int, values faro.Values[string], out *faro.Emitter[[]string]) error {
			var kept []string
			i := 0
			for v := range values.All() {
				if i++; i%2000 == 0 {
					kept = append(kept, v)
				}
			}
			out.Emit(kept)
			return nil
		}))
	}},
	"array accumulators": {64, "40\n", func(job *faro.Job) {
		foldHistograms(job, 1, func(acc *[histogramSize]int64) []int64 { return acc[:] })
	}},
	"slice accumulators": {64, "40\n", func(job *faro.Job) {
		foldHistograms(job, 20, func(acc *[]float64) []float64 {
			if *acc == nil {
				*acc = make([]float64, histogramSize)
			}
			return *acc
		})
	}},
}

const memoryJobVariable = "FARO_MEMORY_JOB"

// The test binary becomes one of the memoryJobs if memoryJobVariable names it.
func init() {
	if job, ok := memoryJobs[os.Getenv(memoryJobVariable)]; ok {
		faro.Main("Memory", func(j *faro.Job) error {
			job.build(j)
			return nil
		})
	}
}

func TestPeakMemoryStaysNearBudget(t *testing.T) {
	for name, job := range memoryJobs {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			report := filepath.Join(s.dir, "report.json")
			cmd := exec.CommandContext(t.Context(), os.Args[0], "-threads=2", fmt.Sprintf("-memory=%dMiB", job.budgetMiB),
				"-tmp", s.TempDir, "-report", report, s.Output)
			cmd.Env = append(os.Environ(), memoryJobVariable+"="+name)
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			s.equal(s.parts(), []string{job.expected})
			var usage struct{ PeakMemory int }
			s.check(json.Unmarshal([]byte(s.read(".")["report.json"]), &usage))
			peakMiB := usage.PeakMemory >> 20
			t.Logf("peak of %d MiB with a budget of %d MiB", peakMiB, job.budgetMiB)
			if peakMiB == 0 || peakMiB > job.budgetMiB*5/4 {
				t.Errorf("expected at most %d MiB", job.budgetMiB*5/4)
			}
		})
	}
}
