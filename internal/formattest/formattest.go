// Package formattest runs the small jobs that the tests of formats need.
package formattest

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/engine"
)

// File writes a temporary file and returns its path.
func File(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Content returns what a file holds.
func Content(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// A Job has the settings of one run.
type Job struct {
	faro.Config
	SplitSize int64 // zero for the usual
}

// Run runs a job on a few threads.
func (j Job) Run(t testing.TB, build func(*faro.Job) error) error {
	j.Threads, j.TempDir = 3, t.TempDir()
	_, err := faro.Run(engine.WithTuning(t.Context(), engine.Tuning{SplitSize: j.SplitSize}), j.Config, build)
	return err
}

// Read returns the records that read finds at path.
func Read[T any](t testing.TB, j Job, path string, read func(*faro.Job, []string) faro.Dataset[T]) (records []T, err error) {
	err = j.Run(t, func(job *faro.Job) (err error) {
		records, err = faro.Collect(read(job, []string{path}))
		return err
	})
	return records, err
}

// Write has write put the records in j's output, or a temporary one, and returns that.
func Write[T any](t testing.TB, j Job, records []T, write func(faro.Dataset[T], string)) (folder string, err error) {
	if j.Output == "" {
		j.Output = filepath.Join(t.TempDir(), "out")
	}
	return j.Output, j.Run(t, func(job *faro.Job) error {
		write(faro.FromSlice(job, records), job.Output)
		return nil
	})
}

// Equal fails the test unless there is no error and got is want.
func Equal[T any](t testing.TB, got []T, err error, want []T) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	for i := range min(len(got), len(want)) {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("record %d is\n%s, want\n%s", i, engine.Quote(got[i]), engine.Quote(want[i]))
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d records, want %d", len(got), len(want))
	}
}

// Refused fails the test unless err says all of the given things.
func Refused(t testing.TB, err error, says ...string) {
	t.Helper()
	for _, s := range says {
		if err == nil || !strings.Contains(err.Error(), s) {
			t.Errorf("got the error %v, want one with %q", err, s)
		}
	}
}
