package cli

import (
	"context"
	"errors"
	"flag"
	"os"
	"runtime"
	"strings"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/spark"
)

// Runner says where a job's stages run.
type Runner struct {
	OnSpark bool
	Spark   spark.Options
	Resume  string // a folder for finished stages

	flags *flag.FlagSet // the whole command line's
}

func (r *Runner) register(own, all *flag.FlagSet) {
	r.flags = all
	own.Func("runner", "`NAME` of where tasks run: local or spark (default local)", func(name string) error {
		if r.OnSpark = name == "spark"; !r.OnSpark && name != "local" {
			return errors.New("give local or spark")
		}
		return nil
	})
	own.StringVar(&r.Spark.Master, "master", "", "Spark's master `URL`, such as spark://host:7077 or yarn")
	own.Func("spark-conf", "set Spark's `NAME=VALUE`; may be repeated", func(property string) error {
		if !strings.HasPrefix(property, "spark.") || !strings.Contains(property, "=") {
			return errors.New("give a property such as spark.executor.cores=4")
		}
		r.Spark.Conf = append(r.Spark.Conf, property)
		return nil
	})
	own.StringVar(&r.Spark.Binary, "spark-binary", "", "ship `FILE`, a build of this program for the executors")
	own.StringVar(&r.Spark.Log, "spark-log", "", "write Spark's own log to `FILE`")
	own.StringVar(&r.Resume, "resume", "", "keep finished stages in `DIR`, and pick up there after a crash")
}

func (r *Runner) check() error {
	s := r.Spark
	switch {
	case r.OnSpark && r.Resume != "":
		return errors.New("-resume is for the local runner; Spark itself makes again what a machine loses")
	case !r.OnSpark && (s.Master != "" || s.Conf != nil || s.Binary != "" || s.Log != ""):
		return errors.New("-master and the -spark flags need -runner spark")
	}
	return nil
}

// startRunner returns the context under which the job gets its runner, and fits
// o's memory and threads to that. Call stop when the job has ended.
func (o *Options) startRunner(ctx context.Context, name string) (_ context.Context, stop func(), _ error) {
	switch {
	case o.Explain:
	case o.OnSpark:
		app, err := spark.Start(ctx, name, o.Spark, &o.Config, Stderr)
		return engine.WithCluster(ctx, app), func() { app.Close(ctx) }, err
	case o.Resume != "":
		program, err := o.computeFingerprint(os.Args[1:])
		return engine.WithResume(ctx, o.Resume, program), func() {}, err
	}
	return ctx, func() {}, nil
}

// runTask is the whole work of a process that a Spark executor has started.
func runTask(build func(*engine.Job) error) (exitCode int) {
	err := spark.RunTask(func(job *engine.Job) error {
		runtime.GOMAXPROCS(job.Config.Threads + 1) // the machine's other cores have other tasks
		governHeap(job.Config.Memory)              // until the process ends
		job.TaskExitTimeout = taskExitTimeout
		return build(job)
	})
	if err != nil {
		complain(err)
		return ExitFailed
	}
	return 0
}
