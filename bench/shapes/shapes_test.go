//go:build shapes

// Package shapes looks for cliffs: it times jobs on data unlike the main workloads'.
// In each group, the first benchmark is the ordinary case to compare the others with.
package shapes

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg"
	"github.com/faro-mapreduce/faro/field"
)

const inputSize = 100e6

// A shape gives the i'th line of an input.
type shape func(r *rand.Rand, i int) string

// An input is a folder of lines.
type input struct {
	dir   string
	lines int
}

func generate(b *testing.B, files int, line shape) input {
	in, r := input{dir: b.TempDir()}, rand.New(rand.NewPCG(1, 2))
	for file := range files {
		f, err := os.Create(filepath.Join(in.dir, fmt.Sprintf("%05d", file)))
		must(b, err)
		w := bufio.NewWriter(f)
		for size := 0; size < inputSize/files; in.lines++ {
			n, _ := w.WriteString(line(r, in.lines) + "\n") // Flush reports an error
			size += n
		}
		must(b, w.Flush())
		must(b, f.Sync())
		must(b, f.Close())
	}
	return in
}

func must(b *testing.B, err error) {
	if b.Helper(); err != nil {
		b.Fatal(err)
	}
}

// A job turns lines into an output.
type job func(lines faro.Dataset[string], output string)

func (in input) run(b *testing.B, cfg faro.Config, j job) {
	_, err := faro.Run(b.Context(), cfg, func(job *faro.Job) error {
		j(faro.Lines(job, []string{in.dir}), job.Output)
		return nil
	})
	must(b, err)
}

func (in input) measure(b *testing.B, cfg faro.Config, j job) {
	b.SetBytes(inputSize)
	for b.Loop() {
		cfg.Output = filepath.Join(b.TempDir(), "out")
		in.run(b, cfg, j)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*in.lines), "ns/line")
}

func each(b *testing.B, name string, line shape, j job) {
	b.Run(name, func(b *testing.B) { generate(b, 1, line).measure(b, faro.Config{}, j) })
}

func sortLines(lines faro.Dataset[string], output string) { faro.WriteText(faro.Sort(lines), output) }

// padded is a random line of 100 bytes.
func padded(r *rand.Rand, _ int) string { return fmt.Sprintf("%016x%083d", r.Uint64(), 0) }

func BenchmarkSort(b *testing.B) {
	each(b, "random", padded, sortLines)
	each(b, "sorted", func(_ *rand.Rand, i int) string { return fmt.Sprintf("%016d%083d", i, 0) }, sortLines)
	each(b, "reversed", func(_ *rand.Rand, i int) string { return fmt.Sprintf("%016d%083d", 1e9-i, 0) }, sortLines)
	each(b, "equal", func(*rand.Rand, int) string { return strings.Repeat("e", 99) }, sortLines)
	each(b, "shared-prefix", func(r *rand.Rand, _ int) string { return fmt.Sprintf("%083d%016x", 0, r.Uint64()) }, sortLines)
	each(b, "1KB", func(r *rand.Rand, _ int) string { return fmt.Sprintf("%016x%01000d", r.Uint64(), 0) }, sortLines)
	each(b, "1KB-shared-prefix", func(r *rand.Rand, _ int) string { return fmt.Sprintf("%01000d%016x", 0, r.Uint64()) }, sortLines)
	b.Run("1000-parts", func(b *testing.B) { generate(b, 1, padded).measure(b, faro.Config{Parts: 1000}, sortLines) })
	b.Run("20000-files", func(b *testing.B) { generate(b, 20_000, padded).measure(b, faro.Config{}, sortLines) })
	b.Run("spilling", func(b *testing.B) { generate(b, 1, padded).measure(b, faro.Config{Memory: 64 << 20}, sortLines) })
	for _, codec := range []string{"gzip", "zstd"} {
		b.Run(codec, func(b *testing.B) {
			in := generate(b, 1, padded)
			packed := input{filepath.Join(b.TempDir(), "packed"), in.lines}
			in.run(b, faro.Config{Output: packed.dir, Compress: codec}, faro.WriteText[string])
			packed.measure(b, faro.Config{}, sortLines)
		})
	}
}

// clicks gives lines of a key, which is one of so many numbers, and a value.
func clicks(keys int) shape {
	return func(r *rand.Rand, _ int) string { return click(r, r.IntN(keys)) }
}

