// Package engine runs a job's graph of datasets.
//
// A [Flow] is a lazy dataset. It starts at a root, which reads files, kept data
// or shuffles; passes through steps, which are fused into one chain of calls;
// and ends in sinks, which are shuffles, kept data and outputs. A stage is one
// root with everything that it reaches. Stages run one after another, each on
// all threads, with one [Task] per thread. A [runner] may move them elsewhere.
package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/faro-mapreduce/faro/internal/compress"
	"github.com/faro-mapreduce/faro/internal/mem"
	"github.com/faro-mapreduce/faro/internal/store"
)

// A Job is one run of a program's graph. Its graph is built on one goroutine.
type Job struct {
	Config Config // with defaults filled in
	Tuning Tuning
	Limits Limits
	Codec  *compress.Codec // for outputs; nil for none
	// TaskExitTimeout, if set, is how long a failed stage waits for its other tasks.
	// Those that are left keep their memory and files, so the process must then exit.
	TaskExitTimeout time.Duration

	ctx     context.Context
	runner  runner
	spread  int // how many threads a source is cut for, if not Config.Threads
	plans   int // that have run
	pool    *mem.Pool
	ballast *mem.Ballast // from the first large stage on
	err     error        // the first mistake in the graph, or the failure of a stage
	pending []*node      // sinks that the program has asked for and that have not run
	routed  bool         // some step chooses where records go
	writes  bool         // some output has been asked for
	inputs  inputs
	outputs outputs
	rejects rejects

	mu                sync.Mutex
	open              map[*spool]bool
	spoolCount        int
	report            Report
	active            *stage
	hasAbandonedTasks bool
}

// NewJob checks cfg and returns a job, which must be run.
func NewJob(ctx context.Context, name string, cfg Config) (*Job, error) {
	codec, err := compress.ByName(cfg.Compress)
	if err = errors.Join(cfg.check(), err); err != nil {
		return nil, err
	}
	j := &Job{Config: cfg, Codec: codec, open: map[*spool]bool{}, inputs: inputs{patterns: map[string]bool{}}}
	j.ctx = context.WithValue(ctx, jobKey{}, j)
	j.Tuning, _ = ctx.Value(tuningKey{}).(Tuning)
	if err := j.place(); err != nil {
		return nil, err
	}
	j.reserve()
	j.report = Report{
		Name: name, Start: time.Now(), Counters: map[string]int64{},
		Threads: j.Config.Threads, Memory: j.Config.Memory,
	}
	return j, nil
}

// Run calls build, runs what it asked for, and publishes the outputs. Whatever
// happens, it leaves nothing else behind.
func (j *Job) Run(build func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = panicError(p)
		}
		if cause := context.Cause(j.ctx); cause != nil && errors.Is(err, j.ctx.Err()) && !errors.Is(err, cause) {
			err = cause // much code reports only that the context has ended, not why
		}
		err = errors.Join(err, j.outputs.abort())
		j.close(err)
	}()
	if err := j.build(build); err != nil {
		if errors.Is(err, errExplained) {
			return nil
		}
		return err
	}
	if err := j.rejects.write(j); err != nil {
		return err
	}
	return j.outputs.publish(j.ctx)
}

// build calls the builder, and runs what it has left pending.
func (j *Job) build(builder func() error) error {
	if j.Config.Output != "" && !j.Config.Explain {
		if _, err := j.outputs.folder(j, j.Config.Output); err != nil {
			return err
		}
	}
	j.rejects.begin(j)
	if err := builder(); j.err == nil && err != nil {
		return err
	}
	if out := j.Config.Output; out != "" && out != store.Stdio && !j.writes && j.err == nil {
		return errors.New("the job has no output: pass a dataset to WriteText, such as WriteText(counts, job.Output)")
	}
	return j.compute(true)
}

func (j *Job) close(err error) {
	j.runner.close(err == nil)
	j.mu.Lock()
	defer j.mu.Unlock()
	for s := range j.open {
		j.dropSpool(s)
	}
	j.pool.Give(j.Limits.reserved)
	j.ballast = nil
	j.err = errors.New("the job has ended")
	j.pending = nil // the cleanup of kept data holds j, and so would never run
	j.report.Duration = time.Since(j.report.Start)
	if err != nil {
		j.report.Error = err.Error()
	}
}

// Context returns the context that cancels the job.
func (j *Job) Context() context.Context { return j.ctx }

type jobKey struct{}

// JobOf returns the job that ctx came from. It is how faro's other packages get
// behind the root package's Job.
func JobOf(ctx context.Context) *Job { return ctx.Value(jobKey{}).(*Job) }

// Refuse notes a mistake in the graph, if err is one, and reports whether it is.
// The job then fails before it reads anything more.
func (j *Job) Refuse(label Label, err error) bool {
	if err != nil && j.err == nil {
		j.err = fmt.Errorf("%v: %w", label, err)
	}
	return err != nil
}
