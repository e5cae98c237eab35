package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/faro-mapreduce/faro/internal/commit"
	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// A Try is one run of a task, as a [Cluster] hands it to a process.
type Try struct {
	Logs          [][]byte // of the task's round and all before it
	Orders, Share []byte
	ID            string // which no other try of the job has
	TempDir       string // unless the job names one

	// Receive passes add the parcels in the task's buckets. add keeps none.
	Receive func(add func(parcel []byte) error) error
	// Send puts a parcel, which it may not keep, in one of the round's buckets.
	Send func(bucket int, parcel []byte) error
}

// A Worker runs a try. It builds the job as the driver did, from what the driver
// remembered, and skips every stage but its own.
type Worker struct {
	clustered
	try     Try
	orders  orders
	share   share
	log     map[string][]byte
	running atomic.Bool
	result  *result
	err     error
}

// NewWorker returns a worker, which must be run.
func NewWorker(ctx context.Context, try Try) (*Worker, error) {
	w := &Worker{try: try, orders: decode[orders](try.Orders), share: decode[share](try.Share), log: map[string][]byte{}}
	for _, log := range try.Logs {
		for _, e := range decode[[]logEntry](log) {
			w.log[e.What] = e.Value
		}
	}
	ctx = withPlacement(WithTuning(ctx, w.orders.Tuning), func(j *Job) error {
		w.job, j.runner, j.spread = j, w, clusterSpread
		j.Config.TempDir = cmp.Or(j.Config.TempDir, try.TempDir)
		return nil
	})
	_, err := NewJob(ctx, w.orders.Name, w.orders.Config)
	return w, err
}

// Job returns the job that the worker's builder is to build.
func (w *Worker) Job() *Job { return w.job }

// Run calls build and returns the try's result for the driver. Only the driver
// commits or aborts outputs.
func (w *Worker) Run(build func() error) ([]byte, error) {
	j, start := w.job, time.Now()
	var building sync.WaitGroup
	building.Go(func() {
		defer func() {
			if p := recover(); p != nil {
				w.err = panicError(p)
			}
		}()
		w.err = j.build(build)
	})
	building.Wait()
	if w.result == nil {
		w.err = cmp.Or(w.err, diverged("the driver has more stages than a task"))
		_ = j.outputs.abortFiles() // what is left goes when the driver ends the output
	}
	j.outputs.closeSequencers()
	if j.close(w.err); w.err != nil {
		return nil, w.err
	}
	w.result.Elapsed = time.Since(start)
	return encode(*w.result), nil
}

func (w *Worker) runs(n *node) bool { return n.id == w.orders.Root }

// recall lets user code in a task find for itself what the driver did not.
func (w *Worker) recall(what string, find func() []byte) ([]byte, bool) {
	value, known := w.log[what]
	if !known && w.running.Load() {
		return find(), true
	}
	return value, known
}

func (w *Worker) begin(dir string) (staged, error) {
	token, err := Remember(w.job, "output "+dir, func() (string, error) { return "", errors.ErrUnsupported })
	if err != nil || w.share.Survey {
		return nowhere{}, err
	}
	return commit.Attach(w.job.ctx, token, w.try.ID)
}

// nowhere is the output of a survey.
type nowhere struct{}

func (nowhere) Create(string) (io.WriteCloser, error) { return nopCloser{io.Discard}, nil }
func (nowhere) Abort() error                          { return nil }

// runStage ends the builder's goroutine. Whatever it returned would be taken for
// the stage's outcome, and the program might go on to act on that.
func (w *Worker) runStage(root *node, run func(share) error) error {
	if len(root.extents) != w.orders.Splits {
		return diverged(fmt.Sprintf("%v has %d splits for the driver and %d for a task", root.label, w.orders.Splits, len(root.extents)))
	}
	w.running.Store(true)
	w.result, w.err = w.runShare(root, run)
	if _, userFault := errors.AsType[*RecordError](w.err); w.err != nil && !userFault {
		if errors.Is(w.err, fs.ErrNotExist) {
			w.err = fmt.Errorf("%w\n  Every machine of the cluster must see the job's inputs and outputs: "+
				"keep them in HDFS, in a bucket, or in a folder that all mount at the same path", w.err)
		}
		w.err = Transient{w.err}
	}
	runtime.Goexit()
	return nil
}

// maxSamplers bounds the tasks of a round that send their samples to the driver.
const maxSamplers = 256

func (w *Worker) runShare(root *node, run func(share) error) (_ *result, err error) {
	j := w.job
	r := &result{Round: w.orders.Round, Task: w.share.Task, Attempt: w.try.ID}
	if err := j.importInto(root.reads, w.try.Receive); err != nil {
		return nil, err
	}
	if r.outcome, err = j.observe(root, func() error { return run(w.share) }); err != nil {
		return nil, err
	}
	if w.share.Survey || r.Task%(w.orders.Tasks/maxSamplers+1) != 0 {
		r.Samplers = nil
	}
	for _, s := range j.outputs.open {
		if err := s.close(); err != nil {
			return nil, err
		}
	}
	for _, set := range j.outputs.sets {
		r.Files = append(r.Files, set.closed...)
	}

	spools := map[int]*spool{}
	for _, s := range j.spools(root) {
		spools[s.id] = s
	}
	r.Tallies, r.Marks = make([]shuffle.Tally, w.orders.Buckets), map[int][]shuffle.Range{}
	for _, o := range w.orders.Outlets {
		if s := spools[o.Spool]; w.share.Survey {
			r.Marks[s.id] = shuffle.Ranges([]*shuffle.Shuffle{s.Shuffle}, w.orders.Marks/8+2, math.MaxInt64)
		} else if err := w.export(s, o, r); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (w *Worker) export(s *spool, o outlet, r *result) error {
	err := w.job.export(s, r.Task, o.Bounds, func(feed, bucket int, t shuffle.Tally, parcel []byte) error {
		if s.feeds > 0 {
			bucket = feed*w.orders.Tasks + r.Task
		}
		r.Tallies[o.First+bucket].Add(t)
		return w.try.Send(o.First+bucket, parcel)
	})
	r.Totals.Add(s.newSpills())
	return err
}

// surveyStride is how many splits a survey passes for each that it reads.
const surveyStride = 32

// surveyed returns the splits that a survey reads. Of a stream it reads one
// piece, and so it can afford every large one.
func surveyed(splits []split, pieceSize int) (sample []split) {
	for i, split := range splits {
		chosen := i%surveyStride == min(len(splits), surveyStride)/2
		if open := split.open; open != nil {
			chosen = chosen || split.size > int64(surveyStride*pieceSize)
			split.open = func(ctx context.Context) (*stream, error) {
				s, err := open(ctx)
				if err == nil {
					s.next = once(s.next)
				}
				return s, err
			}
		}
		if chosen {
			sample = append(sample, split)
		}
	}
	return sample
}

// once ends a stream after its first piece.
func once(next func() (reader, int64, error)) func() (reader, int64, error) {
	taken := false
	return func() (reader, int64, error) {
		if taken {
			return nil, 0, io.EOF
		}
		taken = true
		return next()
	}
}
