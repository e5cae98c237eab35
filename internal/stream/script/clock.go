package script

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

// linger is how long a script's output may stay open and silent once the script
// has exited. To cut it off and carry on could lose records, so the job fails.
const linger = 10 * time.Second

// A clock measures how long a script has kept the job waiting. It stands still
// while faro is at work on the script's input or output, since the script may
// then be waiting for faro.
type clock struct {
	timeout time.Duration
	done    chan struct{}

	mu      sync.Mutex
	working int // how many of Feed and Drain are outside a call on their pipe
	since   time.Time
	orphan  bool // the script has exited
}

func newClock(timeout time.Duration) *clock {
	return &clock{timeout: timeout, done: make(chan struct{}), since: time.Now()}
}

func (c *clock) restart(working int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.working += working
	c.since = time.Now()
}

func (c *clock) progress() { c.restart(0) }

func (c *clock) work(f func() error) error {
	c.restart(+1)
	defer c.restart(-1)
	return f()
}

func (c *clock) exited() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.orphan, c.since = true, time.Now()
}

func (c *clock) stop() { close(c.done) }

// watch returns an error when time is up, or nil when the clock is stopped.
func (c *clock) watch() error {
	period := time.Second
	if c.timeout > 0 {
		period = min(period, c.timeout/4)
	}
	tick := time.Tick(period)
	for {
		select {
		case <-c.done:
			return nil
		case <-tick:
			if err := c.check(); err != nil {
				return err
			}
		}
	}
}

func (c *clock) check() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	idle := time.Since(c.since)
	late := c.timeout > 0 && idle > c.timeout
	switch {
	case c.working > 0:
		return nil
	case c.orphan && (late || idle > linger):
		return errors.New("exited, but a process that it started keeps its standard output open: wait for that process, or redirect its output")
	case late:
		return fmt.Errorf("was stopped after %v without reading, writing or reporting (mapreduce.task.timeout)", c.timeout)
	}
	return nil
}

type watchedReader struct {
	r     io.Reader
	clock *clock
}

func (w watchedReader) Read(p []byte) (int, error) {
	w.clock.restart(-1)
	defer w.clock.restart(+1)
	return w.r.Read(p)
}

type watchedWriter struct {
	w     io.Writer
	clock *clock
}

// Write hands over p in pieces, so that a slow reader is seen to make progress.
func (w watchedWriter) Write(p []byte) (n int, err error) {
	const piece = 128 << 10
	for n < len(p) && err == nil {
		var m int
		w.clock.restart(-1)
		m, err = w.w.Write(p[n:min(len(p), n+piece)])
		w.clock.restart(+1)
		n += m
	}
	return n, err
}
