package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pbnjay/memory"
)

func (b *bench) python() string { return filepath.Join(b.dir, "venv", "bin", "python") }

// pipInstall installs the newest release of a package and returns its version.
func (b *bench) pipInstall(ctx context.Context, name string) (string, error) {
	if _, err := os.Stat(b.python()); err != nil {
		if _, err := output(command(ctx, "python3", "-m", "venv", filepath.Join(b.dir, "venv"))); err != nil {
			return "", err
		}
	}
	if _, err := output(command(ctx, b.python(), "-m", "pip", "install", "--quiet", "--upgrade", name)); err != nil {
		return "", err
	}
	const version = "import importlib.metadata, sys; print(importlib.metadata.version(sys.argv[1]))"
	return output(command(ctx, b.python(), "-c", version, name))
}

func fromPyPI(name string) func(context.Context, *bench, []workload) (string, error) {
	return func(ctx context.Context, b *bench, _ []workload) (string, error) { return b.pipInstall(ctx, name) }
}

// trialFlags describes the trial to peers/trial.py.
func (t trial) trialFlags() []string {
	return t.files("--threads", strconv.Itoa(t.threads), "--memory", strconv.FormatUint(t.memory, 10), "--tmp", t.tmp, t.name)
}

func (t trial) pythonJob(ctx context.Context, program string) *exec.Cmd {
	cmd := command(ctx, t.python(), append([]string{t.source(program)}, t.trialFlags()...)...)
	cmd.Env = append(cmd.Env, "POLARS_MAX_THREADS="+strconv.Itoa(t.threads), "POLARS_TEMP_DIR="+t.tmp)
	return cmd
}

// runSelfTimed takes the time that a Python program prints, which leaves out
// the interpreter's start, the imports and the exit.
func runSelfTimed(program string) func(context.Context, trial) (sample, error) {
	return func(ctx context.Context, t trial) (sample, error) {
		var stdout strings.Builder
		cmd := t.pythonJob(ctx, program)
		cmd.Stdout = &stdout
		s, err := timed(cmd)
		if err == nil {
			s.wall, err = time.ParseDuration(strings.TrimSpace(stdout.String()))
		}
		return s, err
	}
}

// runSpark goes through spark-submit, so that the process it waits for is the JVM.
func runSpark(ctx context.Context, t trial) (sample, error) {
	bin := filepath.Dir(t.python())
	where := []string{"--master", fmt.Sprintf("local[%d]", t.threads), "--driver-memory", jvmHeap()}
	if t.cluster != nil {
		where = t.sparkOnCluster()
	}
	cmd := command(ctx, filepath.Join(bin, "spark-submit"), slices.Concat(where, []string{
		"--driver-java-options", "-XX:+UseParallelGC",
		"--properties-file", t.source("spark.conf"),
		t.source("spark_jobs.py"),
	}, t.trialFlags())...)
	cmd.Dir = t.tmp
	cmd.Env = append(cmd.Env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"),
		"SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_DIRS="+t.tmp)
	return timed(cmd)
}

// jvmHeap is half of the machine's memory, as faro's default budget is.
func jvmHeap() string { return fmt.Sprintf("%dm", memory.TotalMemory()/2>>20) }
