package faro_test

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro"
)

// A funcSink is a sink of strings that does what a test tells it to.
type funcSink struct {
	write         func(ctx context.Context, records iter.Seq[string]) error
	commit, abort func()
}

func (s funcSink) WritePart(ctx context.Context, _ int, records iter.Seq[string]) error {
	return s.write(ctx, records)
}

func (s funcSink) Commit(context.Context) error { return call(s.commit) }
func (s funcSink) Abort() error                 { return call(s.abort) }

func call(f func()) error {
	if f != nil {
		f()
	}
	return nil
}

const sunk = 2000

// sinking returns a job that gives sink more records than are read at a time.
func sinking(sink funcSink) func(*faro.Job) error {
	return func(job *faro.Job) error {
		faro.WriteTo(faro.FromSlice(job, slices.Repeat([]string{strings.Repeat("x", 1000)}, sunk)), sink)
		return nil
	}
}

// An upload takes its body from a pipe, which another goroutine fills.
func TestASinkMayReadOnAnotherGoroutine(t *testing.T) {
	s := newSandbox(t)
	ctx, cancel := context.WithCancelCause(s.ctx)
	s.ctx = ctx
	_ = s.fails(sinking(funcSink{write: func(ctx context.Context, records iter.Seq[string]) error {
		read := make(chan int)
		cancel(errors.New("enough"))
		go func() {
			<-ctx.Done()
			read <- len(slices.Collect(records))
		}()
		if n := <-read; n == sunk {
			t.Error("the records went on after the job was cancelled")
		}
		return nil
	}}), "enough")
}

func TestAFailedSinksRecordsEnd(t *testing.T) {
	s := newSandbox(t)
	var kept iter.Seq[string]
	_ = s.fails(sinking(funcSink{write: func(_ context.Context, records iter.Seq[string]) error {
		kept = records
		return errors.New("the upload was refused")
	}}), "refused")
	s.equal(len(slices.Collect(kept)), 0)
}

func TestASinksRecordsExpire(t *testing.T) {
	var kept iter.Seq[string]
	_ = newSandbox(t).fails(sinking(funcSink{
		write:  func(_ context.Context, records iter.Seq[string]) error { kept = records; return nil },
		commit: func() { _ = slices.Collect(kept) },
	}), "after WritePart")
}

func TestAPanicInAbortLeavesNothingBehind(t *testing.T) {
	_ = newSandbox(t).fails(sinking(funcSink{
		write: func(context.Context, iter.Seq[string]) error { return errors.New("no connection") },
		abort: func() { panic("nil connection") },
	}), "no connection", "panic: nil connection")
}
