package faro_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/field"
	"github.com/faro-mapreduce/faro/internal/engine"
)

// A tree is files by their slash-separated paths.
type tree map[string]string

// A sandbox runs jobs in a folder of its own, which holds in, out and tmp.
type sandbox struct {
	*testing.T
	faro.Config
	ctx context.Context
	dir string
}

func newSandbox(t *testing.T) *sandbox {
	s := &sandbox{T: t, ctx: t.Context(), dir: t.TempDir()}
	s.Inputs, s.Output, s.TempDir, s.Threads = []string{s.path("in")}, s.path("out"), s.path("tmp"), 3
	s.check(os.Mkdir(s.TempDir, 0o777))
	return s
}

// atBothSizes runs test with the usual sizes, and with ones so small that every
// boundary falls inside its data and every shuffle goes to disk.
func atBothSizes(t *testing.T, test func(s *sandbox)) {
	t.Parallel()
	t.Run("usual", func(t *testing.T) { test(newSandbox(t)) })
	t.Run("cramped", func(t *testing.T) {
		s := newSandbox(t)
		s.tune(engine.Tuning{SplitSize: 7, BlockSize: 16, TaskMemory: 4 << 10, FanIn: 3})
		test(s)
	})
}

func (s *sandbox) tune(tuning engine.Tuning) { s.ctx = engine.WithTuning(s.Context(), tuning) }

func (s *sandbox) path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

func (s *sandbox) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *sandbox) equal(got, want any) {
	s.Helper()
	if !reflect.DeepEqual(got, want) {
		s.Errorf("\n got %.1000s\nwant %.1000s", fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want))
	}
}

// write adds files to the sandbox.
func (s *sandbox) write(files tree) {
	s.Helper()
	for name, text := range files {
		s.check(os.MkdirAll(filepath.Dir(s.path(name)), 0o777))
		s.check(os.WriteFile(s.path(name), []byte(text), 0o666))
	}
}

// read returns the files below one of the sandbox's folders.
func (s *sandbox) read(folder string) tree {
	s.Helper()
	files, root := tree{}, os.DirFS(s.path(folder))
	s.check(fs.WalkDir(root, ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		text, err := fs.ReadFile(root, name)
		files[name] = string(text)
		return err
	}))
	return files
}

// scratchFiles counts the files in tmp, which are open but have no names. It sees none
// on systems other than Linux.
func (s *sandbox) scratchFiles() (n int) {
	open, err := filepath.Glob("/proc/self/fd/*")
	s.check(err)
	for _, fd := range open {
		if target, _ := os.Readlink(fd); strings.HasPrefix(target, s.TempDir) {
			n++
		}
	}
	return n
}

// run runs a job that must succeed and leave no temporary files.
func (s *sandbox) run(build func(job *faro.Job) error) faro.Report {
	s.Helper()
	report, err := faro.Run(s.ctx, s.Config, build)
	s.check(err)
	s.equal(len(s.read("tmp"))+s.scratchFiles(), 0)
	return report
}

// fails runs a job that must change no file, and fail with a message that holds
// each of the clues.
func (s *sandbox) fails(build func(job *faro.Job) error, clues ...string) error {
	s.Helper()
	before, entries := s.read("."), s.entries()
	_, err := faro.Run(s.ctx, s.Config, build)
	if err == nil {
		s.Fatalf("the job succeeded, want an error with %q", clues)
	}
	for _, clue := range clues {
		if !strings.Contains(filepath.ToSlash(err.Error()), clue) {
			s.Errorf("the error lacks %q:\n%v", clue, err)
		}
	}
	s.equal(s.read("."), before)
	s.equal(s.entries(), entries)
	s.equal(s.scratchFiles(), 0)
	return err
}

func (s *sandbox) entries() []string {
	names, err := fs.Glob(os.DirFS(s.dir), "*")
	s.check(err)
	return names
}

// records runs a job that has no output, and returns the dataset that it makes.
func records[T any](s *sandbox, build func(job *faro.Job) faro.Dataset[T]) (all []T) {
	s.Helper()
	quiet := *s
	quiet.Output = ""
	quiet.run(func(job *faro.Job) (err error) {
		all, err = faro.Collect(build(job))
		return err
	})
	return all
}

// writing returns a job that writes one dataset as text.
func writing[T any](build func(job *faro.Job) faro.Dataset[T]) func(*faro.Job) error {
	return func(job *faro.Job) error {
		faro.WriteText(build(job), job.Output)
		return nil
	}
}

func inputLines(job *faro.Job) faro.Dataset[string] { return faro.Lines(job, job.Inputs) }

// inputPairs reads lines such as "a 1".
func inputPairs(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
	return faro.Map(inputLines(job), func(line string, out *faro.PairEmitter[string, int]) error {
		key, text, _ := field.Cut(line, ' ')
		n, err := field.Int(text)
		out.Emit(key, n)
		return err
	})
}

func inputSums(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
	return faro.Reduce(faro.Combine(inputPairs(job), addUp), addUp)
}

func addUp[K any](_ K, values faro.Values[int], out *faro.Emitter[int]) error {
	total := 0
	for n := range values.All() {
		total += n
	}
	out.Emit(total)
	return nil
}

func gatherAll[K, V any](_ K, values faro.Values[V], out *faro.Emitter[[]V]) error {
	var all []V
	for v := range values.All() {
		all = append(all, v)
	}
	out.Emit(all)
	return nil
}

// each is a Map that emits one record for each.
func each[T, U any](d faro.Dataset[T], f func(T) U) faro.Dataset[U] {
	return faro.Map(d, func(v T, out *faro.Emitter[U]) error {
		out.Emit(f(v))
		return nil
	})
}

func kv[K, V any](key K, value V) faro.Pair[K, V] { return faro.Pair[K, V]{Key: key, Value: value} }

// upTo returns f(0) to f(n-1).
func upTo[T any](n int, f func(i int) T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = f(i)
	}
	return all
}

func itself[T any](v T) T { return v }

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text)) // into memory
	_ = w.Close()
	return b.String()
}
