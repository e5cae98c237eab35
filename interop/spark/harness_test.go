//go:build interop

// Package spark tests faro's jobs on real Spark clusters.
package spark

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/spark/loopback"
	"github.com/faro-mapreduce/faro/interop/internal/hadoop"
)

var all = flag.Bool("all", false, "run every example on the cluster, and not only sort")

// shared is what the tests have in common, each part made when first needed.
var shared struct {
	dir     string
	mu      sync.Mutex
	cluster *loopback.Cluster
}

func TestMain(m *testing.M) {
	var err error
	if shared.dir, err = os.MkdirTemp("", "faro-interop-spark-"); err != nil {
		panic(err)
	}
	m.Run()
	if shared.cluster != nil {
		shared.cluster.Stop()
	}
	_ = os.RemoveAll(shared.dir)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func cluster(t *testing.T) *loopback.Cluster {
	t.Helper()
	shared.mu.Lock()
	defer shared.mu.Unlock()
	if shared.cluster == nil {
		var err error
		shared.cluster, err = loopback.Start(t.Context(), hadoop.Installed(t, "venv"), shared.dir, 1)
		must(t, err)
	}
	return shared.cluster
}

// built returns the binary of a main package.
func built(t *testing.T, pkg string) string {
	t.Helper()
	path := filepath.Join(shared.dir, "bin", filepath.Base(pkg))
	if _, err := os.Stat(path); err != nil {
		hadoop.Output(t, exec.CommandContext(t.Context(), "go", "build", "-o", path, pkg))
	}
	return path
}

// quickJVM suits JVMs that live for seconds.
const quickJVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

// A run is one run of a job's binary.
type run struct {
	*exec.Cmd
	t           *testing.T
	stderr      bytes.Buffer
	report, log string
}

// here prepares a local run. args start with a subcommand, if there is one.
func here(t *testing.T, binary string, args ...string) *run {
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
	t.Cleanup(cancel)
	dir := t.TempDir()
	r := &run{t: t, report: filepath.Join(dir, "report.json"), log: filepath.Join(dir, "spark.log")}
	r.Cmd = exec.CommandContext(ctx, binary, slices.Concat(args, []string{"-quiet", "-report", r.report})...)
	r.Stderr, r.Env = &r.stderr, os.Environ()
	return r
}

// onSpark prepares a run on the shared cluster, in tasks of a few hundred KiB.
func onSpark(t *testing.T, binary string, args ...string) *run {
	c, r := cluster(t), here(t, binary, args...)
	r.Env = slices.Concat(r.Env, c.Env, []string{"SPARK_SUBMIT_OPTS=" + quickJVM})
	r.Args = append(r.Args, "-runner", "spark", "-master", c.URL, "-spark-log", r.log)
	return r.with("spark.faro.taskSize=400k", "spark.ui.enabled=false", "spark.executor.extraJavaOptions="+quickJVM)
}

// on changes the master. "local[2]" saves starting two executors.
func (r *run) on(master string) *run {
	r.Args = append(r.Args, "-master", master)
	return r
}

func (r *run) with(properties ...string) *run {
	for _, p := range properties {
		r.Args = append(r.Args, "-spark-conf", p)
	}
	return r
}

// secret gives the run a file that only it can open, as on a machine of its own.
func (r *run) secret(path string) *run {
	f, err := os.Open(path)
	must(r.t, err)
	r.t.Cleanup(func() { _ = f.Close() })
	r.ExtraFiles = append(make([]*os.File, 97), f)
	return r
}

const secretPath = "/proc/self/fd/100"

func (r *run) wait() error {
	if r.Process == nil {
		must(r.t, r.Start())
	}
	return r.Wait()
}

func (r *run) sparkLog() string {
	text, _ := os.ReadFile(r.log)
	return string(text)
}

// succeed waits for the run and returns its report.
func (r *run) succeed() (report engine.Report) {
	r.t.Helper()
	if err := r.wait(); err != nil {
		log := r.sparkLog()
		r.t.Fatalf("%v: %v\n%s\n%s", r.Args, err, &r.stderr, log[max(0, len(log)-6000):])
	}
	text, err := os.ReadFile(r.report)
	must(r.t, err)
	must(r.t, json.Unmarshal(text, &report))
	return report
}

// fail waits for the run, which must fail and say these things, and returns all it said.
func (r *run) fail(wanted ...string) string {
	r.t.Helper()
	err, said := r.wait(), r.stderr.String()
	if err == nil || strings.Contains(said, "\tat ") || strings.Contains(said, "Traceback") ||
		slices.ContainsFunc(wanted, func(w string) bool { return !strings.Contains(said, w) }) {
		r.t.Fatalf("want a failure with %q and no trace, got %v:\n%s", wanted, err, said)
	}
	return said
}

func files(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = string(data)
		return err
	}))
	return found
}

func sameFiles(t *testing.T, got, want map[string]string) {
	t.Helper()
	size := 0
	for name, text := range want {
		if size += len(text); got[name] != text {
			t.Errorf("%s has %d bytes that differ from the local run's %d", name, len(got[name]), len(text))
		}
	}
	if len(got) != len(want) || size == 0 {
		t.Errorf("files %q; the local run has %q, with %d bytes", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)), size)
	}
}

func sameCounts(t *testing.T, got, want engine.Report) {
	t.Helper()
	steady := func(r engine.Report) string {
		n := r.Totals
		return fmt.Sprint(r.Counters, n.BytesRead, n.MapInput, n.Rejected, n.Output, n.BytesWritten)
	}
	if steady(got) != steady(want) || !got.Cluster {
		t.Errorf("counted %s; the local run counted %s", steady(got), steady(want))
	}
}

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func lines(n int, line func(r *rand.Rand, i int) string) string {
	var text strings.Builder
	r := rand.New(rand.NewPCG(uint64(n), 0))
	for i := range n {
		text.WriteString(line(r, i) + "\n")
	}
	return text.String()
}

// visits returns a megabyte of input for the test's own job. So many lines are bad.
func visits(t *testing.T, bad int) string {
	return write(t, "visits", lines(60_000, func(r *rand.Rand, i int) string {
		if i%10_000 == 5000 && i/10_000 < bad {
			return "u1 /bad never"
		}
		return fmt.Sprintf("u%d /page%d %d", r.IntN(3000), r.IntN(20), r.IntN(1000))
	})+"u1 /last 1\n")
}

func output(t *testing.T) string { return filepath.Join(t.TempDir(), "out") }

// eventually waits for a condition.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
