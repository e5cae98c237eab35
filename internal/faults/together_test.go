package faults

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/commit"
	"github.com/faro-mapreduce/faro/internal/mem"
)

func TestOneOfRacingJobsWins(t *testing.T) {
	s := newSite(t)
	right := s.right()
	for range 25 {
		var wins atomic.Int64
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				if _, err := s.run(t.Context()); err == nil {
					wins.Add(1)
				} else if !errors.Is(err, commit.ErrBusy) && !errors.Is(err, commit.ErrExists) {
					t.Errorf("a job lost with %v", err)
				}
			})
		}
		group.Wait()
		if wins.Load() != 1 {
			t.Fatalf("%d jobs won", wins.Load())
		}
		s.wantOnly("after the race", right)
		s.reset(nil)
	}
}

// Some jobs succeed while others end in every other way that there is.
func TestManyJobsAtOnce(t *testing.T) {
	const rounds = 6
	endings := []func(cancel func(), task *faro.Task){
		nil,
		func(cancel func(), task *faro.Task) { cancel(); <-task.Context().Done() },
		func(func(), *faro.Task) { panic("a bug") },
		func(func(), *faro.Task) { runtime.Goexit() },
	}
	var sites []*site
	var rights []tree
	for range rounds * len(endings) {
		s := newSite(t)
		s.Threads = 3
		sites, rights = append(sites, s), append(rights, s.right())
	}
	before, free := holdingsNow(), mem.DefaultPool().Free()

	errs := make([]error, len(sites))
	var group sync.WaitGroup
	for i, s := range sites {
		group.Go(func() {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if i/len(endings)%2 == 0 {
				ctx = spilling(ctx)
			}
			_, errs[i] = faro.Run(ctx, s.Config, listValues(func(line string, task *faro.Task) {
				if end := endings[i%len(endings)]; end != nil && line == "key0 70" {
					end(cancel, task)
				}
			}))
		})
	}
	group.Wait()

	for i, s := range sites {
		if succeeds := endings[i%len(endings)] == nil; succeeds != (errs[i] == nil) {
			t.Errorf("job %d: error %v", i, errs[i])
		} else if succeeds {
			s.wantOnly("after success", rights[i])
		} else {
			s.wantOnly("after failure", nil)
		}
	}
	before.wantReturned(t, "after all jobs")
	if now := mem.DefaultPool().Free(); now != free {
		t.Errorf("the shared budget has %d bytes free, and had %d", now, free)
	}
}

func TestCancelWhileReadingAnIdlePipe(t *testing.T) {
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		t.Skip("needs a path to an open pipe")
	}
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = r.Close(), w.Close() }()
	s := newSite(t)
	s.Inputs = []string{fmt.Sprint("/proc/self/fd/", r.Fd())}
	before := holdingsNow()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := s.run(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the error is %v, want the context's", err)
	}
	s.wantOnly("after the deadline", nil)
	before.wantReturned(t, "after the deadline")
}
