package engine

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"github.com/faro-mapreduce/faro/internal/raw"
)

// A kept dataset is stored in batches. Each record is a byte of flags, the fields
// that those announce, and its encoded value. The fields say what has changed since
// the record before, and a batch starts with all of them.
const (
	hasPartition = 1 << iota // output directory and part
	hasFile                  // path; the offset restarts from zero
	hasPosition              // change of offset, and ordinal: another input record
	hasText                  // line and text, which skip-bad needs to reject the input record
)

const keptBatchSize = 16 << 10

// A keptWriter builds one task's batches. Under skip-bad a batch has all the records
// that came from one input record, so that a later plan can reject them together.
type keptWriter struct {
	task     *Task
	send     func(batch []byte)
	size     int
	buf      []byte
	previous origin
	place    Place
}

func newKeptWriter(t *Task, send func(batch []byte)) *keptWriter {
	return &keptWriter{task: t, send: send, size: cmp.Or(t.Job().Tuning.BlockSize, keptBatchSize)}
}

// beginRecord appends what precedes a record's value.
func (w *keptWriter) beginRecord() {
	t, o := w.task, &w.task.origin
	isSame, isSkippable := o.isSameRecord(&w.previous), t.canSkipRecord()
	if len(w.buf) >= w.size && (!isSame || !isSkippable) {
		w.flush()
	}
	buf, start, isFirst := w.buf, len(w.buf), len(w.buf) == 0
	buf = append(buf, 0)
	if isFirst || t.Place != w.place {
		buf[start] |= hasPartition
		buf, w.place = appendPlace(buf, t.Place), t.Place
	}
	if isFirst || o.files != w.previous.files {
		buf[start] |= hasFile
		buf, w.previous = appendText(buf, o.file), origin{files: o.files}
	}
	if isFirst || !isSame {
		buf[start] |= hasPosition
		buf = binary.AppendUvarint(binary.AppendVarint(buf, o.offset-w.previous.offset), uint64(o.ordinal))
		w.previous.offset, w.previous.ordinal = o.offset, o.ordinal
		if isSkippable {
			buf[start] |= hasText
			buf = appendText(binary.AppendUvarint(buf, uint64(t.getLine())), o.text)
		}
	}
	w.buf = buf
}

func (w *keptWriter) flush() {
	w.task.Check()
	if len(w.buf) > 0 {
		w.send(w.buf)
		w.buf = w.buf[:0]
	}
}

func appendText(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

// A keptReader reads batches, and sets its task's origin and output partition for each record.
type keptReader struct {
	task  *Task
	data  []byte
	place Place
	// If isGrouped is set, next stops at the end of each input record, until isInGroup is cleared.
	isGrouped, isInGroup bool
}

func newKeptReader(t *Task, batches []byte) *keptReader {
	return &keptReader{task: t, data: bytes.Clone(batches), isGrouped: t.skipping}
}

// next reports whether there is another record, and leaves its value at the start of data.
func (r *keptReader) next() bool {
	if len(r.data) == 0 {
		return false
	}
	flags := r.data[0]
	if r.isGrouped {
		if r.isInGroup && (flags&hasPosition != 0 || !r.task.canSkipRecord()) {
			return false
		}
		r.isInGroup, r.task.Place = true, r.place
	}
	if r.data = r.data[1:]; flags != 0 {
		r.readFields(flags)
	}
	return true
}

func (r *keptReader) readFields(flags byte) {
	t, o := r.task, &r.task.origin
	if flags&hasPartition != 0 {
		r.place, r.data = cutPlace(r.data)
		t.Place = r.place
	}
	if flags&hasFile != 0 {
		*o = origin{file: r.readText(), files: o.files + 1}
	}
	if flags&hasPosition != 0 {
		change, n := binary.Varint(r.data)
		r.data = r.data[n:]
		o.offset, o.ordinal, o.isPartial = o.offset+change, r.readNumber(), flags&hasText == 0
	}
	if flags&hasText != 0 {
		o.line, o.count = r.readNumber(), t.Totals.MapInput-1
		o.text = r.readText()
	}
}

func (r *keptReader) readNumber() int64 {
	number, n := binary.Uvarint(r.data)
	r.data = r.data[n:]
	return int64(number)
}

func (r *keptReader) readText() (text string) {
	size := r.readNumber()
	text, r.data = raw.String(r.data[:size]), r.data[size:]
	return text
}
