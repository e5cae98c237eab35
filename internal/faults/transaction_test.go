package faults

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/commit"
	"github.com/faro-mapreduce/faro/internal/disk"
)

// A transactionFixture runs a job with the outputs "out", which is OUTPUT, "a" and "b".
type transactionFixture struct {
	*testing.T
	directory           string
	overwrite, exchange bool
}

func (f transactionFixture) getPath(name string) string { return filepath.Join(f.directory, name) }

func (f transactionFixture) checkError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f transactionFixture) runJob(ctx context.Context, line string) error {
	_, err := faro.Run(ctx, faro.Config{Output: f.getPath("out"), Overwrite: f.overwrite, Threads: 1}, func(job *faro.Job) error {
		for _, name := range []string{"a", "out", "b"} {
			faro.WriteText(faro.FromSlice(job, []string{line}), f.getPath(name))
		}
		return nil
	})
	return err
}

// crashJob fails every operation from the nth on, cleanup included, which leaves
// what a kill would. It reports whether the job had n operations.
func (f transactionFixture) crashJob(n int) bool {
	var count atomic.Int64
	_ = f.runJob(disk.WithFaults(f.Context(), func(op, _ string) error {
		if count.Add(1) >= int64(n) {
			return errBroken
		} else if op == "exchange" && !f.exchange {
			return errors.ErrUnsupported
		}
		return nil
	}), "new")
	return count.Load() >= int64(n)
}

func (f transactionFixture) resetOutputs() {
	f.checkError(os.RemoveAll(f.directory))
	if f.overwrite {
		f.checkError(f.runJob(f.Context(), "old"))
	}
}

// readFiles returns the files below the fixture's directory.
func (f transactionFixture) readFiles(includeHidden bool) tree {
	files := (&site{T: f.T, Config: faro.Config{Output: f.directory}}).output()
	maps.DeleteFunc(files, func(name, _ string) bool { return !includeHidden && strings.HasPrefix(name, ".") })
	return files
}

func getExpectedOutputs(line string) tree {
	files := tree{}
	for _, name := range []string{"out", "a", "b"} {
		files[name+"/_SUCCESS"], files[name+"/part-m-00000"] = "", line+"\n"
	}
	return files
}

// checkSuccessMarker checks that OUTPUT's _SUCCESS implies all outputs of one
// run, and reports whether they are the new ones.
func (f transactionFixture) checkSuccessMarker(when string) (committed bool) {
	f.Helper()
	files := f.readFiles(false)
	committed = maps.Equal(files, getExpectedOutputs("new"))
	if _, found := files["out/_SUCCESS"]; found && !committed && !maps.Equal(files, getExpectedOutputs("old")) {
		f.Fatalf("%s: OUTPUT has _SUCCESS, but the outputs are %q", when, files)
	}
	return committed
}

func (f transactionFixture) checkRerun(when string) {
	f.Helper()
	committed := f.checkSuccessMarker(when)
	if err := f.runJob(f.Context(), "new"); err != nil && (!committed || f.overwrite || !errors.Is(err, commit.ErrExists)) {
		f.Fatalf("%s: the rerun failed: %v", when, err)
	}
	if files := f.readFiles(true); !maps.Equal(files, getExpectedOutputs("new")) {
		f.Fatalf("%s: the rerun left %q", when, files)
	}
}

// crashBeforeCommit crashes a job at the last operation that leaves it uncommitted.
func (f transactionFixture) crashBeforeCommit() {
	f.resetOutputs()
	var crashed atomic.Bool
	_ = f.runJob(disk.WithFaults(f.Context(), func(op, path string) error {
		if op == "rename" && filepath.Base(path) == "out" {
			crashed.Store(true)
		}
		if crashed.Load() {
			return errBroken
		} else if op == "exchange" && !f.exchange {
			return errors.ErrUnsupported
		}
		return nil
	}), "new")
	if files := f.readFiles(false); len(files) != 4 || files["a/part-m-00000"] != "new\n" || files["b/part-m-00000"] != "new\n" {
		f.Fatalf("the crash left %q, expected the new a and b and no OUTPUT", files)
	}
}

func forEachPublishMode(t *testing.T, test func(f transactionFixture)) {
	for _, f := range []transactionFixture{{}, {overwrite: true}, {overwrite: true, exchange: true}} {
		t.Run(fmt.Sprintf("overwrite=%t,exchange=%t", f.overwrite, f.exchange), func(t *testing.T) {
			f.T, f.directory = t, filepath.Join(t.TempDir(), "outputs")
			test(f)
		})
	}
}

func TestCrashAtEachOperationWithSeveralOutputs(t *testing.T) {
	forEachPublishMode(t, func(f transactionFixture) {
		for n, crashed := 1, true; crashed; n++ {
			f.resetOutputs()
			crashed = f.crashJob(n)
			f.checkRerun(fmt.Sprint("after a crash at operation ", n))
		}
	})
}

func TestCrashAtEachOperationOfRecovery(t *testing.T) {
	forEachPublishMode(t, func(f transactionFixture) {
		for n, recovered := 1, false; !recovered; n++ {
			f.crashBeforeCommit()
			recovered = !f.crashJob(n) || f.checkSuccessMarker("during recovery")
			f.checkRerun(fmt.Sprint("after a second crash at operation ", n))
		}
	})
}

func TestRecoveryRestoresAllReplacedOutputs(t *testing.T) {
	forEachPublishMode(t, func(f transactionFixture) {
		for _, first := range []string{"out", "a"} {
			f.crashBeforeCommit()
			for _, name := range []string{first, "out"} {
				_, _ = faro.Run(f.Context(), faro.Config{Output: f.getPath(name)}, func(*faro.Job) error { return errBroken })
				f.checkSuccessMarker("after a job for " + name)
			}
			expected := tree{}
			if f.overwrite {
				expected = getExpectedOutputs("old")
			}
			if files := f.readFiles(true); !maps.Equal(files, expected) {
				f.Errorf("recovery from %s left %q, expected %q", first, files, expected)
			}
		}
	})
}

func TestRecoveryDeletesOnlyFilesOfCrashedRun(t *testing.T) {
	forEachPublishMode(t, func(f transactionFixture) {
		for _, name := range []string{"a/notes.txt", "a/part-m-00000", "b/part-m-00001"} {
			f.crashBeforeCommit()
			f.checkError(os.WriteFile(f.getPath(name), []byte("user data"), 0o666))
			if err := f.runJob(f.Context(), "new"); err == nil {
				f.Errorf("the rerun succeeded although %s is a user's", name)
			}
			if files := f.readFiles(false); files[name] != "user data" {
				f.Fatalf("the rerun deleted %s, and left %q", name, files)
			}

			f.checkError(os.RemoveAll(filepath.Dir(f.getPath(name))))
			f.checkRerun("after the user removed the directory of " + name)
		}
	})
}
