//go:build interop && linux

// Package report looks at jobs as people do: in a browser and on a terminal.
package report

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro"
)

// The test binary is also the job, when jobVariable holds a name for it.
const jobVariable = "FARO_TEST_JOB"

func TestMain(m *testing.M) {
	if name := os.Getenv(jobVariable); name != "" {
		faro.Main(name, countLines)
	}
	os.Exit(m.Run())
}

func countLines(job *faro.Job) error {
	ones := faro.Map(faro.Lines(job, job.Inputs), func(line string, out *faro.PairEmitter[string, int]) error {
		switch {
		case strings.HasPrefix(line, "bad "):
			return errors.New(line)
		case line == "slow":
			time.Sleep(300 * time.Millisecond)
			log.Print("a message")
		}
		out.Count(line, 1)
		out.Emit(line, 1)
		return nil
	})
	faro.WriteText(faro.Reduce(faro.Combine(ones, sum), sum), filepath.Join(job.Output, "combined"))
	faro.WriteText(faro.Reduce(ones, sum), filepath.Join(job.Output, "plain"))
	return nil
}

func sum(_ string, values faro.Values[int], out *faro.Emitter[int]) error {
	total := 0
	for v := range values.All() {
		total += v
	}
	out.Emit(total)
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// job returns the command that runs the job on input. name is that of the job,
// of its input and of its output too.
func job(t *testing.T, name, input string, flags ...string) *exec.Cmd {
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, append(flags, name, name+".out")...)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), jobVariable+"="+name)
	must(t, os.WriteFile(filepath.Join(cmd.Dir, name), []byte(input), 0o666))
	return cmd
}
