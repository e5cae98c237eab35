//go:build interop

package spark

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const job = "./testdata/job"

// compare runs a job here and then on Spark, where prepare may adjust the run and
// act on it, and expects the same files and counts.
func compare(t *testing.T, binary string, args []string, prepare func(*run)) *run {
	t.Helper()
	wanted, got := output(t), output(t)
	want := here(t, binary, append(slices.Clip(args), wanted)...).succeed()
	r := onSpark(t, binary, append(slices.Clip(args), got)...)
	if prepare != nil {
		prepare(r)
	}
	sameCounts(t, r.succeed(), want)
	sameFiles(t, files(t, got), files(t, wanted))
	if left, _ := os.ReadDir(filepath.Dir(got)); len(left) != 1 {
		t.Errorf("beside the output: %v", left)
	}
	return r
}

func TestEveryKindOfStage(t *testing.T) {
	compare(t, built(t, job), []string{"-side", write(t, "side", "/page3"), "-parts", "3", "-skip-bad", "4", visits(t, 4)}, nil)
}

// stalled waits for the task that hangs in a step, and returns its process.
func stalled(t *testing.T, dir, step string) (pid int) {
	eventually(t, "a task to hang in "+step, func() bool {
		text, _ := os.Readlink(filepath.Join(dir, step))
		pid, _ = strconv.Atoi(text)
		return pid > 0
	})
	return pid
}

// parent returns 0 for a process that has ended.
func parent(pid int) (ppid int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, fields, _ := strings.Cut(string(stat), ") ")
	var state string
	if _, _ = fmt.Sscan(fields, &state, &ppid); state == "Z" {
		return 0
	}
	return ppid
}

func descends(pid, from int) bool { return pid == from || pid > 1 && descends(parent(pid), from) }

// executors returns the children of the shared cluster's workers.
func executors(t *testing.T) (pids []int) {
	processes, err := os.ReadDir("/proc")
	must(t, err)
	for _, p := range processes {
		if pid, _ := strconv.Atoi(p.Name()); pid > 0 && slices.Contains(cluster(t).WorkerPIDs(), parent(pid)) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func awaitEnd(t *testing.T, pid int) {
	eventually(t, "a dropped task to end", func() bool { return parent(pid) == 0 })
}

func TestExecutorsAreKilled(t *testing.T) {
	dir := t.TempDir()
	r := compare(t, built(t, job), []string{"-stall", dir, "-parts", "4", visits(t, 0)}, func(r *run) {
		must(t, r.Start())
		for _, step := range []string{"map", "reduce"} {
			task := stalled(t, dir, step)
			// In the reduce every executor goes, so that map output is sure to be lost.
			for _, executor := range executors(t) {
				if step == "reduce" || descends(task, executor) {
					must(t, syscall.Kill(executor, syscall.SIGKILL))
				}
			}
			awaitEnd(t, task)
		}
	})
	if log := r.sparkLog(); strings.Count(log, "ExecutorLostFailure") < 2 || !strings.Contains(log, "Resubmitting") {
		t.Errorf("Spark did not lose two executors and make lost map output again:\n%s", log)
	}
}

// The job can end only if a second try overtakes each task that hangs.
func TestSpeculation(t *testing.T) {
	dir := t.TempDir()
	compare(t, built(t, job), []string{"-stall", dir, "-parts", "4", visits(t, 0)}, func(r *run) {
		r.with("spark.speculation=true", "spark.speculation.quantile=0.5", "spark.speculation.multiplier=1.5",
			"spark.speculation.efficiency.enabled=false")
	})
	awaitEnd(t, stalled(t, dir, "map"))
	awaitEnd(t, stalled(t, dir, "reduce"))
}

func TestUserErrorIsNotRetried(t *testing.T) {
	in, out, tries := visits(t, 0), output(t), t.TempDir()
	want := here(t, built(t, job), "-fail", t.TempDir(), in, out).fail("unwelcome")
	got := onSpark(t, built(t, job), "-fail", tries, in, out).fail()
	if n := len(files(t, tries)); got != want || n != 1 {
		t.Errorf("after %d tries:\n%s\nThe local run said:\n%s", n, got, want)
	}
	if left, _ := os.ReadDir(filepath.Dir(out)); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestWrongCombiner(t *testing.T) {
	in := visits(t, 0)
	headline, _, _ := strings.Cut(here(t, built(t, job), "-mean", in, output(t)).fail("Combine at main.go"), " for ")
	onSpark(t, built(t, job), "-mean", in, output(t)).on("local[2]").fail(strings.Split(headline, "\n")[0])
}

func TestInterrupt(t *testing.T) {
	dir, out := t.TempDir(), output(t)
	r := onSpark(t, built(t, job), "-stall", dir, visits(t, 0), out)
	must(t, r.Start())
	task := stalled(t, dir, "map")
	must(t, r.Process.Signal(os.Interrupt))
	r.fail("stopped by a signal")
	awaitEnd(t, task)
	eventually(t, "the master to drop the application", func() bool {
		log := cluster(t).Log(0)
		return strings.Count(log, "Registered app") == strings.Count(log, "Removing app")
	})
	if left, _ := os.ReadDir(filepath.Dir(out)); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestMistakesAreExplained(t *testing.T) {
	binary, in := built(t, job), visits(t, 0)
	t.Run("no spark-submit", func(t *testing.T) {
		r := here(t, binary, "-runner", "spark", in, output(t))
		r.Env = []string{"PATH=" + t.TempDir()}
		r.fail("spark-submit is not on the PATH", "pip install pyspark")
	})
	t.Run("no such master", func(t *testing.T) {
		onSpark(t, binary, in, output(t)).on("nonsense").fail("Master must either be")
	})
	t.Run("a binary for another system", func(t *testing.T) {
		machO := write(t, "mac", "\xcf\xfa\xed\xfe\x0c\x00\x00\x01")
		onSpark(t, binary, "-spark-binary", machO, in, output(t)).on("local[2]").fail("cannot run the job's binary", "GOOS=linux")
	})
	t.Run("an input that executors cannot see", func(t *testing.T) {
		onSpark(t, binary, secretPath, output(t)).on("local[2]").secret(in).fail(secretPath, "Every machine of the cluster must see")
	})
}
