package engine

import (
	"context"
	"fmt"
	"io"

	"github.com/faro-mapreduce/faro/internal/input"
	"github.com/faro-mapreduce/faro/internal/store"
)

// Read returns what is emitted for each file that patterns name. For each task,
// open returns the function that reads one file, decompressed.
func Read[T any](j *Job, label Label, patterns []string, open func(s *Step, emit func(T)) func(io.Reader) error) *Flow[T] {
	files := Files(j, Label{Op: "Files"}, patterns, FileReader[store.File]{
		Range: func(t *Task, f store.File, _, _ int64, emit func(store.File)) error {
			t.Record(-1, "")
			emit(f)
			return nil
		},
	})
	files.readsFiles = false // what a whole file emits is too much to hold back
	return Transform(files, label, func(s *Step, emit func(T)) func(store.File) {
		read := open(s, emit)
		return func(f store.File) {
			r, err := openBytes(s.ctx, f)
			s.Must(err)
			defer func() { _ = r.Close() }() // it was only read
			if err := read(r); err != nil {
				s.Fail(err)
			}
		}
	})
}

// ReadFile returns the contents of one file, decompressed.
func (j *Job) ReadFile(path string) ([]byte, error) {
	return Remember(j, "the file "+path, func() ([]byte, error) { return j.readFile(path) })
}

func (j *Job) readFile(path string) ([]byte, error) {
	files, err := j.listIn(new(store.Snapshot), []string{path})
	if err != nil {
		return nil, err
	}
	if len(files) != 1 {
		return nil, fmt.Errorf("%s names %d files, where one is needed", path, len(files))
	}
	r, err := openBytes(j.ctx, files[0])
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(r, j.heldLimit()+1))
	if int64(len(data)) > j.heldLimit() {
		return nil, j.tooLargeToHold(path)
	}
	return data, err
}

func openBytes(ctx context.Context, f store.File) (io.ReadCloser, error) {
	return input.Decoded(ctx, f, "utf-8")
}
