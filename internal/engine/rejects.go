package engine

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/faro-mapreduce/faro/internal/shuffle"
	"github.com/faro-mapreduce/faro/internal/store"
)

// rejects are the input records that skip-bad has skipped. They are shuffled by their
// position in the input, so a record that several plans reject forms one group.
type rejects struct {
	shuffle     *spool // nil without skip-bad
	fileIndexes map[string]uint64
	stageCount  atomic.Int64 // rejected by the running stage
	count       int64        // distinct, in the stages that have ended
}

type rejection struct {
	Step          Label
	File          string
	Offset, Line  int64
	Cause, Record string
}

func (r *rejects) begin(j *Job) {
	if j.Config.SkipBad > 0 {
		r.shuffle, r.fileIndexes = j.newSpool(false, nil), map[string]uint64{}
		r.shuffle.bounds = func() [][]byte { return nil }
	}
}

// addFiles numbers the files that are new, in input order.
func (r *rejects) addFiles(files []store.File) {
	for _, f := range files {
		if _, known := r.fileIndexes[f.Path]; !known && r.shuffle != nil {
			r.fileIndexes[f.Path] = uint64(len(r.fileIndexes))
		}
	}
}

func (t *Task) reject(bad *RecordError) {
	r := &t.Job().rejects
	if r.stageCount.Add(1) > t.Job().Config.SkipBad {
		t.Abort(t.Job().addLimitNote(bad))
	}
	t.Totals.Rejected++
	var position []byte
	for _, field := range []uint64{r.fileIndexes[t.origin.file], uint64(t.origin.offset), uint64(t.origin.ordinal)} {
		position = binary.BigEndian.AppendUint64(position, field)
	}
	cause, _, _ := strings.Cut(bad.Err.Error(), "\n")
	t.rejected.Put(0, position, encode(rejection{bad.Step, bad.File, bad.Offset, bad.Line, cause, bad.Record}))
}

func (j *Job) addLimitNote(bad *RecordError) *RecordError {
	bad.Err = fmt.Errorf("%w\n  this is one bad record more than the %d that skip-bad allows", bad.Err, j.Config.SkipBad)
	return bad
}

// endStage counts the distinct records that all stages and processes have rejected,
// and fails if they are over the limit.
func (r *rejects) endStage(j *Job) error {
	if r.stageCount.Swap(0) == 0 {
		return nil
	}
	r.count = 0
	err := r.forEach(j, func(bad rejection) error {
		if r.count++; r.count <= j.Config.SkipBad {
			return nil
		}
		e := &RecordError{Step: bad.Step, File: bad.File, Offset: bad.Offset, Line: bad.Line, Record: bad.Record, Err: errors.New(bad.Cause)}
		j.resolveLine(e)
		return j.addLimitNote(e)
	})
	j.mu.Lock()
	defer j.mu.Unlock()
	j.report.Totals.Rejected = r.count
	return err
}

// forEach passes f the first rejection of each record, in input order, until f fails.
func (r *rejects) forEach(j *Job, f func(rejection) error) error {
	if err := cmp.Or(j.runner.load(r.shuffle), j.seal(r.shuffle)); err != nil {
		return err
	}
	groups := r.shuffle.NewGroups()
	for groups.Seek(shuffle.Range{}); groups.Next(); {
		if err := f(decode[rejection](groups.First.Data)); err != nil {
			return err
		}
	}
	return groups.Err()
}

// write lists the rejected records in the job's first output.
func (r *rejects) write(j *Job) error {
	if r.count == 0 || len(j.outputs.roots) == 0 {
		return nil
	}
	file, err := j.outputs.roots[0].createAside("_rejected")
	if err != nil {
		return err
	}
	w := rejectWriter{job: j, out: bufio.NewWriter(file)}
	err = r.forEach(j, w.add)
	w.flush()
	return cmp.Or(err, w.err, w.out.Flush(), file.Close())
}

// A rejectWriter finds line numbers for many records in one pass over their file.
type rejectWriter struct {
	job     *Job
	out     *bufio.Writer
	waiting []rejection
	size    int
	err     error
}

func (w *rejectWriter) add(r rejection) error {
	if n := len(w.waiting); n > 0 && (r.File != w.waiting[0].File || r.Offset < w.waiting[n-1].Offset || w.size > w.job.Limits.Task/2) {
		w.flush()
	}
	w.waiting, w.size = append(w.waiting, r), w.size+len(r.Record)+256
	return w.err
}

var oneField = strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`)
var oneLine = strings.NewReplacer("\n", `\n`, "\r", `\r`)

func (w *rejectWriter) flush() {
	var offsets, lines []int64
	for _, r := range w.waiting {
		offsets, lines = append(offsets, r.Offset), append(lines, r.Line)
	}
	if slices.Contains(lines, 0) && w.err == nil {
		if locate := w.job.inputs.locators[w.waiting[0].File]; locate != nil {
			lines, w.err = locate(offsets)
		}
	}
	for i, line := range lines {
		r := w.waiting[i]
		// Flush reports a failed write.
		_, _ = fmt.Fprintf(w.out, "%s\t%d\t%s\t%s\n", oneField.Replace(r.File), line, oneField.Replace(r.Cause), oneLine.Replace(r.Record))
	}
	w.waiting, w.size = w.waiting[:0], 0
}
