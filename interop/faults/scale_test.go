//go:build interop && linux

package faults

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro"
)

// These jobs are large in one way each, and run within the smallest budget and 64 open files.
func init() {
	jobs["folders"] = command(func(job *faro.Job) error {
		faro.WriteText(faro.InFolders(faro.Lines(job, job.Inputs), "n", func(line string) string { return line[:4] }), job.Output)
		return nil
	})
	jobs["hot join"] = command(joinHotKeys)
	jobs["loop"] = command(func(job *faro.Job) error {
		lines := faro.Lines(job, job.Inputs)
		for range 100 {
			lines = faro.Filter(lines, func(string) bool { return true })
			if err := faro.Keep(lines); err != nil {
				return err
			}
		}
		return sorting(job, lines)
	})
}

func (s site) succeedCramped(job string, args ...string) {
	s.Helper()
	s.succeed(s.job(job, append(args, "out/result", "-memory", "64MiB", "-tmp", "tmp", "-report", "run.json")...).limit("-n 64"))
	s.wantPeak(1.25)
	s.wantLeft("out/result")
}

func TestManyFiles(t *testing.T) {
	s := newSite(t)
	s.must(os.Mkdir(s.path("in"), 0o777))
	var all strings.Builder
	for i := range 20_000 {
		line := fmt.Sprintln(i * 7919 % 20_000)
		all.WriteString(line)
		s.must(os.WriteFile(s.path(fmt.Sprint("in/", i)), []byte(line), 0o666))
	}
	if s.succeedCramped("sort", "in"); s.output("out/result") != sorted(all.String()) {
		t.Error("the output is wrong")
	}
}

func TestManyFolders(t *testing.T) {
	const folders, rounds = 10_000, 30
	// Some disks take a minute to remove so many files that have been synced.
	dir, err := os.MkdirTemp("/dev/shm", "faro-test")
	s := site{t, dir}
	s.must(err)
	defer func() { s.must(os.RemoveAll(dir)) }()
	var all []byte
	for i := range folders * rounds {
		all = fmt.Appendf(all, "%04d %d\n", i%folders, i/folders)
	}
	s.must(os.WriteFile(s.path("in"), all, 0o666))
	s.succeedCramped("folders", "in")
	for i := range folders {
		var want []byte
		for round := range rounds {
			want = fmt.Appendf(want, "%04d %d\n", i, round)
		}
		if got, err := os.ReadFile(s.path(fmt.Sprintf("out/result/n=%04d/part-m-00000", i))); string(got) != string(want) {
			t.Fatalf("folder %d: got %q, %v", i, got, err)
		}
	}
}

// The values of one key on each side of a join. Rows cost their product.
var hotKeys = []faro.Joined[int, int]{{Left: 3000, Right: 2}, {Left: 2, Right: 3000}, {Left: 3000}, {Right: 3000}}

const hotValueSize = 32 << 10 // so 3,000 are half as much again as the budget

func joinHotKeys(job *faro.Job) error {
	side := func(count func(faro.Joined[int, int]) int) faro.Dataset[faro.Pair[string, string]] {
		return faro.Map(faro.FromSlice(job, hotKeys), func(key faro.Joined[int, int], out *faro.PairEmitter[string, string]) error {
			for i := range count(key) {
				out.Emit(fmt.Sprint(key), strings.Repeat(fmt.Sprintf("%-8d", i), hotValueSize/8))
			}
			return nil
		})
	}
	rows := faro.Join(side(func(k faro.Joined[int, int]) int { return k.Left }), side(func(k faro.Joined[int, int]) int { return k.Right }))
	faro.WriteText(faro.Map(rows, func(row faro.Pair[string, faro.Joined[string, string]], out *faro.Emitter[string]) error {
		out.Emit(row.Value.Left[:8] + row.Value.Right[hotValueSize-8:])
		return nil
	}), job.Output)
	return nil
}

func TestJoinOfHotKeys(t *testing.T) {
	s := newSite(t)
	s.succeedCramped("hot join")
	var want []byte
	for _, key := range []faro.Joined[int, int]{hotKeys[1], hotKeys[0]} {
		for i := range key.Left * key.Right {
			want = fmt.Appendf(want, "%-8d%-8d\n", i/key.Right, i%key.Right)
		}
	}
	if s.output("out/result") != string(want) {
		t.Error("the output is wrong")
	}
}

// Together the rounds come to six times the budget.
func TestManyRounds(t *testing.T) {
	s := newSite(t)
	text := s.writeLines("in", 80_000)
	if s.succeedCramped("loop", "in"); s.output("out/result") != sorted(text) {
		t.Error("the output is wrong")
	}
}
