//go:build interop && linux

package faults

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestKillAtSeededMoments(t *testing.T) {
	t.Parallel()
	const kills = 200
	s := newSite(t)
	fresh, earlier := sorted(s.writeLines("in", 6000)), sorted(s.writeLines("earlier", 10))

	// Another job is at work in the same folders all along.
	neighbour := s.job("small", "-", "out/live")
	feed, err := neighbour.StdinPipe()
	s.must(err)
	s.must(neighbour.Start())
	_, err = io.WriteString(feed, fresh)
	s.must(err)
	s.awaitClaim("live")

	random, found := rand.New(rand.NewPCG(200, 9)), map[string]int{}
	length := s.succeed(s.job("small", "in", "out/result"))
	for killed := 0; killed < kills; {
		before, args := absent, []string{"in", "out/result"}
		s.must(os.RemoveAll(s.path("out/result")))
		if killed%2 == 1 {
			before, args = earlier, append([]string{"-overwrite"}, args...)
			s.succeed(s.job("small", "earlier", "out/result"))
		}
		victim := s.job("small", args...)
		s.must(victim.Start())
		time.Sleep(time.Duration(random.Float64() * float64(length)))
		s.must(victim.Process.Kill())
		if victim.Wait() == nil {
			continue // it was quicker
		}
		if victim.ProcessState.Exited() {
			t.Fatalf("the job failed by itself: %s", &victim.stderr)
		}
		killed++

		switch s.output("out/result") {
		case fresh:
			found["the new output"]++
		case before:
			found["what was there before"]++
		default:
			t.Fatalf("kill %d left an output that is neither the new nor the earlier one", killed)
		}
		if slices.Contains(s.left(), "out/.result.faro") {
			found["remains"]++
		}
		length = s.succeed(s.job("small", "-overwrite", "in", "out/result"))
		if s.output("out/result") != fresh {
			t.Fatalf("the run after kill %d is wrong", killed)
		}
		s.wantLeft("out/.live.faro", "out/result")
	}
	if t.Logf("%d kills left: %v", kills, found); found["remains"] < kills/4 {
		t.Error("too few jobs were killed in the middle of their work")
	}

	s.fail(s.job("small", "-overwrite", "in", "out/live"), "another job is writing it")
	s.must(feed.Close())
	if err := neighbour.Wait(); err != nil || s.output("out/live") != fresh {
		t.Fatalf("the live job came to harm: %v\n%s", err, &neighbour.stderr)
	}
	s.wantLeft("out/live", "out/result")
}

// A timer seldom hits the few microseconds of a swap.
func TestKillAtEachOperationWhileReplacing(t *testing.T) {
	t.Parallel()
	for _, twoSteps := range []bool{false, true} {
		t.Run(fmt.Sprint("two steps ", twoSteps), func(t *testing.T) {
			s := newSite(t)
			fresh, earlier := sorted(s.writeLines("in", 100)), sorted(s.writeLines("earlier", 10))
			var midSwap, afterSwap int
			for at := 1; ; at++ {
				s.succeed(s.job("small", "-overwrite", "earlier", "out/result"))
				victim := s.job("small", "-overwrite", fmt.Sprint("-two-steps=", twoSteps), "-die-at", strconv.Itoa(at), "in", "out/result")
				if victim.Run() == nil {
					t.Logf("%d operations", at-1)
					break
				} else if victim.ProcessState.Exited() {
					t.Fatalf("the job failed by itself: %s", &victim.stderr)
				}
				want := earlier
				switch s.output("out/result") {
				case fresh:
					want = fresh
					afterSwap++
				case absent:
					midSwap++
				}
				// Even a run that goes no further clears up, and puts back what was moved.
				s.fail(s.job("small", "in", "out/result"), "already exists")
				if s.output("out/result") != want {
					t.Fatalf("a kill at operation %d lost the output", at)
				}
				s.wantLeft("out/result")
			}
			if afterSwap == 0 || twoSteps != (midSwap > 0) {
				t.Errorf("%d kills left no output for a time, and %d came after the swap", midSwap, afterSwap)
			}
		})
	}
}

func TestOneOfTwoProcessesWins(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	answers := []string{sorted(s.writeLines("a", 500)), sorted(s.writeLines("b", 500))}
	for range 50 {
		rivals := []*process{s.job("small", "a", "out/result"), s.job("small", "b", "out/result")}
		for _, p := range rivals {
			s.must(p.Start())
		}
		var winners []int
		for i, p := range rivals {
			if p.Wait() == nil {
				winners = append(winners, i)
			} else if said := p.stderr.String(); !strings.Contains(said, "another job is writing it") && !strings.Contains(said, "already exists") {
				t.Errorf("a job lost with %q", said)
			}
		}
		if len(winners) != 1 || s.output("out/result") != answers[winners[0]] {
			t.Fatalf("the winners are %v, or the output is not the winner's", winners)
		}
		s.wantLeft("out/result")
		s.must(os.RemoveAll(s.path("out")))
	}
}
