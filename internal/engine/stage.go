package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/faro-mapreduce/faro/internal/mem"
)

// A stage is one run of a root and what it reaches.
type stage struct {
	job     *Job
	root    *node
	share   int  // which of the stage's shares this process runs
	resumed bool // it ran before a crash
	ctx     context.Context
	cancel  context.CancelCauseFunc
	stop    atomic.Bool // ctx is done; cheap enough to check for every record
	memory  int         // for each of a task's outlets and shuffle readers
	report  *StageReport

	done, records atomic.Int64
}

// largeStage is the size from which a stage makes enough garbage to need a ballast.
const largeStage = 8 << 20

// A position is the place of a piece in its root's order.
type position struct{ split, piece int }

// runStage runs root's stage wherever the job's runner likes. There, list is
// asked for the splits of a share.
func runStage(root *node, list func(share) ([]split, error)) error {
	return root.job.runner.runStage(root, func(sh share) error {
		splits, err := list(sh)
		if err != nil {
			return err
		}
		if sh.Survey {
			splits = surveyed(splits, root.job.PieceSize())
		}
		return runSplits(root, sh.Task, splits)
	})
}

func runSplits(root *node, share int, splits []split) error {
	j := root.job
	s := &stage{job: j, root: root, share: share}
	s.ctx, s.cancel = context.WithCancelCause(j.ctx)
	defer s.cancel(nil)
	defer context.AfterFunc(s.ctx, func() { s.stop.Store(true) })()

	users := len(root.inputs)
	root.walk(func(n *node) {
		if n.role == sinkRole {
			users++
		}
	})
	s.memory = j.Limits.Task / max(users, 1)

	workers := j.Config.Threads
	if root.serial {
		workers = 1
	} else if !slices.ContainsFunc(splits, func(s split) bool { return s.open != nil }) {
		workers = max(min(workers, len(splits)), 1)
	}
	r := stageRun{
		stage: s, splits: splits, streams: make([]*sharedStream, len(splits)),
		schedule: newSchedule(splits, workers, root.serial || root.reaches(func(n *node) bool { return n.direct })),
	}
	var size int64
	for i, split := range splits {
		size += split.size
		if split.open != nil {
			r.streams[i] = &sharedStream{split: split, index: i}
		}
	}

	if size >= largeStage && j.ballast == nil {
		j.ballast = mem.SharedBallast(j.Config.Memory)
	}

	j.beginStage(s, size)
	defer j.endStage(s)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		var group sync.WaitGroup
		for w := range workers {
			group.Go(func() { r.work(w) })
		}
		group.Wait()
		for _, stream := range r.streams {
			stream.close()
		}
	}()
	return s.waitUntilEnded(ended)
}

// waitUntilEnded returns the stage's error once ended is closed, or once the
// job's TaskExitTimeout has passed since a failure.
func (s *stage) waitUntilEnded(ended <-chan struct{}) error {
	j := s.job
	var timeout <-chan time.Time
	select {
	case <-ended:
	case <-s.ctx.Done():
		if j.TaskExitTimeout > 0 {
			timeout = time.After(j.TaskExitTimeout)
		}
	}
	select {
	case <-ended:
		return context.Cause(s.ctx)
	case <-timeout:
		j.mu.Lock()
		defer j.mu.Unlock()
		j.hasAbandonedTasks = true
		return fmt.Errorf("%w\n  another task was still running %v later, and was abandoned without its cleanups", context.Cause(s.ctx), j.TaskExitTimeout)
	}
}

type stageRun struct {
	*stage
	splits   []split
	streams  []*sharedStream
	schedule *schedule
}

// work runs one task, until the schedule has nothing more for it.
func (r *stageRun) work(worker int) {
	t := newTask(r.stage, worker)
	err := errors.New("user code ended its goroutine") // unless catch returns
	defer func() {
		if err != nil {
			r.cancel(err)
		}
		if err := t.close(); err != nil {
			r.cancel(err)
		}
	}()
	err = t.catch(func() error {
		emit := r.root.open(t, 0)
		if t.skipping {
			t.beginSkipping()
			if r.root.readsFiles { // kept data has several records for one of the input, and guards them together
				emit = r.root.records.guarded(t, emit)
			}
		}
		for {
			i, ok := r.schedule.next(worker)
			if !ok {
				t.endStretch(true)
				return nil
			}
			stream := r.streams[i]
			if stream == nil {
				r.read(t, piece{r.splits[i].read, position{i, 0}, position{i + 1, 0}, r.splits[i].size}, emit)
				continue
			}
			for p, ok := stream.next(t); ok; p, ok = stream.next(t) {
				r.read(t, p, emit)
			}
			r.schedule.drained(i)
		}
	})
}

type piece struct {
	read     reader
	from, to position
	size     int64
}

func (r *stageRun) read(t *Task, p piece, emit emitter) {
	t.Check()
	if !t.inStretch || p.from != t.to {
		t.endStretch(false)
		t.beginStretch(p.from)
	}
	t.from, t.to, t.Place = p.from, p.to, Place{Part: r.splits[p.from.split].part}
	t.since = time.Now()
	before := t.Totals.MapInput + t.Totals.ReduceInput
	defer func() { // a piece that fails is in the report too
		t.noteBusy(t.since)
		r.records.Add(t.Totals.MapInput + t.Totals.ReduceInput - before)
	}()
	t.Must(p.read(t, emit))
	t.Must(t.err) // in case user code recovered from the failure
	t.endPiece()
	r.done.Add(p.size)
}

// A sharedStream deals the pieces of one split to any number of tasks.
type sharedStream struct {
	split split
	index int

	mu     sync.Mutex
	stream *stream
	pieces int
	size   int64 // of the pieces so far
	ended  bool
}

// next returns the next piece. The last is empty, and leads to the next split.
func (s *sharedStream) next(t *Task) (p piece, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return p, false
	}
	s.ended = true // stays so after a failure
	defer t.noteBusy(time.Now())
	if s.stream == nil {
		stream, err := s.split.open(t.ctx)
		t.Must(err)
		s.stream = stream
	}
	p.from, p.to = position{s.index, s.pieces}, position{s.index, s.pieces + 1}
	var err error
	if p.read, p.size, err = s.stream.next(); err == io.EOF {
		s.close()
		t.Totals.BytesRead += s.split.size
		return piece{func(*Task, emitter) error { return nil }, p.from, position{s.index + 1, 0}, s.split.size - s.size}, true
	}
	t.Must(err)
	s.ended, s.pieces, s.size = false, s.pieces+1, s.size+p.size
	return p, true
}

func (s *sharedStream) close() {
	if s != nil && s.stream != nil {
		_ = s.stream.close() // it was only read
		s.stream = nil
	}
}
