package faults

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/mem"
)

// A site is a folder with two inputs, and room for a job's output and spills.
type site struct {
	*testing.T
	faro.Config
	dir string
}

const siteLines, siteKeys = 120, 7

func newSite(t *testing.T) *site {
	dir := t.TempDir()
	s := &site{t, faro.Config{
		Inputs: []string{filepath.Join(dir, "in")}, Output: filepath.Join(dir, "out", "result"), TempDir: filepath.Join(dir, "tmp"),
		Threads: 1, Parts: 2, SkipBad: 1,
	}, dir}
	var halves [2]strings.Builder
	for i := range siteLines {
		fmt.Fprintf(&halves[2*i/siteLines], "key%d %d\n", i%siteKeys, i)
	}
	s.write("in/a.txt", []byte(halves[0].String()+"bad\n"))
	s.write("in/b.txt.gz", gzipped([]byte(halves[1].String())))
	return s
}

func (s *site) write(name string, data []byte) {
	s.Helper()
	path := filepath.Join(s.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)); err != nil {
		s.Fatal(err)
	}
}

func gzipped(data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write(data)
	_ = w.Close()
	return b.Bytes()
}

// spilling makes a job on a site's data spill, and merge its spills in passes.
func spilling(ctx context.Context) context.Context {
	return engine.WithTuning(ctx, engine.Tuning{SplitSize: 300, BlockSize: 512, TaskMemory: 4 << 10, FanIn: 2})
}

func (s *site) run(ctx context.Context) (faro.Report, error) {
	return faro.Run(spilling(ctx), s.Config, listValues(func(string, *faro.Task) {}))
}

// listValues lists each key's values. It takes every way to and from the disk:
// both kinds of input, a shuffle, kept data, both kinds of output, and rejects.
func listValues(onLine func(string, *faro.Task)) func(*faro.Job) error {
	return func(job *faro.Job) error {
		pairs := faro.Map(faro.Lines(job, job.Inputs), func(line string, out *faro.PairEmitter[string, string]) error {
			onLine(line, out.Task)
			key, value, ok := strings.Cut(line, " ")
			if !ok {
				return errors.New("no value")
			}
			out.Emit(key, value)
			return nil
		})
		lists := faro.Reduce(pairs, func(_ string, values faro.Values[string], out *faro.Emitter[string]) error {
			out.Emit(strings.Join(slices.Collect(values.All()), ","))
			return nil
		})
		faro.WriteText(lists, filepath.Join(job.Output, "direct"))
		if err := faro.Keep(lists); err != nil {
			return err
		}
		faro.WriteText(faro.InFolders(lists, "all", func(faro.Pair[string, string]) string { return "yes" }), filepath.Join(job.Output, "shuffled"))
		return nil
	}
}

// A tree is the content of the files below a folder, by name.
type tree map[string]string

// right runs the job undisturbed, checks its answer, and removes and returns it.
func (s *site) right() tree {
	s.Helper()
	report, err := s.run(s.Context())
	if err != nil || report.Totals.Spills < 3 {
		s.Fatalf("an undisturbed run: %d spills, error %v", report.Totals.Spills, err)
	}
	var want []string
	for key := range siteKeys {
		var values []string
		for i := key; i < siteLines; i += siteKeys {
			values = append(values, fmt.Sprint(i))
		}
		want = append(want, fmt.Sprintf("key%d\t%s\n", key, strings.Join(values, ",")))
	}
	files := s.output()
	for _, folder := range []string{"direct/", "shuffled/all=yes/"} {
		if got := slices.Sorted(strings.Lines(files[folder+"part-r-00000"] + files[folder+"part-r-00001"])); !slices.Equal(got, want) {
			s.Fatalf("%s holds %q, want %q", folder, got, want)
		}
	}
	s.reset(nil)
	return files
}

// output returns the output's files, or nil if there is none.
func (s *site) output() tree {
	s.Helper()
	files, root := tree{}, os.DirFS(s.Output)
	err := fs.WalkDir(root, ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, name)
		files[name] = string(data)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		s.Fatal(err)
	}
	return files
}

// reset makes files the output.
func (s *site) reset(files tree) {
	s.Helper()
	if err := os.RemoveAll(filepath.Dir(s.Output)); err != nil {
		s.Fatal(err)
	}
	for name, text := range files {
		s.write("out/result/"+name, []byte(text))
	}
}

// wantOnly checks that a job has left want as its output, and nothing else.
func (s *site) wantOnly(when string, want tree) {
	s.Helper()
	if got := s.output(); (got == nil) != (want == nil) || !maps.Equal(got, want) {
		s.Fatalf("%s: the output is %q, want %q", when, got, want)
	}
	for _, dir := range []string{filepath.Dir(s.Output), s.TempDir} {
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			if path := filepath.Join(dir, e.Name()); path != s.Output {
				s.Fatalf("%s: %s was left behind", when, path)
			}
		}
	}
}

// holdings are what a job must give back. Open files are known only on Linux.
type holdings struct {
	goroutines, files int
	mapped            int64
}

func holdingsNow() holdings {
	files, _ := os.ReadDir("/proc/self/fd")
	return holdings{runtime.NumGoroutine(), len(files), mem.Mapped()}
}

// wantReturned waits a little, as a goroutine may have done its last and not yet ended.
func (before holdings) wantReturned(t *testing.T, when string) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Second); ; time.Sleep(time.Millisecond) {
		now := holdingsNow()
		if now.goroutines <= before.goroutines && now.files <= before.files && now.mapped <= before.mapped {
			return
		}
		if time.Now().After(deadline) {
			stacks := make([]byte, 1<<16)
			t.Fatalf("%s: the process holds %+v, and held %+v\n%s", when, now, before, stacks[:runtime.Stack(stacks, true)])
		}
	}
}
