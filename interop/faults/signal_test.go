//go:build interop && linux

package faults

import (
	"math/rand/v2"
	"os"
	"syscall"
	"testing"
	"time"
)

// stop signals a running job, which must end within a second and leave nothing.
// It returns how long that took, or 0 if the job was done first.
func (s site) stop(p *process, signal syscall.Signal) time.Duration {
	s.Helper()
	start := time.Now()
	s.must(p.Process.Signal(signal))
	if p.Wait() == nil {
		s.wantLeft("out/result")
		s.must(os.RemoveAll(s.path("out")))
		return 0
	}
	took := time.Since(start)
	status := p.ProcessState.Sys().(syscall.WaitStatus)
	if took > time.Second || status.Signal() != signal && status.ExitStatus() != 128+int(signal) {
		s.Errorf("after %v the job took %v to end with %v\n%s", signal, took, p.ProcessState, &p.stderr)
	}
	s.wantLeft()
	return took
}

func TestSignalAtSeededMoments(t *testing.T) {
	s := newSite(t)
	s.writeLines("in", 1_000_000)
	newJob := func() *process { return s.job("sort", "-memory", "64MiB", "-tmp", "tmp", "in", "out/result") }
	length := s.succeed(newJob())
	s.must(os.RemoveAll(s.path("out")))

	random := rand.New(rand.NewPCG(20, 15))
	var slowest time.Duration
	for i := range 16 {
		p := newJob()
		s.must(p.Start())
		s.awaitClaim("result")
		time.Sleep(time.Duration(random.Float64() * float64(length)))
		slowest = max(slowest, s.stop(p, []syscall.Signal{syscall.SIGINT, syscall.SIGTERM}[i%2]))
	}
	if t.Logf("the job takes %v, and at most %v to stop", length, slowest); slowest == 0 {
		t.Error("no signal came in time")
	}
}

func TestSignalWhileBlocked(t *testing.T) {
	s := newSite(t)
	s.writeLines("in", 50_000)
	r, w, err := os.Pipe()
	s.must(err)
	defer func() { _, _ = r.Close(), w.Close() }()

	reading := s.job("sort", "-", "out/result")
	reading.Stdin = r
	for name, p := range map[string]*process{"on its input": reading, "in user code": s.job("stuck", "in", "out/result")} {
		s.must(p.Start())
		s.awaitClaim("result")
		time.Sleep(100 * time.Millisecond)
		t.Logf("blocked %s: %v", name, s.stop(p, syscall.SIGTERM))
	}

	writing := s.job("sort", "in", "-")
	writing.Stdout = w
	s.must(writing.Start())
	_, err = r.Read(make([]byte, 1))
	s.must(err)
	t.Logf("blocked on its output: %v", s.stop(writing, syscall.SIGTERM))
}
