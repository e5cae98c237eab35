package faro_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/engine"
)

func TestOldRoundsAreFreed(t *testing.T) {
	s := newSandbox(t)
	s.Threads = 1
	s.tune(engine.Tuning{TaskMemory: 1 << 20})
	s.run(func(job *faro.Job) error {
		numbers, perRound := faro.FromSlice(job, upTo(100, itself)), 0
		for round := range 20 {
			numbers = each(numbers, func(n int) int { return n + 1 })
			if s.check(faro.Keep(numbers)); round == 0 {
				perRound = s.scratchFiles()
			}
		}
		// Files are closed in the background.
		for start := time.Now(); s.scratchFiles() > 2*perRound || perRound == 0; time.Sleep(time.Millisecond) {
			if time.Since(start) > 5*time.Second {
				return fmt.Errorf("%d files are open, and a round has %d", s.scratchFiles(), perRound)
			}
		}
		faro.WriteText(numbers, job.Output)
		return nil
	})
}
