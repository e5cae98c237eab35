package faults

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"syscall"
	"testing"

	"github.com/faro-mapreduce/faro/internal/disk"
)

var errBroken = errors.New("the disk is broken")

// A mishap decides what happens to an operation. from is 0 for the one whose turn
// it is, and counts up from there.
type mishap func(op string, from int, cancel func()) error

func failOnce(_ string, from int, _ func()) error {
	if from == 0 {
		return errBroken
	}
	return nil
}

func fillDisk(op string, _ int, _ func()) error {
	if op == "write" || op == "sync" {
		return syscall.ENOSPC
	}
	return nil
}

func cancelJob(_ string, _ int, cancel func()) error {
	cancel()
	return nil
}

func TestEachOperationInTurn(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // or a finalizer would close a leaked file
	earlier := tree{"part-r-00000": "earlier\n", "_SUCCESS": ""}
	before, running := holdingsNow(), t // a job must give all back before its context ends
	var cases sync.WaitGroup
	for _, c := range []struct {
		name       string
		mishap     mishap
		cause      error
		earlier    tree
		noExchange bool
		threads    int
	}{
		{name: "fails", mishap: failOnce, cause: errBroken, threads: 1},
		{name: "fails while replacing", mishap: failOnce, cause: errBroken, earlier: earlier, threads: 1},
		{name: "fails while replacing in two steps", mishap: failOnce, cause: errBroken, earlier: earlier, noExchange: true, threads: 1},
		{name: "finds the disk full", mishap: fillDisk, cause: syscall.ENOSPC, earlier: earlier, threads: 2},
		{name: "is cancelled", mishap: cancelJob, cause: context.Canceled, threads: 3},
	} {
		test := func(t *testing.T) {
			s := newSite(t)
			s.Threads, s.Overwrite = c.threads, c.earlier != nil
			right := s.right()
			failed := map[string]int{} // jobs, by the operation whose turn it was
			// Turns go by kind, since the order and number of operations vary a little from job to job.
			turns := map[string]int{}
			s.reset(c.earlier)
			for turn := 0; ; turn++ {
				ctx, cancel := context.WithCancel(context.Background())
				running.Cleanup(cancel)
				var mu sync.Mutex
				var from int
				counts := map[string]int{}
				var chosen, when string
				_, err := s.run(disk.WithFaults(ctx, func(op, path string) error {
					mu.Lock()
					defer mu.Unlock()
					if op == "exchange" && c.noExchange {
						return errors.ErrUnsupported
					}
					if op == "remove" { // its failure leaves hidden files, and does not fail the job
						return nil
					}
					if chosen != "" {
						from++
					} else if counts[op]++; counts[op] > turns[op] {
						turns[op]++
						chosen, when = op, fmt.Sprintf("%s number %d, of %s", op, counts[op], path)
					} else {
						return nil
					}
					return c.mishap(op, from, cancel)
				}))

				switch {
				case err == nil:
					s.wantOnly(when, right)
					s.reset(c.earlier)
				case errors.Is(err, c.cause):
					s.wantOnly(when, c.earlier)
					failed[chosen]++
				default:
					t.Fatalf("%s: the error does not have the cause: %v", when, err)
				}
				if chosen == "" {
					t.Logf("%d operations; failed jobs: %v", turn, failed)
					break
				}
			}
			kinds := []string{"open", "read", "write"}
			if c.threads == 1 { // the other mishaps spare some kinds
				kinds = append(kinds, "sync", "close", "stat", "list", "mkdir", "swap")
				failed["swap"] = failed["rename"] + failed["exchange"]
			}
			for _, op := range kinds {
				if failed[op] == 0 {
					t.Errorf("no job failed at %q", op)
				}
			}
		}
		cases.Go(func() { t.Run(c.name, test) }) // they mostly wait for the disk
	}
	cases.Wait()
	before.wantReturned(t, "after all jobs")
}
