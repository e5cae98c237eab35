//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// runMainVariable makes the test binary run as the faro command.
const runMainVariable = "FARO_TEST_RUN_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(runMainVariable) != "" {
		main()
	}
	m.Run()
}

// A streamJob is one run of "faro stream" in a temporary working directory.
type streamJob struct {
	input string            // content of the input file
	stdin io.Reader         // if set, replaces the input file
	files map[string]string // other files in the working directory, by path
	args  []string
}

// run returns the concatenated part files. Its error includes standard error.
func (j streamJob) run(t *testing.T) (output string, err error) {
	t.Helper()
	directory, tree := t.TempDir(), fstest.MapFS{"input": {Data: []byte(j.input)}}
	for path, content := range j.files {
		tree[path] = &fstest.MapFile{Data: []byte(content)}
	}
	executable, err := os.Executable()
	if err := errors.Join(err, os.CopyFS(directory, tree)); err != nil {
		t.Fatal(err)
	}
	inputPath := "input"
	if j.stdin != nil {
		inputPath = "-"
	}
	cmd := exec.CommandContext(t.Context(), executable, append([]string{"stream", "-input", inputPath, "-output", "output"}, j.args...)...)
	cmd.Dir, cmd.Stdin, cmd.Env = directory, j.stdin, append(os.Environ(), runMainVariable+"=1")
	if log, err := cmd.CombinedOutput(); err != nil {
		if _, err := os.Stat(filepath.Join(directory, "output")); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q: the output directory exists after a failure", j.args)
		}
		return "", fmt.Errorf("%w: %s", err, log)
	}
	parts, _ := filepath.Glob(filepath.Join(directory, "output", "part-*"))
	for _, path := range parts {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		output += string(content)
	}
	return output, nil
}

func (j streamJob) expectOutput(t *testing.T, expected string) {
	t.Helper()
	if output, err := j.run(t); err != nil || output != expected {
		t.Errorf("%q: got output %.100q and error %v; expected %.100q", j.args, output, err, expected)
	}
}

func (j streamJob) expectFailure(t *testing.T, substrings ...string) {
	t.Helper()
	output, err := j.run(t)
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok || exit.ExitCode() != 1 || slices.ContainsFunc(substrings, func(s string) bool { return !strings.Contains(err.Error(), s) }) {
		t.Errorf("%q: got output %.100q and error %v; expected exit code 1 and %q", j.args, output, err, substrings)
	}
}
