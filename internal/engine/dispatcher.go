package engine

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/faro-mapreduce/faro/internal/raw"
)

// ErrEmitterExpired is the panic for a call that comes after its task has ended.
const ErrEmitterExpired = UsageError("an emitter was used after the call that it was given to")

// A Dispatcher makes user code's calls into a step safe on any goroutine.
//
// A lock would cost every record two atomic operations, and a failure can unwind
// only the task's own goroutine. So calls on that goroutine run directly. Calls on
// others are queued, and run at its next call or when the user's function returns.
type Dispatcher struct {
	*Step
	goroutineID uintptr
	// directID is goroutineID, or zero while calls are queued and after the task's end.
	directID atomic.Uintptr

	mu          sync.Mutex
	queue       []func()
	queuedBytes int // over the task's pendingLimit if calls were dropped
	closed      bool
}

// Dispatcher returns the step's dispatcher. Only the task's goroutine may ask for it.
func (s *Step) Dispatcher() *Dispatcher {
	if s.dispatcher == nil {
		d := &Dispatcher{Step: s, goroutineID: raw.GoroutineID()}
		d.directID.Store(d.goroutineID)
		s.dispatcher, s.dispatchers = d, append(s.dispatchers, d)
		s.Cleanup(d.close)
	}
	return s.dispatcher
}

// Enter reports whether the caller may use the step. If not, it must Enqueue its call.
func (d *Dispatcher) Enter() bool { return d.IsDirect(raw.GoroutineID()) || d.enterSlow() }

// IsDirect is the part of Enter that inlines.
func (d *Dispatcher) IsDirect(goroutineID uintptr) bool { return d.directID.Load() == goroutineID }

func (d *Dispatcher) enterSlow() bool {
	d.mu.Lock()
	closed := d.closed
	d.mu.Unlock()
	if closed {
		panic(ErrEmitterExpired)
	}
	if raw.GoroutineID() != d.goroutineID {
		return false
	}
	d.runQueue()
	return true
}

// Enqueue adds a call that holds size bytes of the heap.
func (d *Dispatcher) Enqueue(size int, call func()) {
	const overhead = 64 // a closure, and its entry in a growing queue
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		panic(ErrEmitterExpired)
	}
	d.directID.Store(0)
	if d.queuedBytes += size + overhead; d.queuedBytes <= d.Job().pendingLimit() {
		d.queue = append(d.queue, call)
	}
}

// Finish ends a call of the user's function: it runs the queued calls, and returns
// err, which is that function's result.
func (d *Dispatcher) Finish(err error) error {
	if d.directID.Load() == 0 {
		d.runQueue()
	}
	return err
}

func (d *Dispatcher) runQueue() {
	defer d.InterceptPanic()
	queue, size := d.takeQueue()
	if limit := d.Job().pendingLimit(); size > limit {
		d.abortAtRecord(d.Label, fmt.Errorf("other goroutines emitted over %s during one call, the limit for a queue; "+
			"send the records over a channel to the function's own goroutine, and emit them there", humanize.IBytes(uint64(limit))))
	}
	for _, call := range queue {
		call()
	}
}

func (d *Dispatcher) takeQueue() (queue []func(), size int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	queue, size, d.queue, d.queuedBytes = d.queue, d.queuedBytes, nil, 0
	if !d.closed {
		d.directID.Store(d.goroutineID)
	}
	return queue, size
}

func (d *Dispatcher) close() error {
	d.mu.Lock()
	d.closed = true
	d.directID.Store(0)
	d.mu.Unlock()
	d.runQueue()
	return nil
}
