//go:build unix

package cli_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/report"
)

// The test binary is also the job, when it is run under that name.
func TestMain(m *testing.M) {
	if os.Args[0] != "job" {
		os.Exit(m.Run())
	}
	flag.CommandLine = flag.NewFlagSet("job", flag.ExitOnError)
	times := flag.Int("times", 1, "emit each line `N` times")
	faro.Main("Lengths", func(job *faro.Job) error {
		lines := faro.Map(faro.Lines(job, job.Inputs), func(line string, out *faro.PairEmitter[string, int]) error {
			out.Count("Lines seen", 1)
			switch line {
			case "bad":
				return errors.New("no \x1b[2Jgood")
			case "stuck":
				fmt.Println("at work")
				time.Sleep(time.Hour)
			case "environment":
				line = os.Getenv("FARO_TEST_VALUE")
			case "relative":
				text, _ := os.ReadFile("side")
				line = string(text)
			case "task file":
				text, _ := job.ReadFile("side")
				line = string(text)
			case "endless":
				fmt.Println("at work")
				<-out.Context().Done()
			}
			for range *times {
				out.Emit(line, len(line))
			}
			return nil
		})
		faro.WriteText(faro.Filter(faro.Sort(lines), func(faro.Pair[string, int]) bool {
			if _, err := os.Stat("crash"); err == nil {
				os.Exit(3)
			}
			return true
		}), job.Output)
		return nil
	})
}

// A shell is a folder with a file named in, where jobs are run.
type shell struct {
	*testing.T
	dir string
}

func newShell(t *testing.T, input string) shell {
	t.Parallel()
	s := shell{t, t.TempDir()}
	s.write("in", input)
	return s
}

func (s shell) write(name, text string) {
	s.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o666); err != nil {
		s.Fatal(err)
	}
}

func (s shell) read(name string) string {
	s.Helper()
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	if err != nil {
		s.Fatal(err)
	}
	return string(text)
}

func (s shell) wantFiles(want ...string) {
	s.Helper()
	entries, err := os.ReadDir(s.dir)
	var got []string
	for _, e := range entries {
		got = append(got, e.Name())
	}
	if err != nil || !slices.Equal(got, want) {
		s.Errorf("the folder holds %q, want %q (error %v)", got, want, err)
	}
}

func (s shell) command(args string) (cmd *exec.Cmd, stderr *bytes.Buffer) {
	self, err := os.Executable()
	if err != nil {
		s.Fatal(err)
	}
	cmd, stderr = exec.CommandContext(s.Context(), self, strings.Fields(args)...), new(bytes.Buffer)
	cmd.Args[0], cmd.Dir, cmd.Stderr = "job", s.dir, stderr
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd, stderr
}

func (s shell) run(wantCode int, args string) (stdout, stderr string) {
	s.Helper()
	cmd, messages := s.command(args)
	out, _ := cmd.Output()
	if code := cmd.ProcessState.ExitCode(); code != wantCode {
		s.Fatalf("job %s: exit code %d, want %d\n%s", args, code, wantCode, messages)
	}
	return string(out), messages.String()
}

// start returns once the job has printed a line.
func (s shell) start(args string) (cmd *exec.Cmd, closeStdout func() error, stderr *bytes.Buffer) {
	s.Helper()
	cmd, stderr = s.command(args)
	stdout, err := cmd.StdoutPipe()
	if err = errors.Join(err, cmd.Start()); err == nil {
		_, err = bufio.NewReader(stdout).ReadString('\n')
	}
	if err != nil {
		s.Fatal(err)
	}
	return cmd, stdout.Close, stderr
}

func (s shell) report(name string) (r report.Run) {
	s.Helper()
	if err := json.Unmarshal([]byte(s.read(name)), &r); err != nil {
		s.Fatal(err)
	}
	return r
}

