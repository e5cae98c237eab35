package faro_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"log"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/field"
)

// Word count, with one function as both combiner and reducer.
func Example() {
	split := func(line string, out *faro.PairEmitter[string, int]) error {
		for word := range field.Words(line) {
			out.Emit(word, 1)
		}
		return nil
	}
	sum := func(_ string, counts faro.Values[int], out *faro.Emitter[int]) error {
		total := 0
		for n := range counts.All() {
			total += n
		}
		out.Emit(total)
		return nil
	}

	_, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		lines := faro.FromSlice(job, []string{"to be or", "not to be"})
		words := faro.Map(lines, split)
		counts := faro.Reduce(faro.Combine(words, sum), sum)
		faro.WriteText(counts, job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// be	2
	// not	1
	// or	1
	// to	2
}

// A command with a flag of its own.
func ExampleMain() {
	pattern := flag.String("e", "", "keep the lines that match `REGEXP`")
	faro.Main("Grep", func(job *faro.Job) error {
		re, err := regexp.Compile(*pattern)
		if err != nil {
			return err
		}
		faro.WriteText(faro.Filter(faro.Lines(job, job.Inputs), re.MatchString), job.Output)
		return nil
	})
}

func ExampleRun() {
	cfg := faro.Config{Inputs: []string{"testdata/cities.tsv"}, Output: "-", Memory: 256 << 20}
	report, err := faro.Run(context.Background(), cfg, func(job *faro.Job) error {
		faro.WriteText(faro.Sort(faro.Lines(job, job.Inputs)), job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Totals.MapInput, "lines")
	// Output:
	// Faro	PT
	// Lyon	FR
	// Porto	PT
	// 3 lines
}

// Two inputs, each with its own format and mapper, make one dataset.
func ExampleUnion() {
	separatedBy := func(sep byte) func(string, *faro.PairEmitter[string, string]) error {
		return func(line string, out *faro.PairEmitter[string, string]) error {
			var city, country string
			if err := field.Split(line, sep, &city, &country); err != nil {
				return err
			}
			out.Emit(country, city)
			return nil
		}
	}

	_, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		older := faro.Lines(job, []string{"testdata/cities.latin1"}, faro.Encoding("latin1"), faro.Delimiter("|"))
		newer := faro.Lines(job, []string{"testdata/*.tsv"})
		cities := faro.Union(faro.Map(older, separatedBy(';')), faro.Map(newer, separatedBy('\t')))
		faro.WriteText(cities, job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// PT	Évora
	// FR	Nîmes
	// PT	Porto
	// FR	Lyon
	// PT	Faro
}

// Each file holds JSON values, laid out in any way.
func ExampleRead() {
	type country struct{ Code, Name string }

	_, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		countries := faro.Read(job, []string{"testdata/*.json"}, func(file io.Reader, out *faro.Emitter[country]) error {
			for values := json.NewDecoder(file); ; {
				var c country
				if err := values.Decode(&c); errors.Is(err, io.EOF) {
					return nil
				} else if err != nil {
					return err
				}
				out.Emit(c)
			}
		})
		faro.WriteText(countries, job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// PT	Portugal
	// FR	France
}

// A source that is not files is a list of shards, and a Map that reads one.
func ExampleFromSlice() {
	query := func(ctx context.Context, shard int) ([]string, error) {
		return []string{fmt.Sprint("first of ", shard), fmt.Sprint("last of ", shard)}, ctx.Err()
	}

	_, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		shards := faro.FromSlice(job, []int{0, 1})
		rows := faro.Map(shards, func(shard int, out *faro.Emitter[string]) error {
			rows, err := query(out.Context(), shard)
			for _, row := range rows {
				out.Emit(row)
			}
			return err
		})
		faro.WriteText(rows, job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// first of 0
	// last of 0
	// first of 1
	// last of 1
}

func ExampleMap() {
	report, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		lines := faro.FromSlice(job, []string{"Faro;17.5", "Lyon;", "Porto;14"})
		readings := faro.Map(lines, func(line string, out *faro.PairEmitter[string, float64]) error {
			city, text, _ := field.Cut(line, ';')
			if text == "" {
				out.Count("Missing readings", 1)
				return nil
			}
			celsius, err := field.Float(text)
			if err != nil {
				return err
			}
			out.Emit(city, celsius)
			return nil
		})
		faro.WriteText(readings, job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Counters)
	// Output:
	// Faro	17.5
	// Porto	14
	// map[Missing readings:1]
}

func ExampleMapWith() {
	_, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		names := faro.FromSlice(job, []string{"cities.tsv", "cities.latin1"})
		sizes := faro.MapWith(names, func(t *faro.Task) (func(string, *faro.PairEmitter[string, int64]) error, error) {
			folder, err := os.OpenRoot("testdata")
			if err != nil {
				return nil, err
			}
			t.Cleanup(folder.Close)
			return func(name string, out *faro.PairEmitter[string, int64]) error {
				info, err := folder.Stat(name)
				if err != nil {
					return err
				}
				out.Emit(name, info.Size())
				return nil
			}, nil
		})
		faro.WriteText(sizes, job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// cities.tsv	25
	// cities.latin1	17
}

// Two passes over a key's values give each its share of their total.
func ExampleReduce() {
	_, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		sales := faro.FromSlice(job, []faro.Pair[string, float64]{{"pear", 30}, {"fig", 5}, {"pear", 10}})
		shares := faro.Reduce(sales, func(_ string, amounts faro.Values[float64], out *faro.Emitter[float64]) error {
			total := 0.0
			for amount := range amounts.All() {
				total += amount
			}
			for amount := range amounts.All() {
				out.Emit(amount / total)
			}
			return nil
		})
		faro.WriteText(shares, job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// fig	1
	// pear	0.75
	// pear	0.25
}

// A mean cannot be combined, but a sum and a count can.
func ExampleFold() {
	type tally struct{ Sum, N int }
	mean := faro.Aggregator[int, tally, float64]{
		Add:    func(t *tally, v int) error { t.Sum += v; t.N++; return nil },
		Merge:  func(t, later *tally) error { t.Sum += later.Sum; t.N += later.N; return nil },
		Result: func(t *tally) (float64, error) { return float64(t.Sum) / float64(t.N), nil },
	}

	_, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		readings := faro.FromSlice(job, []faro.Pair[int, int]{{1950, 0}, {1950, 20}, {1950, 10}, {1950, 25}, {1950, 15}})
		faro.WriteText(faro.Fold(readings, mean), job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: 1950	14
}

func ExampleValues_Reused() {
	type basket struct{ Items []string }

	_, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		baskets := faro.FromSlice(job, []faro.Pair[string, basket]{
			{"ana", basket{[]string{"fig", "pear"}}},
			{"ana", basket{[]string{"plum"}}},
		})
		largest := faro.Reduce(baskets, func(_ string, baskets faro.Values[basket], out *faro.Emitter[basket]) error {
			var best basket
			for b := range baskets.Reused() {
				if len(b.Items) > len(best.Items) {
					best = faro.Clone(*b)
				}
			}
			out.Emit(best)
			return nil
		})
		faro.WriteText(largest, job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: ana	fig,pear
}

// Each user's latest click, by a secondary sort.
func ExampleSortValues() {
	type click struct {
		Time int64
		Page string
	}

	_, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		clicks := faro.FromSlice(job, []faro.Pair[string, click]{
			{"bo", click{5, "/"}}, {"ana", click{9, "/cart"}}, {"ana", click{2, "/"}},
		})
		newestFirst := faro.SortValues(clicks, func(c click) faro.Descending[int64] { return faro.Desc(c.Time) })
		latest := faro.Reduce(newestFirst, func(_ string, clicks faro.Values[click], out *faro.Emitter[click]) error {
			for c := range clicks.All() {
				out.Emit(c)
				break
			}
			return nil
		})
		faro.WriteText(latest, job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// ana	9	/cart
	// bo	5	/
}

// The longest words first, and otherwise by the alphabet, whatever their case.
func ExampleSortBy() {
	_, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		words := faro.FromSlice(job, []string{"fig", "Plum", "pear", "quince"})
		type order struct {
			Length int `faro:"desc"`
			Word   string
		}
		sorted := faro.SortBy(words, func(w string) order { return order{len(w), strings.ToLower(w)} })
		faro.WriteText(sorted, job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// quince
	// pear
	// Plum
	// fig
}

func ExampleTop() {
	_, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		counts := faro.FromSlice(job, []faro.Pair[string, int]{{"a", 7}, {"of", 9}, {"the", 12}, {"to", 9}})
		commonest := faro.Top(counts, 2, func(c faro.Pair[string, int]) int { return c.Value })
		faro.WriteText(commonest, job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// the	12
	// of	9
}

func ExampleJoin() {
	report, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		names := faro.FromSlice(job, []faro.Pair[int, string]{{1, "Ana"}, {2, "Bo"}})
		orders := faro.FromSlice(job, []faro.Pair[int, float64]{{1, 9.5}, {3, 20}, {1, 4}})
		faro.WriteText(faro.Join(names, orders), job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Counters[faro.UnmatchedLeft], report.Counters[faro.UnmatchedRight])
	// Output:
	// 1	Ana	9.5
	// 1	Ana	4
	// 1 1
}

func ExampleCoGroup() {
	_, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		bought := faro.FromSlice(job, []faro.Pair[string, int]{{"fig", 10}, {"pear", 5}, {"fig", 2}})
		sold := faro.FromSlice(job, []faro.Pair[string, time.Time]{{"fig", time.Now()}, {"plum", time.Now()}})
		stock := faro.CoGroup(bought, sold, func(_ string, lots faro.Values[int], sales faro.Values[time.Time], out *faro.Emitter[int]) error {
			left := 0
			for n := range lots.All() {
				left += n
			}
			for range sales.All() {
				left--
			}
			out.Emit(left)
			return nil
		})
		faro.WriteText(stock, job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// fig	11
	// pear	5
	// plum	-1
}

// A small file as a side input.
func ExampleJob_ReadFile() {
	_, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		words := faro.FromSlice(job, []string{"the", "best", "of", "times"})
		text, err := job.ReadFile("testdata/stopwords.txt")
		if err != nil {
			return err
		}
		stop := map[string]bool{}
		for word := range field.Words(string(text)) {
			stop[word] = true
		}
		words = faro.Filter(words, func(word string) bool { return !stop[word] })
		faro.WriteText(words, job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// best
	// times
}

// A small dataset as a side input.
func ExampleCollect() {
	_, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		scores := faro.FromSlice(job, []float64{20, 80, 40})
		if err := faro.Keep(scores); err != nil {
			return err
		}
		best, err := faro.Collect(faro.Top(scores, 1, func(s float64) float64 { return s }))
		if err != nil {
			return err
		}
		scaled := faro.Map(scores, func(s float64, out *faro.Emitter[float64]) error {
			out.Emit(s / best[0])
			return nil
		})
		faro.WriteText(scaled, job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0.25
	// 1
	// 0.5
}

// Newton's method for square roots, until a round changes nothing.
func ExampleKeep() {
	_, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		roots := faro.FromSlice(job, []faro.Pair[float64, float64]{{9, 1}, {144, 1}})
		improve := func(p faro.Pair[float64, float64], out *faro.PairEmitter[float64, float64]) error {
			root := (p.Value + p.Key/p.Value) / 2
			if math.Abs(root-p.Value) > 1e-12 {
				out.Count("Changes", 1)
			}
			out.Emit(p.Key, root)
			return nil
		}
		for {
			before := job.Counter("Changes")
			roots = faro.Map(roots, improve)
			if err := faro.Keep(roots); err != nil {
				return err
			}
			if job.Counter("Changes") == before {
				break
			}
		}
		faro.WriteText(roots, job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 9	3
	// 144	12
}

// Two outputs, one of them in a folder for each year.
func ExampleInFolders() {
	type reading struct{ Year, Tenths int }
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	_, err = faro.Run(context.Background(), faro.Config{Output: dir + "/out"}, func(job *faro.Job) error {
		readings := faro.FromSlice(job, []reading{{1950, 22}, {1949, -11}, {1950, 0}})
		byYear := faro.InFolders(readings, "year", func(r reading) string { return strconv.Itoa(r.Year) })
		frosts := faro.Filter(readings, func(r reading) bool { return r.Tenths < 0 })
		faro.WriteText(byYear, job.Output+"/readings")
		faro.WriteText(frosts, job.Output+"/frosts")
		return nil
	})
	if err != nil {
		fmt.Println(err)
	}
	for _, pattern := range []string{"/out/*/part-*", "/out/*/*/part-*"} {
		files, _ := filepath.Glob(dir + pattern)
		for _, file := range files {
			fmt.Println(filepath.ToSlash(strings.TrimPrefix(file, dir)))
		}
	}
	// Output:
	// /out/frosts/part-m-00000
	// /out/readings/year=1949/part-m-00000
	// /out/readings/year=1950/part-m-00000
}

// Even years go to the first part, and odd ones to the second.
func ExamplePartition() {
	_, err := faro.Run(context.Background(), faro.Config{Output: "-", Parts: 2}, func(job *faro.Job) error {
		highs := faro.FromSlice(job, []faro.Pair[int, int]{{1949, 111}, {1950, 22}, {1951, 78}, {1952, 40}})
		faro.WriteText(faro.Partition(highs, func(year, parts int) int { return year % parts }), job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 1950	22
	// 1952	40
	// 1949	111
	// 1951	78
}

func ExampleWriteText() {
	type visit struct {
		When  time.Time
		Pages []string
		Spent *float64
		Took  time.Duration
	}
	noon := time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)

	_, err := faro.Run(context.Background(), faro.Config{Output: "-"}, func(job *faro.Job) error {
		faro.WriteText(faro.FromSlice(job, []faro.Pair[string, visit]{
			{"ana", visit{noon, []string{"/", "/cart"}, new(9.5), 90 * time.Second}},
			{"bo", visit{noon, []string{"/"}, nil, time.Second}},
		}), job.Output)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// ana	2024-05-01T12:00:00Z	/,/cart	9.5	1m30s
	// bo	2024-05-01T12:00:00Z	/		1s
}

// A table stands for a database, with a staging area.
type table struct {
	mu     sync.Mutex
	staged map[int][]string
	rows   []string
}

func (t *table) WritePart(_ context.Context, part int, records iter.Seq[string]) error {
	rows := slices.Collect(records)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.staged[part] = rows
	return nil
}

func (t *table) Commit(context.Context) error {
	for _, part := range slices.Sorted(maps.Keys(t.staged)) {
		t.rows = append(t.rows, t.staged[part]...)
	}
	return nil
}

func (t *table) Abort() error {
	clear(t.staged)
	return nil
}

func ExampleWriteTo() {
	fruit := &table{staged: map[int][]string{}}
	_, err := faro.Run(context.Background(), faro.Config{}, func(job *faro.Job) error {
		faro.WriteTo(faro.Distinct(faro.FromSlice(job, []string{"pear", "fig", "pear"})), fruit)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fruit.rows)
	// Output: [fig pear]
}
