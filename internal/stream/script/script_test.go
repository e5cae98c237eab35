//go:build unix

package script

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestWords(t *testing.T) {
	for command, want := range map[string][]string{
		`  cut  -f 1 `:         {"cut", "-f", "1"},
		"a\tb $X *|c \\":       {"a\tb", "$X", "*|c", `\`},
		`a'b c'd`:              {"a", "b c", "d"},
		`awk -F',' "{ 'x' }"`:  {"awk", "-F", ",", "{ 'x' }"},
		`tr '' "" ' ' "'"'"'x`: {"tr", " ", "'", `"`, "x"},
		`echo 'open end`:       {"echo", "open end"},
		`'`:                    nil,
	} {
		if got := Words(command); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func workspace(t *testing.T) *Workspace {
	t.Helper()
	w, err := NewWorkspace(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

// shell returns a script with no input, whose output goes to stdout.
func shell(code string, stdout io.Writer) Script {
	return Script{
		Name: "the script", Args: []string{"/bin/sh", "-c", code}, ReporterPrefix: "reporter:", Log: io.Discard,
		Feed:  func(context.Context, io.Writer) error { return nil },
		Drain: func(r io.Reader) error { _, err := io.Copy(stdout, r); return err },
	}
}

func endless(_ context.Context, w io.Writer) error {
	for block := []byte(strings.Repeat("line\n", 1000)); ; {
		if _, err := w.Write(block); err != nil {
			return err
		}
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func TestFloodsBeforeReading(t *testing.T) {
	var out strings.Builder
	s := shell("head -c 3000000 /dev/zero >&2; head -c 3000000 /dev/zero; cat", &out)
	s.Feed = func(_ context.Context, w io.Writer) error { _, err := w.Write(make([]byte, 2e6)); return err }
	if _, err := workspace(t).Run(t.Context(), s); err != nil || out.Len() != 5e6 {
		t.Errorf("got %d bytes and error %v", out.Len(), err)
	}
}

func TestStopsReading(t *testing.T) {
	var out strings.Builder
	s := shell("head -n 1", &out)
	s.Feed, s.AllowUnreadInput = endless, func() bool { return true }
	if _, err := workspace(t).Run(t.Context(), s); err != nil || out.String() != "line\n" {
		t.Errorf("got %q and error %v", out.String(), err)
	}
}

func TestFailure(t *testing.T) {
	s := shell("seq 1000 >&2; echo reporter:status:at work >&2; printf 'last words' >&2; exit 3", io.Discard)
	s.Feed = endless
	_, err := workspace(t).Run(t.Context(), s)
	wantError(t, err, "the script failed with exit status 3", "at work", "1000\n    last words")
	if strings.Contains(err.Error(), "pipe") || strings.Contains(err.Error(), "900") {
		t.Errorf("the error says too much: %v", err)
	}

	s.AnyExit, s.AllowUnreadInput = true, func() bool { return true }
	if _, err := workspace(t).Run(t.Context(), s); err != nil {
		t.Errorf("with AnyExit: %v", err)
	}
	s.Args[2] = "kill -KILL $$"
	_, err = workspace(t).Run(t.Context(), s)
	wantError(t, err, "signal: killed")
}

func TestOurOwnErrorsStopTheScript(t *testing.T) {
	broken := errors.New("broken")
	feed, drain := shell("sleep 100", io.Discard), shell("sleep 100", io.Discard)
	feed.Feed = func(context.Context, io.Writer) error { return broken }
	drain.Feed, drain.Drain = endless, func(io.Reader) error { return broken }
	for _, s := range []Script{feed, drain} {
		if _, err := workspace(t).Run(t.Context(), s); !errors.Is(err, broken) {
			t.Errorf("got error %v", err)
		}
	}
}

func TestReporter(t *testing.T) {
	var log strings.Builder
	s := shell(`printf '%s\n' reporter:counter:g,a,2 'reporter:counter:g, b,-1 ' reporter:counter:g,a,3 \
		reporter:counter:g,a,1,1 reporter:other ' reporter:counter:g,a,1' reporter:status:x >&2`, io.Discard)
	s.Log = &log
	counters, err := workspace(t).Run(t.Context(), s)
	if want := map[Counter]int64{{"g", "a"}: 5, {"g", " b"}: -1}; err != nil || !maps.Equal(counters, want) {
		t.Errorf("got %v and error %v, want %v", counters, err, want)
	}
	if want := "reporter:counter:g,a,1,1\nreporter:other\n reporter:counter:g,a,1\n"; log.String() != want {
		t.Errorf("logged %q, want %q", log.String(), want)
	}

	_, err = workspace(t).Run(t.Context(), shell(`awk 'BEGIN { for (;;) print "reporter:counter:g," ++n ",1" }' >&2`, io.Discard))
	wantError(t, err, "more than 1000 different counters")
}

func TestTimeout(t *testing.T) {
	for code, want := range map[string]string{
		"sleep 100":            "was stopped after 100ms",
		"exec >&-; sleep 100":  "was stopped after 100ms",
		"sleep 100 & echo bye": "keeps its standard output open",
	} {
		s := shell(code, io.Discard)
		s.Timeout, s.Feed = 100*time.Millisecond, endless
		_, err := workspace(t).Run(t.Context(), s)
		wantError(t, err, want)
	}
}

func TestClockStandsStillWhileFaroWorks(t *testing.T) {
	c := newClock(time.Minute)
	age := func() error { c.since = c.since.Add(-time.Hour); return c.check() }
	if err := c.work(age); err != nil {
		t.Errorf("during work: %v", err)
	}
	if err := c.check(); err != nil {
		t.Errorf("after work: %v", err)
	}
	if age() == nil {
		t.Error("an idle hour is no time-out")
	}
}

// lifeSign returns shell code that starts a grandchild, and a pipe that gives
// one line when it is running and ends when it is gone.
func lifeSign(t *testing.T) (code string, open func() *bufio.Reader) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := exec.Command("mkfifo", fifo).Run(); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("exec 3>%q; echo >&3; sleep 1000 >/dev/null &", fifo), func() *bufio.Reader {
		f, err := os.Open(fifo)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { closeAll(f) })
		r := bufio.NewReader(f)
		if _, err := r.ReadString('\n'); err != nil {
			t.Fatal(err)
		}
		return r
	}
}

func awaitEnd(t *testing.T, r *bufio.Reader) {
	t.Helper()
	if _, err := r.ReadByte(); !errors.Is(err, io.EOF) {
		t.Errorf("got %v, want the end of the pipe", err)
	}
}

func TestNothingOutlivesAScript(t *testing.T) {
	for ending, want := range map[string]error{"exit 0": nil, "wait": context.Canceled} {
		code, open := lifeSign(t)
		ctx, cancel := context.WithCancel(t.Context())
		w, result := workspace(t), make(chan error)
		go func() { _, err := w.Run(ctx, shell(code+ending, io.Discard)); result <- err }()
		alive := open()
		if want != nil {
			cancel()
		}
		if err := <-result; !errors.Is(err, want) {
			t.Errorf("%s: got error %v, want %v", ending, err, want)
		}
		awaitEnd(t, alive)
		cancel()
	}
}

func TestNothingOutlivesAKilledJob(t *testing.T) {
	if code := os.Getenv("FARO_TEST_SCRIPT"); code != "" {
		_, err := workspace(t).Run(t.Context(), shell(code, io.Discard))
		t.Fatalf("the script ended: %v", err)
	}
	code, open := lifeSign(t)
	job := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	// The end of its input tells the script that the job is done starting it.
	job.Env = append(os.Environ(), "FARO_TEST_SCRIPT=cat; "+code+"wait", "TMPDIR="+t.TempDir())
	if err := job.Start(); err != nil {
		t.Fatal(err)
	}
	alive := open()
	if err := job.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	wantError(t, job.Wait(), "killed")
	awaitEnd(t, alive)
}
