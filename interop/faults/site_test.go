//go:build interop && linux

package faults

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if job := os.Getenv(jobVariable); job != "" {
		jobs[job]()
		return
	}
	os.Exit(m.Run())
}

// A site is a folder where jobs run. Their outputs go in out, and their spills in tmp.
type site struct {
	*testing.T
	dir string
}

func newSite(t *testing.T) site { return site{t, t.TempDir()} }

func (s site) path(name string) string { return filepath.Join(s.dir, name) }

func (s site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// writeLines writes n random lines of about 50 bytes.
func (s site) writeLines(name string, n int) (text string) {
	random := rand.New(rand.NewPCG(uint64(n), uint64(name[0])))
	var b []byte
	for range n {
		for range 4 {
			b = strconv.AppendUint(b, random.Uint64(), 36)
		}
		b = append(b, '\n')
	}
	s.must(os.WriteFile(s.path(name), b, 0o666))
	return string(b)
}

func sorted(text string) string { return strings.Join(slices.Sorted(strings.Lines(text)), "") }

// A process is a job that may be started.
type process struct {
	*exec.Cmd
	stderr bytes.Buffer
}

func (s site) job(name string, args ...string) *process {
	self, err := os.Executable()
	s.must(err)
	p := &process{Cmd: exec.CommandContext(s.Context(), self, args...)}
	p.Dir, p.Env, p.Stderr = s.dir, append(os.Environ(), jobVariable+"="+name), &p.stderr
	return p
}

// limit puts p under a limit of the shell's ulimit.
func (p *process) limit(option string) *process {
	p.Path, p.Args = "/bin/sh", append([]string{"sh", "-c", "ulimit " + option + ` && exec "$@"`, "sh"}, p.Args...)
	return p
}

// succeed runs p, and returns how long it took.
func (s site) succeed(p *process) time.Duration {
	s.Helper()
	start := time.Now()
	if err := p.Run(); err != nil {
		s.Fatalf("%q: %v\n%s", p.Args[1:], err, &p.stderr)
	}
	return time.Since(start)
}

// fail runs p, which must fail and say why.
func (s site) fail(p *process, why string) {
	s.Helper()
	if _ = p.Run(); p.ProcessState.ExitCode() != 1 || !strings.Contains(p.stderr.String(), why) {
		s.Fatalf("%q: %v, want a failure with %q\n%.2000s", p.Args[1:], p.ProcessState, why, &p.stderr)
	}
}

const absent = "(absent)"

// output returns the parts of an output end to end, or absent.
func (s site) output(name string) (text string) {
	s.Helper()
	entries, err := os.ReadDir(s.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return absent
	}
	if s.must(err); len(entries) == 0 || entries[0].Name() != "_SUCCESS" {
		s.Fatalf("%s has no _SUCCESS: %v", name, entries)
	}
	for _, e := range entries {
		part, err := os.ReadFile(filepath.Join(s.path(name), e.Name()))
		s.must(err)
		text += string(part)
	}
	return text
}

// left returns what is in out and tmp.
func (s site) left() (names []string) {
	for _, dir := range []string{"out", "tmp"} {
		entries, _ := os.ReadDir(s.path(dir))
		for _, e := range entries {
			names = append(names, dir+"/"+e.Name())
		}
	}
	return names
}

func (s site) wantLeft(want ...string) {
	s.Helper()
	if got := s.left(); !slices.Equal(got, want) {
		s.Fatalf("left behind: %q, want %q", got, want)
	}
}

// awaitClaim returns once a job is at work on out/NAME.
func (s site) awaitClaim(name string) {
	s.Helper()
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if found, _ := filepath.Glob(s.path("out/." + name + ".faro/*/alive")); len(found) > 0 {
			return
		}
	}
	s.Fatalf("no job has claimed %s", name)
}
