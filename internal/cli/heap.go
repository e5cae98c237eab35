package cli

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/faro-mapreduce/faro/internal/mem"
)

const (
	// codeSize stands for the program's own pages, which the runtime does not count.
	codeSize = 8 << 20
	// limitStep is the least change of the limit that is worth stopping the world.
	limitStep = 2 << 20
)

// governHeap keeps the Go heap within what the engine's own buffers leave of the
// budget, until stop is called. GOMEMLIMIT overrules it.
func governHeap(budget int64) (stop func()) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	ballast := mem.SharedBallast(budget) // now, while its pages are still fresh
	var limit int64
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	return every(10*time.Millisecond, func() {
		metrics.Read(live)
		untouched := ballast.Size()
		want := untouched + heapLimit(budget, mem.Mapped(), int64(live[0].Value.Uint64())-untouched)
		if max(want-limit, limit-want) >= limitStep {
			limit = want
			debug.SetMemoryLimit(limit)
		}
	})
}

// heapLimit yields to a program that holds more than its budget: collecting
// without pause would free nothing.
func heapLimit(budget, mapped, live int64) int64 {
	const runtimeSize = 12 << 20 // stacks, the collector's tables, and a little garbage
	return max(budget-mapped-codeSize, live+live/4+runtimeSize)
}

// every calls f at each interval. No call is under way once stop has returned.
func every(interval time.Duration, f func()) (stop func()) {
	quit := make(chan struct{})
	go func() {
		ticks := time.NewTicker(interval)
		defer ticks.Stop()
		for {
			select {
			case <-ticks.C:
				f()
			case <-quit:
				return
			}
		}
	}()
	return func() { quit <- struct{}{} }
}
