//go:build interop && linux

package faults

import (
	"fmt"
	"os"
	"strconv"
	"testing"
)

func TestKillAtEachOperationWithTwoOutputs(t *testing.T) {
	t.Parallel()
	for _, overwrite := range []bool{false, true} {
		t.Run(fmt.Sprint("overwrite=", overwrite), func(t *testing.T) {
			s := newSite(t)
			expected := sorted(s.writeLines("in", 100))
			s.writeLines("earlier", 10)
			newJob := func(input string, dieAt int) *process {
				return s.job("small", fmt.Sprint("-overwrite=", overwrite), "-die-at", strconv.Itoa(dieAt), "-copy", "out/copy", input, "out/result")
			}
			for dieAt := 1; ; dieAt++ {
				s.must(os.RemoveAll(s.path("out")))
				if overwrite {
					s.succeed(newJob("earlier", 0))
				}
				if job := newJob("in", dieAt); job.Run() == nil {
					t.Logf("%d operations", dieAt-1)
					return
				} else if job.ProcessState.Exited() {
					t.Fatalf("the job failed without a kill: %s", &job.stderr)
				}
				result := s.output("out/result")
				if result != absent && s.output("out/copy") != result {
					t.Fatalf("after a kill at operation %d, OUTPUT has _SUCCESS and the other output differs", dieAt)
				}
				if result == absent || overwrite {
					s.succeed(newJob("in", 0))
				} else {
					s.fail(newJob("in", 0), "already exists")
				}
				if s.output("out/result") != expected || s.output("out/copy") != expected {
					t.Fatalf("the rerun after a kill at operation %d has wrong output", dieAt)
				}
				s.wantLeft("out/copy", "out/result")
			}
		})
	}
}