func (s shell) wantIn(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			s.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestSuccess(t *testing.T) {
	s := newShell(t, "pear\nfig\n")
	stdout, stderr := s.run(0, "-report run.json in out -times 2 -cpuprofile cpu.prof")
	if got := s.read("out/part-r-00000"); got != "fig\t3\nfig\t3\npear\t4\npear\t4\n" || stdout != "" {
		t.Errorf("the output is %q, and stdout %q", got, stdout)
	}
	s.wantIn(stderr, "Lengths: done in", "Map input records 2", "Output records 4", "Lines seen 2")
	if r := s.report("run.json"); r.Error != "" || len(r.Stages) != 2 || r.Stages[0].Records != 2 || r.PeakMemory < 1<<20 || r.CPU == 0 {
		t.Errorf("the report is %+v", r)
	}
	if !strings.HasPrefix(s.read("cpu.prof"), "\x1f\x8b") {
		t.Error("the profile is not one")
	}

	if _, stderr := s.run(0, "in out -report run.json -cpuprofile cpu.prof -overwrite -quiet -sample 1"); stderr != "" {
		t.Errorf("a quiet job said %q", stderr)
	}
	if got := s.read("out/part-r-00000"); got != "pear\t4\n" || s.report("run.json").Sample != 1 {
		t.Errorf("a sample of one gave %q", got)
	}
}

func TestFailure(t *testing.T) {
	s := newShell(t, "fig\nbad\n")
	_, stderr := s.run(1, "in out -report run.html")
	if !strings.HasPrefix(stderr, `job: in:2: no \x1b[2Jgood`+"\n") || strings.Contains(stderr, "done") {
		t.Errorf("the job said %q", stderr)
	}
	s.wantIn(s.read("run.html"), ">Failed<", "in:2: no", "Lines seen")
	s.wantFiles("in", "run.html")
}

func TestExplain(t *testing.T) {
	s := newShell(t, "bad\n")
	stdout, stderr := s.run(0, "-explain in out")
	s.wantIn(stdout, "2 stages", "reads in", "shuffles to stage 2", "writes out")
	if stderr != "" {
		t.Errorf("the job said %q", stderr)
	}
	s.wantFiles("in")
}

func TestHelpFitsOnAScreen(t *testing.T) {
	help, _ := newShell(t, "").run(0, "-help")
	lines := slices.Collect(strings.Lines(help))
	if len(lines) > 24 || slices.ContainsFunc(lines, func(line string) bool { return len(line) > 81 }) {
		t.Errorf("this does not fit in 80 by 24:\n%s", help)
	}
}

func TestBadCommandLine(t *testing.T) {
	s := newShell(t, "fig\n")
	s.write("events.json", `{"user": 1}`)
	s.write("events.gz", "\x1f\x8b")
	for args, want := range map[string]string{
		"":                                 "no paths were given Usage: job [flags] INPUT... OUTPUT",
		"in out -memory 1MiB":              "at least 64 MiB",
		"in out -compress rar":             "choose from none, gzip",
		"in out -report run.txt":           "must end in .html or .json",
		"in out -report no/run.html":       "no such file or directory",
		"in out -report out/run.html":      "inside the output",
		". ../out -report run.html":        "part of the input",
		"in out -report s3://b/run.html":   "local file",
		"-report events.json in out":       "not a faro report",
		"-cpuprofile events.json in out":   "not a profile",
		"-cpuprofile events.gz in out":     "not a profile",
		"in out -report a.json -threads x": `invalid value "x" for flag -threads`,
	} {
		_, stderr := s.run(2, args)
		s.wantIn(stderr, want)
	}
	s.wantFiles("events.gz", "events.json", "in")
	s.wantIn(s.read("events.json"), "user")
}

func TestSignals(t *testing.T) {
	for _, c := range []struct {
		input  string
		signal syscall.Signal
		status string
	}{
		{"endless", syscall.SIGINT, "signal: interrupt"},
		{"stuck", syscall.SIGINT, "signal: interrupt"},
		{"stuck", syscall.SIGTERM, "exit status 143"},
		{"endless", syscall.SIGHUP, "exit status 129"},
	} {
		t.Run(c.input+" "+c.signal.String(), func(t *testing.T) {
			if c.signal == syscall.SIGHUP && signal.Ignored(c.signal) {
				t.Skip("under nohup a job ignores it too")
			}
			s := newShell(t, c.input)
			cmd, _, stderr := s.start("in out -report run.json")
			// timeout(1) signals a process and then its group.
			if err := errors.Join(cmd.Process.Signal(c.signal), cmd.Process.Signal(c.signal)); err != nil {
				t.Fatal(err)
			}
			if err := cmd.Wait(); fmt.Sprint(err) != c.status {
				t.Errorf("the job ended with %v, want %s", err, c.status)
			}
			want := "stopped by a signal (" + c.signal.String() + ")"
			if stderr.String() != "job: "+want+"\n" || s.report("run.json").Error != want {
				t.Errorf("the job said %q", stderr)
			}
			s.wantFiles("in", "run.json")
		})
	}
}

func TestClosedPipe(t *testing.T) {
	cmd, closeStdout, stderr := newShell(t, "fig\n").start("in - -times 200000")
	if err := errors.Join(closeStdout(), cmd.Wait()); cmd.ProcessState.ExitCode() != 141 || stderr.Len() > 0 {
		t.Errorf("the job ended with %v, and said %q", err, stderr)
	}
}

func TestAForgottenOutputIsPointedOut(t *testing.T) {
	s := newShell(t, "a\n")
	if _, stderr := s.run(1, "in"); !strings.Contains(stderr, "add OUTPUT after it") {
		t.Errorf("got %q", stderr)
	}
}

func TestFailureEndsJobWhileAnotherTaskIsBlocked(t *testing.T) {
	s := newShell(t, "stuck\n")
	if err := syscall.Mkfifo(filepath.Join(s.dir, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd, _, stderr := s.start("-threads 2 in pipe out")
	s.write("pipe", "bad\n")
	defer time.AfterFunc(30*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("the job ended with %v, expected exit status 1", err)
	}
	s.wantIn(stderr.String(), "pipe:1: no", "another task")
	s.wantFiles("in", "pipe")
}
