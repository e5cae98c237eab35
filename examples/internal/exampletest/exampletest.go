// Package exampletest runs the examples in their tests.
package exampletest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/faro-mapreduce/faro"
)

// Run runs a job and returns its one part file.
func Run(t *testing.T, build func(*faro.Job) error, inputs ...string) (string, error) {
	t.Helper()
	output := filepath.Join(t.TempDir(), "out")
	if _, err := faro.Run(t.Context(), faro.Config{Inputs: inputs, Output: output}, build); err != nil {
		return "", err
	}
	text, err := os.ReadFile(filepath.Join(output, "part-r-00000"))
	return string(text), err
}

// Expect fails the test unless the job gives want.
func Expect(t *testing.T, want string, build func(*faro.Job) error, inputs ...string) {
	t.Helper()
	if got, err := Run(t, build, inputs...); got != want || err != nil {
		t.Errorf("got %.500q, %v\nwant %.500q", got, err, want)
	}
}

// File returns the path of a new file that holds text.
func File(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// RealData returns a path in shared/data beside the checkout, or skips the test.
func RealData(t *testing.T, name string) string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	path := filepath.Join(filepath.Dir(here), "../../../../shared/data", name)
	if _, err := os.Stat(path); err != nil {
		t.Skip(err)
	}
	return path
}