func click(r *rand.Rand, key int) string { return fmt.Sprintf("%d\t%d", 1e9+key, r.IntN(1e9)) }

func parsed[K, V any](lines faro.Dataset[string], record func(key string, n int) (K, V)) faro.Dataset[faro.Pair[K, V]] {
	return faro.Map(lines, func(line string, out *faro.PairEmitter[K, V]) error {
		key, text, _ := field.Cut(line, '\t')
		n, err := field.Int(text)
		out.Emit(record(key, n))
		return err
	})
}

func plain(key string, n int) (string, int) { return key, n }

func number(s string) int {
	n, _ := field.Int(s) // every key is one
	return n
}

// reducing shuffles every record, and reads every value.
func reducing[K, V any](record func(key string, n int) (K, V)) job {
	return func(lines faro.Dataset[string], output string) {
		faro.WriteText(faro.Reduce(parsed(lines, record), func(_ K, values faro.Values[V], out *faro.Emitter[int]) error {
			n := 0
			for range values.All() {
				n++
			}
			out.Emit(n)
			return nil
		}), output)
	}
}

type visit struct {
	page string
	time int
}

func BenchmarkReduce(b *testing.B) {
	many := clicks(1e6)
	each(b, "strings", many, reducing(plain))
	each(b, "int-keys", many, reducing(func(key string, n int) (int, int) { return number(key), n }))
	each(b, "struct-keys", many, reducing(func(key string, n int) (visit, int) { return visit{key, 1}, n }))
	each(b, "struct-values", many, reducing(func(key string, n int) (string, visit) { return key, visit{key, n} }))
	each(b, "slice-values", many, reducing(func(key string, n int) (string, []int) { return key, []int{n, 1, 2} }))
	each(b, "map-values", many, reducing(func(key string, n int) (string, map[string]int) { return key, map[string]int{"n": n} }))
	each(b, "one-hot-key", func(r *rand.Rand, i int) string { return click(r, i*r.IntN(2)) }, reducing(plain))
	b.Run("1000-parts", func(b *testing.B) { generate(b, 1, many).measure(b, faro.Config{Parts: 1000}, reducing(plain)) })
}

func summing[K any](record func(key string, n int) (K, int)) job {
	return func(lines faro.Dataset[string], output string) {
		faro.WriteText(agg.Sum(parsed(lines, record)), output)
	}
}

func add(_ string, values faro.Values[int], out *faro.Emitter[int]) error {
	sum := 0
	for n := range values.All() {
		sum += n
	}
	out.Emit(sum)
	return nil
}

func BenchmarkFewKeys(b *testing.B) {
	few := clicks(10_000)
	each(b, "agg", few, summing(plain))
	each(b, "int-keys", few, summing(func(key string, n int) (int, int) { return number(key), n }))
	each(b, "struct-keys", few, summing(func(key string, n int) (visit, int) { return visit{key, 1}, n }))
	each(b, "reducer-as-combiner", few, func(lines faro.Dataset[string], output string) {
		faro.WriteText(faro.Reduce(faro.Combine(parsed(lines, plain), add), add), output)
	})
	each(b, "unchecked-combiner", few, func(lines faro.Dataset[string], output string) {
		faro.WriteText(faro.Reduce(faro.Combine(parsed(lines, plain), add, faro.Unchecked("to time the check")), add), output)
	})
}

func BenchmarkManyKeys(b *testing.B) {
	each(b, "distinct", clicks(1e9), summing(plain))
	each(b, "one-hot-key", func(r *rand.Rand, _ int) string { return click(r, r.IntN(1e9)*r.IntN(2)) }, summing(plain))
	each(b, "distinct-late", func(r *rand.Rand, i int) string { return click(r, r.IntN(max(i/1e6*1e8, 100))) }, summing(plain))
}

func BenchmarkTenRecords(b *testing.B) {
	pairs := make([]faro.Pair[string, int], 10)
	for i := range pairs {
		pairs[i] = faro.Pair[string, int]{Key: fmt.Sprint(i % 3), Value: i}
	}
	for b.Loop() {
		_, err := faro.Run(b.Context(), faro.Config{}, func(job *faro.Job) error {
			_, err := faro.Collect(faro.Reduce(faro.Combine(faro.FromSlice(job, pairs), add), add))
			return err
		})
		must(b, err)
	}
}
