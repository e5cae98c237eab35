package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/faro-mapreduce/faro/internal/commit"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/human"
	"github.com/faro-mapreduce/faro/internal/report"
	"github.com/faro-mapreduce/faro/internal/spark"
)

// Run runs a job as the whole of the process's work, says how it went, and
// returns the code to give to [Exit]. After a signal it returns even if user
// code is still running.
func Run(name string, o Options, build func(*engine.Job) error) (exitCode int) {
	if spark.IsTask() {
		return runTask(build)
	}
	ctx, stop := cancelOnSignal()
	defer stop()
	if err := errors.Join(o.checkFiles(), o.check()); err != nil {
		complain(err)
		return ExitUsage
	}
	placed, stopRunner, err := o.startRunner(ctx, name)
	if err != nil {
		complain(err)
		return exitCodeOf(err)
	}
	defer stopRunner()
	job, err := engine.NewJob(placed, name, o.Config)
	if err != nil {
		complain(err)
		return ExitUsage
	}
	defer governHeap(job.Config.Memory)()
	job.TaskExitTimeout = taskExitTimeout

	stopProfile, stopProgress := o.startProfile(), o.showProgress(job)
	err = await(ctx, job, func() error { return job.Run(func() error { return build(job) }) })
	stopProgress()
	if errors.Is(err, commit.ErrExists) && len(o.Inputs) == 0 {
		err = fmt.Errorf("%w\n(the only path was taken for OUTPUT; if it is an input, add OUTPUT after it)", err)
	}

	run := report.Run{Report: job.Report(), Usage: usage(), Sample: o.Sample, Output: o.Output}
	if run.Cluster {
		run.Usage = report.Usage{} // this process only directs the work
	}
	switch exitCode = exitCodeOf(err); {
	case err != nil:
		run.Error = err.Error()
		if exitCode != exitClosedPipe {
			complain(err)
		}
	case o.Explain:
		fmt.Print(report.Plan(run.Report))
	case !o.Quiet:
		fmt.Fprint(Stderr, report.Summary(run))
	}
	// The exit code speaks of the output alone, and that is settled.
	if err := errors.Join(stopProfile(), o.writeReport(run)); err != nil {
		complain(err)
	}
	return exitCode
}

// taskExitTimeout leaves a failed job's other tasks time to finish a call and to clean up.
const taskExitTimeout = 3 * time.Second

// How long a cancelled job has to end by itself, and to end after its files have
// been taken from it.
const (
	grace     = 500 * time.Millisecond
	lastGrace = 50 * time.Millisecond
)

// await returns the result of run, or abandons a cancelled job that does not end.
func await(ctx context.Context, job *engine.Job, run func() error) error {
	done := make(chan error, 1)
	go func() {
		err := errors.New("user code ended its goroutine") // unless run returns
		defer func() { done <- err }()
		err = run()
	}()
	select {
	case err := <-done:
		return blameSignal(ctx, err)
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return blameSignal(ctx, err)
	case <-time.After(grace):
	}
	abandoned := job.Abandon()
	select {
	case err := <-done: // it may have been publishing, and have succeeded
		return blameSignal(ctx, err)
	case <-time.After(lastGrace):
		return errors.Join(context.Cause(ctx), abandoned)
	}
}

// blameSignal replaces a failure that only follows from a signal, such as that
// of a script which got the same Ctrl-C.
func blameSignal(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); err != nil && cause != nil && !errors.Is(err, cause) {
		return cause
	}
	return err
}

func complain(err error) {
	fmt.Fprintf(Stderr, "%s: %s\n", filepath.Base(os.Args[0]), human.Lines(err.Error()))
}
