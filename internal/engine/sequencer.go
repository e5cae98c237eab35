package engine

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// A sequencer writes the output of pieces in the pieces' order, while tasks
// finish them in any order.
//
// A goroutine of its own does the writing, so that no task stands idle for the
// disk while there is room to hold its output. When there is none, tasks wait.
// The task at the head waits only for its own output, so nobody waits for ever.
type sequencer struct {
	files *fileSet
	file  io.WriteCloser // only the writer touches these
	part  int

	mu       sync.Mutex
	changed  sync.Cond
	head     position
	segments map[position]*segment
	writing  bool
	err      error
	room     int      // bytes that may still be held
	spare    [][]byte // batches that have been written
}

// A segment is the output of one piece that has not been written yet.
type segment struct {
	batches []batch
	ended   bool
	to      position
}

type batch struct {
	part int
	data []byte
}

func newSequencer(j *Job, files *fileSet) *sequencer {
	s := &sequencer{files: files, segments: map[position]*segment{}}
	s.changed.L = &s.mu
	j.outputs.open = append(j.outputs.open, s)
	return s
}

// sequenced is one task's outlet to a sequencer.
type sequenced struct {
	*sequencer
	task    *Task
	batcher *batcher
	stop    func() bool
}

func openSequenced(step *Step, s *sequencer) *batcher {
	o := &sequenced{sequencer: s, task: step.Task}
	o.batcher = newBatcher(step, 256<<10, o.send)
	o.stop = context.AfterFunc(step.ctx, func() { s.addRoom(0) })
	s.addRoom(min(step.Memory()/2, 64<<20))
	step.outlets = append(step.outlets, o)
	return o.batcher
}

// addRoom also wakes whoever waits.
func (s *sequencer) addRoom(room int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.room += room
	s.changed.Broadcast()
}

// segment returns that of the task's piece, which the caller is about to change.
// It needs mu, as does await.
func (o *sequenced) segment() *segment {
	t := o.task
	if o.segments[t.from] == nil {
		o.segments[t.from] = &segment{to: t.to}
	}
	if !o.writing && o.head == t.from {
		o.writing = true
		go o.writeAll(t.ctx)
	}
	return o.segments[t.from]
}

// await waits until ready, and unwinds the task if the stage or the writer has failed.
func (o *sequenced) await(ready func() bool) {
	t := o.task
	if !ready() {
		t.noteBusy(t.since)
		for !ready() && o.err == nil && t.ctx.Err() == nil {
			o.changed.Wait()
		}
		t.since = time.Now()
	}
	t.Must(cmp.Or(o.err, context.Cause(t.ctx)))
}

func (o *sequenced) send(p Place, data []byte) []byte {
	defer runtime.Gosched() // or the disk would stand idle until this thread's time is up
	o.mu.Lock()
	defer o.mu.Unlock()
	seg := o.segment()
	seg.batches = append(seg.batches, batch{p.Part, data})
	o.room -= cap(data)
	o.await(func() bool { return o.room >= 0 || len(seg.batches) == 0 })
	if n := len(o.spare); n > 0 {
		data, o.spare = o.spare[n-1], o.spare[:n-1]
		return data
	}
	return make([]byte, 0, len(data)+len(data)/16)
}

func (o *sequenced) BeginStretch(shuffle.Order) {}

func (o *sequenced) EndPiece() {
	o.batcher.flush()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.segment().ended = true
}

// EndStretch makes the stage last until its output is written.
func (o *sequenced) EndStretch(last bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.await(func() bool { return !last || !o.writing })
}

func (o *sequenced) Close() {
	o.stop()
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.writing {
		o.changed.Wait()
	}
}

// writeAll writes for as long as there is something at the head.
func (s *sequencer) writeAll(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for seg := s.segments[s.head]; seg != nil && s.err == nil && ctx.Err() == nil; seg = s.segments[s.head] {
		if len(seg.batches) == 0 {
			if !seg.ended {
				break
			}
			delete(s.segments, s.head)
			s.head = seg.to
			continue
		}
		b := seg.batches[0]
		seg.batches[0], seg.batches = batch{}, seg.batches[1:]
		s.mu.Unlock()
		err := protect(func() error { return s.write(b) }) // a format may call the record's own methods
		s.mu.Lock()
		s.err, s.room, s.spare = err, s.room+cap(b.data), append(s.spare, b.data)
		s.changed.Broadcast()
	}
	s.writing = false
	s.changed.Broadcast()
}

func (s *sequencer) write(b batch) (err error) {
	if s.file == nil || b.part != s.part {
		if err := s.close(); err != nil {
			return err
		}
		if s.file, err = s.files.create(Place{Part: b.part}); err != nil {
			return err
		}
		s.part = b.part
	}
	_, err = s.file.Write(b.data)
	return err
}

// close closes the open file, if any.
func (s *sequencer) close() error {
	file := s.file
	if s.file = nil; file == nil {
		return nil
	}
	return file.Close()
}
