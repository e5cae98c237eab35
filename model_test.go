package faro_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"flag"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/engine"
)

var modelSeeds = flag.Int("seeds", 80, "how many random jobs to compare with the model")

// TestRandomJobs builds each job twice, on faro and on slices, and runs the first
// under several settings.
func TestRandomJobs(t *testing.T) {
	var spills, remerged int64
	for seed := range *modelSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 1))
			inputs := []modelInput{randomInput(t, r), randomInput(t, r)}
			parts, jobSeed := pick(r, 1, 1, 2, 3, 7), r.Uint64()
			var first map[string]string
			for run := range 3 {
				cfg := faro.Config{Output: filepath.Join(t.TempDir(), "out"), Parts: parts, Threads: pick(r, 1, 2, 3, 8), Memory: 256 << 20}
				var tuning engine.Tuning
				if run > 0 {
					cfg.TempDir, cfg.SkipBad, cfg.VerifyCombiner = t.TempDir(), pick[int64](r, 0, 0, 1), r.IntN(6) == 0
					tuning = engine.Tuning{
						SplitSize: pick[int64](r, 0, 1, 7, 100, 1000), BlockSize: pick(r, 0, 1, 5, 64, 1000),
						TaskMemory: pick(r, 0, 1, 500, 5000, 100_000), FanIn: pick(r, 0, 2, 3), NoCombine: r.IntN(6) == 0,
					}
				}
				var want map[string][]modelRow
				report, err := faro.Run(engine.WithTuning(t.Context(), tuning), cfg, func(job *faro.Job) error {
					m := &modelJob{t: t, r: rand.New(rand.NewPCG(jobSeed, 2)), job: job, parts: parts}
					want = m.build(inputs)
					return nil
				})
				if err != nil {
					t.Fatalf("%+v, %+v: %v", cfg, tuning, err)
				}
				got := filesUnder(t, cfg.Output)
				if run == 0 {
					first = got
					compareWithModel(t, got, want)
				} else if !maps.Equal(got, first) {
					t.Fatalf("%+v, %+v changed the output\n got %q\nwant %q", cfg, tuning, got, first)
				}
				spills += report.Totals.Spills
				remerged += max(report.Totals.SpilledRecords-2*report.Totals.MapOutput, 0)
			}
		})
	}
	if flag.Lookup("test.run").Value.String() == "" && (spills == 0 || remerged == 0) {
		t.Errorf("the settings forced %d spills, and %d records through a third merge", spills, remerged)
	}
}

func pick[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

// A modelRow is a record of the model, with its place in an output.
type modelRow struct {
	key, value string
	folder     string
	part       int // anyPart until a shuffle decides
}

const anyPart = -1

type modelInput struct {
	dir  string
	rows []modelRow
}

func randomInput(t *testing.T, r *rand.Rand) modelInput {
	in := modelInput{dir: t.TempDir()}
	prefix := pick(r, "", "", "\x00", "a shared prefix, longer than the words of a slot/")
	letters, longest := pick(r, "a", "ab", "a\x00\xc3z", "abcdefghij"), pick(r, 1, 3, 20)
	for file := range 1 + r.IntN(3) {
		var text bytes.Buffer
		for range pick(r, 0, 1, 10, 40, 120) {
			key := []byte(prefix)
			for range r.IntN(longest + 1) {
				key = append(key, letters[r.IntN(len(letters))])
			}
			row := modelRow{key: string(key), value: fmt.Sprint(r.IntN(1000)), part: anyPart}
			in.rows = append(in.rows, row)
			text.WriteString(row.key + " =" + row.value + pick(r, "\n", "\n", "\r\n", "\r"))
		}
		name, data := fmt.Sprint(file), text.Bytes()
		if r.IntN(4) == 0 {
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			if _, err := w.Write(data); cmp.Or(err, w.Close()) != nil {
				t.Fatal("cannot compress")
			}
			name, data = name+".gz", packed.Bytes()
		}
		if err := os.WriteFile(filepath.Join(in.dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return in
}

// filesUnder returns the part files below dir, by their slash-separated names.
func filesUnder(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || !strings.HasPrefix(e.Name(), "part-") {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func compareWithModel(t *testing.T, files map[string]string, outputs map[string][]modelRow) {
	for output, rows := range outputs {
		// Where the model cannot tell the parts, it can still tell what each folder holds.
		loose := slices.ContainsFunc(rows, func(r modelRow) bool { return r.part == anyPart })
		got, want := map[string][]string{}, map[string][]string{}
		for _, r := range rows {
			place := filepath.ToSlash(filepath.Join(output, r.folder)) + "/"
			if !loose {
				place += fmt.Sprintf("%05d", r.part)
			}
			want[place] = append(want[place], r.key+"\t"+r.value+"\n")
		}
		for name, text := range files {
			if place, number, _ := strings.Cut(name, "part-"); strings.HasPrefix(name, output+"/") && text != "" {
				if !loose {
					place += number[len("r-"):]
				}
				got[place] = slices.AppendSeq(got[place], strings.Lines(text))
			}
		}
		if !maps.EqualFunc(got, want, func(a, b []string) bool {
			return slices.Equal(a, b) || loose && slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
		}) {
			t.Fatalf("output %s\n got %q\nwant %q", output, got, want)
		}
	}
}

// digest stands for values in their order.
func digest(values ...string) string {
	return fmt.Sprint(crc32.ChecksumIEEE([]byte(strings.Join(values, ","))) % 100_000)
}
