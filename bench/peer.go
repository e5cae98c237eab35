package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"time"
)

// A peer is a tool to time.
type peer struct {
	name  string
	takes func(workload) bool
	// prepare builds or installs the tool and returns its version.
	prepare func(context.Context, *bench, []workload) (string, error)
	// run leaves the answer in part files in the trial's output folder.
	run func(context.Context, trial) (sample, error)
	// once marks a tool that is too slow to repeat.
	once bool
}

func (p peer) String() string { return p.name }

var faro = peer{name: "faro", takes: func(workload) bool { return true }, prepare: buildFaro, run: runFaro}

var peers = []peer{
	{name: "duckdb", takes: examples, prepare: fromPyPI("duckdb"), run: runSelfTimed("duckdb_jobs.py")},
	{name: "polars", takes: examples, prepare: fromPyPI("polars"), run: runSelfTimed("polars_jobs.py")},
	{name: "gnusort", takes: sorts, prepare: sortVersion, run: runSort},
	{name: "plain", takes: textExamples, prepare: buildPlain, run: runPlain},
	{name: "spark", takes: examples, prepare: fromPyPI("pyspark"), run: runSpark, once: true},
	{name: "hadoop", takes: textJobs, prepare: buildHadoop, run: runHadoop, once: true},
	{name: "scripts", takes: scripted, prepare: scriptVersions, run: runScripts, once: true},
}

func examples(w workload) bool     { return !w.streams() }
func textJobs(w workload) bool     { return w.job != "sales" }
func textExamples(w workload) bool { return examples(w) && textJobs(w) }
func sorts(w workload) bool        { return w.job == "sort" || w.mapper == "cat" }
func scripted(w workload) bool     { return w.streams() && !sorts(w) }

// source is the path of something in the folder peers.
func (b *bench) source(name string) string { return filepath.Join(b.root, "bench", "peers", name) }

// binary is the path that build gives the program in a folder.
func (b *bench) binary(folder string) string {
	return filepath.Join(b.scratch, "bin", filepath.Base(folder))
}

func (b *bench) build(ctx context.Context, folder string) error {
	_, err := output(command(ctx, "go", "build", "-C", folder, "-o", b.binary(folder)))
	return err
}

// files returns the inputs and then the output, as most tools take them.
func (t trial) files(before ...string) []string { return append(append(before, t.in...), t.out) }

// streamFlags are the options that faro stream and Hadoop Streaming share.
func (t trial) streamFlags() []string {
	return []string{"-input", t.in[0], "-output", t.out, "-mapper", t.mapper, "-reducer", t.reducer}
}

func buildFaro(ctx context.Context, b *bench, loads []workload) (string, error) {
	for _, w := range loads {
		if err := b.build(ctx, filepath.Join(b.root, w.program())); err != nil {
			return "", err
		}
	}
	commit, err := output(command(ctx, "git", "describe", "--always", "--dirty"))
	return commit + ", " + runtime.Version(), err
}

func runFaro(ctx context.Context, t trial) (sample, error) {
	flags := []string{"-quiet", "-threads", strconv.Itoa(t.threads), "-tmp", t.tmp}
	if t.cluster != nil {
		flags = append(t.faroOnCluster(), "-quiet")
	}
	if t.memory > 0 {
		flags = append(flags, "-memory", fmt.Sprintf("%dB", t.memory))
	}
	args := t.files(flags...)
	if t.streams() {
		args = append(append([]string{"stream"}, flags...), t.streamFlags()...)
	}
	cmd := command(ctx, t.binary(t.program()), args...)
	cmd.Dir = t.source("scripts")
	if t.cluster != nil {
		cmd.Env = append(cmd.Env, t.cluster.Env...)
	}
	return timed(cmd)
}

func buildPlain(ctx context.Context, b *bench, _ []workload) (string, error) {
	return runtime.Version(), b.build(ctx, b.source("plain"))
}

func runPlain(ctx context.Context, t trial) (sample, error) {
	cmd := command(ctx, t.binary("plain"), t.files(t.job)...)
	cmd.Env = append(cmd.Env, "GOMAXPROCS=1")
	return timed(cmd)
}

func sortVersion(ctx context.Context, _ *bench, _ []workload) (string, error) {
	return firstLine(command(ctx, "sort", "--version"))
}

func runSort(ctx context.Context, t trial) (sample, error) {
	if err := os.Mkdir(t.out, 0o777); err != nil {
		return sample{}, err
	}
	return timed(t.sort(ctx, t.in[0], filepath.Join(t.out, "part-00000")))
}

func (t trial) sort(ctx context.Context, from, to string) *exec.Cmd {
	buffer := "50%"
	if t.memory > 0 {
		buffer = fmt.Sprintf("%db", t.memory)
	}
	return command(ctx, "sort", "--parallel", strconv.Itoa(t.threads), "-S", buffer, "-T", t.tmp, "-o", to, from)
}

func scriptVersions(ctx context.Context, _ *bench, _ []workload) (string, error) {
	awk, awkErr := firstLine(command(ctx, "awk", "-W", "version"))
	python, err := firstLine(command(ctx, "python3", "--version"))
	return awk + ", " + python, errors.Join(awkErr, err)
}

// runScripts runs a streaming job's scripts from file to file, with a sort in
// between that is not counted. Its time is the least that a job with one reducer
// could take: the mapper's CPU time shared among the threads, then the reducer's.
func runScripts(ctx context.Context, t trial) (sample, error) {
	mapped := filepath.Join(t.tmp, "mapped")
	mapper, err := t.filter(ctx, t.mapper, t.in[0], mapped)
	if err != nil {
		return sample{}, err
	}
	if _, err := timed(t.sort(ctx, mapped, mapped)); err != nil {
		return sample{}, err
	}
	if err := os.Mkdir(t.out, 0o777); err != nil {
		return sample{}, err
	}
	reducer, err := t.filter(ctx, t.reducer, mapped, filepath.Join(t.out, "part-00000"))
	return sample{wall: mapper.cpu/time.Duration(t.threads) + reducer.cpu, cpu: mapper.cpu + reducer.cpu}, err
}

func (t trial) filter(ctx context.Context, script, from, to string) (sample, error) {
	cmd := command(ctx, "sh", "-c", "exec "+script+` <"$1" >"$2"`, "sh", from, to)
	cmd.Dir = t.source("scripts")
	return timed(cmd)
}
