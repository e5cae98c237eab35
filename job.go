package faro

import (
	"context"
	"slices"

	"github.com/faro-mapreduce/faro/internal/cli"
	"github.com/faro-mapreduce/faro/internal/engine"
)

// A Job is one run of a program. It belongs to the builder that it was given to,
// which must make its datasets on one goroutine.
//
// On a cluster the builder runs again in every task. It must then make the same
// datasets, so it should learn about data only through [Collect], [Job.Counter]
// and [Job.ReadFile], whose results are replayed.
type Job struct {
	// Inputs and Output are the paths on the command line, or in the [Config].
	Inputs []string
	Output string

	engine *engine.Job
}

// Main runs a job as the command
//
//	PROGRAM [flags] INPUT... OUTPUT
//
// and exits. It owns the process: it handles signals, shows progress, holds the
// heap to the memory budget, and parses [flag.CommandLine], where a job may have
// defined flags of its own.
func Main(name string, build func(job *Job) error) {
	cli.Main(name, func(j *engine.Job) error { return build(newJob(j)) })
}

// Run runs a job inside the calling program, and changes nothing global. Any
// number may run at once. The report is filled in as far as a failed job got.
func Run(ctx context.Context, cfg Config, build func(job *Job) error) (Report, error) {
	j, err := engine.NewJob(ctx, "", cfg.engine())
	if err != nil {
		return Report{}, err
	}
	err = j.Run(func() error { return build(newJob(j)) })
	return newReport(j.Report()), err
}

func newJob(j *engine.Job) *Job {
	return &Job{Inputs: slices.Clone(j.Config.Inputs), Output: j.Config.Output, engine: j}
}

// Context returns a context that ends when the job is cancelled.
func (j *Job) Context() context.Context { return j.engine.Context() }

// Counter returns what [Task.Count] has added to a counter in the work done so
// far, which [Keep] and [Collect] bring about.
func (j *Job) Counter(name string) int64 { return j.engine.Counter(name) }

// ReadFile returns a small file from any store, decompressed as its suffix says.
// Map and reduce functions may share what the builder makes of it, read-only.
// It is safe for concurrent use.
func (j *Job) ReadFile(path string) ([]byte, error) { return j.engine.ReadFile(path) }
