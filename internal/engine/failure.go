package engine

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A RecordError is a failure on one record or key, as opposed to one of the
// machine: it would happen again on a retry, and skip-bad may excuse it.
type RecordError struct {
	Step   Label
	File   string
	Offset int64 // negative for a whole file
	Line   int64 // zero if unknown
	Record string
	Key    string
	Err    error
}

func (e *RecordError) Error() string {
	var b strings.Builder
	switch {
	case e.Line > 0:
		fmt.Fprintf(&b, "%s:%d: ", e.File, e.Line)
	case e.Offset < 0:
		fmt.Fprintf(&b, "%s: ", e.File)
	case e.File != "":
		fmt.Fprintf(&b, "%s, offset %d: ", e.File, e.Offset)
	case e.Key != "":
		fmt.Fprintf(&b, "key %s: ", e.Key)
	}
	cause, more, _ := strings.Cut(e.Err.Error(), "\n")
	b.WriteString(cause)
	if e.Record != "" {
		b.WriteString("\n  record: " + Quote(e.Record))
	}
	if e.Step.Op != "" {
		b.WriteString("\n  in " + e.Step.String())
	}
	if more != "" {
		b.WriteString("\n" + more)
	}
	return b.String()
}

func (e *RecordError) Unwrap() error { return e.Err }

// Quote shows a record or key in a message, cut to a readable length.
func Quote(v any) string {
	const most = 200
	if b, ok := v.([]byte); ok {
		v = string(b)
	}
	s, isText := v.(string)
	if !isText {
		s = fmt.Sprintf("%+v", v)
	}
	shown := s[:min(len(s), most)]
	if isText {
		shown = strconv.Quote(shown)
	}
	if len(s) > most {
		shown += fmt.Sprintf("… (%d bytes)", len(s))
	}
	return shown
}

// unwind is the panic that ends a task. The cause is in Task.err.
type unwind struct{}

func (unwind) Error() string { return "faro is ending the task after a failure" }

// Abort ends the task with err, which no record is to blame for.
func (t *Task) Abort(err error) {
	if t.err == nil {
		t.err = err
	}
	panic(unwind{})
}

// Must aborts the task if err is not nil.
func (t *Task) Must(err error) {
	if err != nil {
		t.Abort(err)
	}
}

// Fail ends the task with err, blaming the current record or key.
func (s *Step) Fail(err error) { s.Abort(s.blame(s.Label, err)) }

// FailOn is Fail, but shows record if nothing else says which one it was.
func (s *Step) FailOn(record any, err error) {
	e := s.blame(s.Label, err)
	if e.File == "" && e.Key == "" && e.Record == "" {
		e.Record = fmt.Sprintf("%+v", record)
	}
	s.Abort(e)
}

// abortAtRecord ends the task with err at the current record, which is valid, so
// skip-bad does not skip it.
func (t *Task) abortAtRecord(step Label, err error) {
	e := t.blame(step, err)
	t.Job().resolveLine(e)
	t.Abort(errors.New(e.Error()))
}

func (t *Task) blame(step Label, err error) *RecordError {
	if t.Key != nil {
		return &RecordError{Step: step, Key: t.Key(), Err: err}
	}
	if t.origin.isPartial {
		return &RecordError{Step: step, Err: err}
	}
	return &RecordError{Step: step, File: t.origin.file, Offset: t.origin.offset, Line: t.getLine(), Record: t.origin.text, Err: err}
}

// catch runs f, and returns its failure or panic, with a line number if it has one.
func (t *Task) catch(f func() error) error {
	t.try(func() { t.Must(f()) })
	if e, ok := errors.AsType[*RecordError](t.err); ok {
		t.Job().resolveLine(e)
	}
	return t.err
}

// resolveLine sets e.Line from its offset, if the line is unknown and the file has lines.
func (j *Job) resolveLine(e *RecordError) {
	if locate := j.inputs.locators[e.File]; locate != nil && e.Line == 0 {
		if lines, err := locate([]int64{e.Offset}); err == nil {
			e.Line = lines[0]
		}
	}
}
