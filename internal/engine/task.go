package engine

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// A Task is one thread's share of a stage. It is for one goroutine.
//
// A failure unwinds the task's chain of calls with a panic that only the engine
// recovers, so that emitting a record need not return an error.
type Task struct {
	Place  Place // of the record being emitted
	Totals Totals
	// Key, if set, describes the key being worked on, which then takes the blame for errors.
	Key func() string

	origin      origin
	stage       *stage
	ctx         context.Context
	worker      int
	from, to    position // of the current piece
	inStretch   bool
	outlets     []Outlet
	expiries    []func()
	cleanups    []func() error
	dispatchers []*Dispatcher
	readRange   func(shuffle.Range) error // in a gather's stage
	counters    counters
	busy        []Span
	since       time.Time // when the current piece last stopped waiting
	hotKeys     []HotKey
	err         error

	skipping, guarding   bool // bad records are skipped; and one that may be is under way
	held                 []*holder
	heldBytes, heldLimit int
	rejected             *ShuffleWriter
}

// A Place is the output file of a record.
type Place struct {
	Folder string
	Part   int
}

// An Outlet is where one task's records leave the stage. Records reach it in
// stretches, which are unbroken parts of the input, made of pieces.
type Outlet interface {
	BeginStretch(at shuffle.Order)
	EndPiece()
	EndStretch(last bool) // last is set for the task's final one
	Close()               // also after a failure; it cannot fail
}

func newTask(s *stage, worker int) *Task {
	return &Task{stage: s, ctx: s.ctx, worker: worker, skipping: s.root.canSkip()}
}

// Job returns the job that t works for.
func (t *Task) Job() *Job { return t.stage.job }

// Context returns a context that ends with the stage, or when any task fails.
func (t *Task) Context() context.Context { return t.ctx }

// Memory returns the bytes that each outlet and shuffle reader of t may use.
func (t *Task) Memory() int { return t.stage.memory }

// SetFile names the file that the next records come from.
func (t *Task) SetFile(path string) {
	t.origin = origin{file: path, offset: math.MinInt64, files: t.origin.files + 1}
}

// SetLine gives the next record's line number; the following ones count up from
// it. Zero means that it is not known.
func (t *Task) SetLine(line int64) { t.origin.line, t.origin.count = line, t.Totals.MapInput }

// Record counts an input record and notes it for errors: its offset in the file,
// and its text if it has one.
func (t *Task) Record(offset int64, text string) {
	if t.origin.ordinal++; offset != t.origin.offset {
		t.origin.ordinal = 0
	}
	t.note(offset, text)
	t.Check()
}

// note is the part of Record that inlines. It suits records whose offsets all differ.
func (t *Task) note(offset int64, text string) {
	t.origin.offset, t.origin.text = offset, text
	t.Totals.MapInput++
}

// Origin returns the file and offset of the current input record.
func (t *Task) Origin() (file string, offset int64) { return t.origin.file, t.origin.offset }

// Check unwinds the task if its stage has been cancelled.
func (t *Task) Check() {
	if t.stage.stop.Load() {
		t.cancelled()
	}
}

//go:noinline
func (t *Task) cancelled() { t.Abort(context.Cause(t.ctx)) }

// Cleanup runs f when the task ends, however it ends; the latest runs first.
func (t *Task) Cleanup(f func() error) { t.cleanups = append(t.cleanups, f) }

// Expire runs f when the task can take no more records, before its cleanups.
func (t *Task) Expire(f func()) { t.expiries = append(t.expiries, f) }

func (t *Task) beginStretch(at position) {
	t.inStretch = true
	for _, o := range t.outlets {
		o.BeginStretch(shuffle.Order{0, int64(t.stage.share)<<32 + int64(at.split), int64(at.piece)})
	}
}

func (t *Task) endPiece() {
	t.origin = origin{}
	for _, o := range t.outlets {
		o.EndPiece()
	}
}

func (t *Task) endStretch(last bool) {
	if !t.inStretch {
		return
	}
	defer t.noteBusy(time.Now())
	t.inStretch = false
	for _, o := range t.outlets {
		o.EndStretch(last)
	}
}

func (t *Task) close() error {
	var errs []error
	t.origin, t.Key = origin{}, nil
	for _, expire := range t.expiries {
		expire()
	}
	for len(t.cleanups) > 0 { // one may add another
		cleanup := t.cleanups[len(t.cleanups)-1]
		t.cleanups, t.err = t.cleanups[:len(t.cleanups)-1], nil
		errs = append(errs, t.catch(cleanup))
	}
	for _, o := range t.outlets {
		o.Close()
	}
	return errors.Join(append(errs, t.stage.job.addTask(t))...)
}

// A Step is a task as one node of the graph sees it.
type Step struct {
	*Task
	Label Label
	// Muted drops the step's counts, because they have been or will be made elsewhere.
	Muted bool
	// ReadersInterceptPanics says that the step need not call InterceptPanic around what it emits.
	ReadersInterceptPanics bool

	dispatcher *Dispatcher
}

func (t *Task) step(n *node) *Step { return &Step{Task: t, Label: n.label, Muted: n.ran} }

// Probe runs f outside any stage, on a task whose counts are dropped, and
// returns its failure or panic as an error.
func (j *Job) Probe(label Label, f func(s *Step)) error {
	t := &Task{stage: &stage{job: j}, ctx: j.ctx}
	err := t.catch(func() error {
		f(&Step{Task: t, Label: label, Muted: true})
		return t.err
	})
	return errors.Join(err, t.close())
}
