package faro_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/disk"
	"github.com/faro-mapreduce/faro/internal/engine"
)

var errCrash = errors.New("crash")

// Each run of a random job gets one stage further before it fails to save.
func TestRandomJobsResume(t *testing.T) {
	for seed := range uint64(*modelSeeds / 12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 6))
			inputs := []modelInput{randomInput(t, r), randomInput(t, r)}
			cfg := faro.Config{Output: filepath.Join(t.TempDir(), "out"), Parts: pick(r, 1, 3), Memory: 256 << 20}
			build := randomJob(tolerant{t}, 1000+seed, cfg.Parts, inputs)
			want, err := faro.Run(t.Context(), cfg, build)
			if err != nil {
				t.Fatal(err)
			}
			wantFiles, dir := filesUnder(t, cfg.Output), t.TempDir()
			cfg.Output = filepath.Join(t.TempDir(), "out")
			for stage := 1; ; stage++ {
				ctx := disk.WithFaults(t.Context(), func(op, path string) error {
					if op == "write" && strings.HasSuffix(path, fmt.Sprintf("stage-%05d", stage)) {
						return errCrash
					}
					return nil
				})
				cfg.Threads = pick(r, 1, 2, 3)
				got, err := faro.Run(engine.WithResume(ctx, dir, nil), cfg, build)
				if errors.Is(err, errCrash) {
					continue
				}
				if err != nil || !maps.Equal(filesUnder(t, cfg.Output), wantFiles) || steadyTotals(got) != steadyTotals(want) {
					t.Fatalf("after %d stages: %v\n got %+v\nwant %+v", stage, err, got.Totals, want.Totals)
				}
				break
			}
			if left, _ := os.ReadDir(dir); len(left) > 0 {
				t.Errorf("%v is left after success", left)
			}
		})
	}
}

// tolerant lets the model's Collect fail with a crash.
type tolerant struct{ testing.TB }

func (t tolerant) Errorf(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !strings.Contains(text, errCrash.Error()) {
		t.Error(text)
	}
}

// A pipeline has three stages of user code, the last of which can be made to fail.
type pipeline struct {
	faro.Config
	dir, side string
	program   string
	seeds     []int
	crash     bool
	calls     [2]atomic.Int64 // of the first mapper, and of the reducer
}

func (p *pipeline) run(t *testing.T) (faro.Report, error) {
	p.calls[0].Store(0)
	p.calls[1].Store(0)
	return faro.Run(engine.WithResume(t.Context(), p.dir, []byte(p.program)), p.Config, func(job *faro.Job) error {
		if _, err := job.ReadFile(p.side); err != nil {
			return err
		}
		pairs := faro.Map(faro.Union(numbersOf(job), faro.FromSlice(job, p.seeds)), func(n int, out *faro.PairEmitter[int, float64]) error {
			p.calls[0].Add(1)
			return byLastDigit(n, out)
		})
		faro.WriteText(pairs, job.Output+"/pairs")
		reduced := faro.Reduce(pairs, func(key int, _ faro.Values[float64], out *faro.Emitter[int]) error {
			p.calls[1].Add(1)
			out.Emit(key)
			return nil
		})
		faro.WriteText(faro.Map(faro.Sort(reduced), func(r faro.Pair[int, int], out *faro.Emitter[int]) error {
			if out.Emit(r.Value); p.crash {
				return errCrash
			}
			return nil
		}), job.Output+"/keys")
		return nil
	})
}

func TestResumeNoticesChanges(t *testing.T) {
	write := func(path, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	spoil := func(p *pipeline, change func([]byte) []byte) {
		files, _ := filepath.Glob(filepath.Join(p.dir, "*", "stage-00001"))
		data, _ := os.ReadFile(files[0])
		write(files[0], string(change(data)))
	}
	all := [2]int64{101, 10}
	for _, c := range []struct {
		name   string
		change func(p *pipeline)
		calls  [2]int64
	}{
		{"nothing", func(*pipeline) {}, [2]int64{}},
		{"memory and threads", func(p *pipeline) { p.Memory, p.Threads = 128<<20, 3 }, [2]int64{}},
		{"the program", func(p *pipeline) { p.program = "another" }, all},
		{"parts", func(p *pipeline) { p.Parts = 2 }, all},
		{"a side file", func(p *pipeline) { write(p.side, "0\n2\n1") }, all},
		{"a slice", func(p *pipeline) { p.seeds = []int{2} }, all},
		{"the input", func(p *pipeline) {
			data, _ := os.ReadFile(p.Inputs[0])
			write(p.Inputs[0], "1"+string(data))
		}, all},
		{"a flipped bit", func(p *pipeline) { spoil(p, func(b []byte) []byte { b[len(b)/2] ^= 1; return b }) }, [2]int64{100, 0}},
		{"a torn file", func(p *pipeline) { spoil(p, func(b []byte) []byte { return b[:len(b)-1] }) }, [2]int64{100, 0}},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := &pipeline{
				Config: faro.Config{Inputs: []string{numbersFile(t, 100)}, Output: filepath.Join(t.TempDir(), "out")},
				dir:    t.TempDir(), side: numbersFile(t, 3), seeds: []int{1}, crash: true,
			}
			if _, err := p.run(t); !errors.Is(err, errCrash) {
				t.Fatal(err)
			}
			p.crash = false
			c.change(p)
			report, err := p.run(t)
			if got := [2]int64{p.calls[0].Load(), p.calls[1].Load()}; err != nil || got != c.calls {
				t.Fatalf("%v calls, want %v; error %v", got, c.calls, err)
			}
			if report.Counters["numbers"] != 100 || report.Totals.Output != 111 {
				t.Errorf("counted %v and %+v", report.Counters, report.Totals)
			}
		})
	}
}
