//go:build interop && linux

// Package faults runs jobs as processes, and kills, starves and overfeeds them.
package faults

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/format/csv"
	"github.com/faro-mapreduce/faro/format/jsonl"
	"github.com/faro-mapreduce/faro/format/whole"
	"github.com/faro-mapreduce/faro/internal/disk"
	"github.com/faro-mapreduce/faro/internal/engine"
)

// The test binary is also each of these jobs, when jobVariable names one.
const jobVariable = "FARO_TEST_JOB"

var jobs = map[string]func(){
	"small": smallSort,
	"sort":  command(sortLines),
	"stuck": command(perLine(func(string, *faro.PairEmitter[string, *link]) { time.Sleep(time.Hour) })),
	"huge": command(perLine(func(line string, out *faro.PairEmitter[string, *link]) {
		out.Emit(strings.Repeat(line, 8<<20/len(line)), nil)
	})),
	"cycle": command(perLine(func(line string, out *faro.PairEmitter[string, *link]) {
		l := new(link)
		l.Next = l
		out.Emit(line, l)
	})),
	"parquet": command(writeParquetAndDie),
	"csv":     command(func(job *faro.Job) error { return sorting(job, csv.Read[row](job, job.Inputs)) }),
	"jsonl":   command(func(job *faro.Job) error { return sorting(job, jsonl.Read[row](job, job.Inputs)) }),
	"whole":   command(func(job *faro.Job) error { return sorting(job, whole.Text(job, job.Inputs, "")) }),
	"read file": command(func(job *faro.Job) error {
		_, err := job.ReadFile(job.Inputs[0])
		return err
	}),
	"collect": command(func(job *faro.Job) error {
		_, err := faro.Collect(faro.Lines(job, job.Inputs))
		return err
	}),
	"flood": command(perLine(func(line string, out *faro.PairEmitter[string, *link]) {
		for range 3_000_000 {
			out.Emit(line[:1], nil)
		}
	})),
	"counters": command(perLine(func(line string, out *faro.PairEmitter[string, *link]) {
		for i := 0; ; i++ {
			out.Count(fmt.Sprint(line, i), 1)
		}
	})),
	"counter name": command(perLine(func(line string, out *faro.PairEmitter[string, *link]) {
		out.Count(strings.Repeat(line, 1000), 1)
	})),
}

type link struct{ Next *link }

func command(build func(*faro.Job) error) func() { return func() { faro.Main("Test", build) } }

type row struct{ Text string }

func sortLines(job *faro.Job) error { return sorting(job, faro.Lines(job, job.Inputs)) }

func sorting[T any](job *faro.Job, records faro.Dataset[T]) error {
	faro.WriteText(faro.Sort(records), job.Output)
	return nil
}

// perLine returns a job that shuffles what f emits.
func perLine(f func(line string, out *faro.PairEmitter[string, *link])) func(*faro.Job) error {
	return func(job *faro.Job) error {
		pairs := faro.Map(faro.Lines(job, job.Inputs), func(line string, out *faro.PairEmitter[string, *link]) error {
			f(line, out)
			return nil
		})
		faro.WriteText(faro.Reduce(pairs, func(_ string, _ faro.Values[*link], out *faro.Emitter[int]) error {
			out.Emit(1)
			return nil
		}), job.Output)
		return nil
	}
}

// smallSort spills however little it reads, and can die at a chosen file operation.
func smallSort() {
	overwrite := flag.Bool("overwrite", false, "")
	twoSteps := flag.Bool("two-steps", false, "replace as on a file system that cannot exchange folders")
	dieAt := flag.Int64("die-at", 0, "the operation before which to die, from 1")
	copyPath := flag.String("copy", "", "the path of a second output")
	flag.Parse()

	var operations atomic.Int64
	ctx := disk.WithFaults(context.Background(), func(op, _ string) error {
		if operations.Add(1) == *dieAt {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			time.Sleep(time.Hour)
		}
		if op == "exchange" && *twoSteps {
			return errors.ErrUnsupported
		}
		return nil
	})
	ctx = engine.WithTuning(ctx, engine.Tuning{TaskMemory: 256 << 10, FanIn: 2})
	cfg := faro.Config{Inputs: flag.Args()[:1], Output: flag.Arg(1), TempDir: "tmp", Threads: 2, Parts: 3, Overwrite: *overwrite}
	if *dieAt > 0 {
		cfg.Threads = 1 // or the number of operations varies
	}
	report, err := faro.Run(ctx, cfg, func(job *faro.Job) error {
		lines := faro.Sort(faro.Lines(job, job.Inputs))
		faro.WriteText(lines, job.Output)
		if *copyPath != "" {
			faro.WriteText(lines, *copyPath)
		}
		return nil
	})
	if err == nil && report.Totals.Spills == 0 {
		err = errors.New("the job did not spill")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
