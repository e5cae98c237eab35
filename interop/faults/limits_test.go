//go:build interop && linux

package faults

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/internal/human"
	"github.com/faro-mapreduce/faro/internal/report"
)

// writeBomb writes a gzip file of head and then size bytes that repeat body.
func (s site) writeBomb(name, head, body string, size int) {
	member := func(text string) []byte {
		var b bytes.Buffer
		w := gzip.NewWriter(&b)
		_, err := io.WriteString(w, text)
		s.must(errors.Join(err, w.Close()))
		return b.Bytes()
	}
	const memberSize = 4 << 20
	rest := bytes.Repeat(member(strings.Repeat(body, memberSize/len(body))), size/memberSize)
	s.must(os.WriteFile(s.path(name), append(member(head), rest...), 0o666))
}

// capped returns a job with the smallest budget, which dies if it runs away. The
// cap on data also counts memory that is reserved and never used.
func (s site) capped(job string, args ...string) *process {
	p := s.job(job, append(args, "out/result", "-memory", "64MiB", "-tmp", "tmp", "-report", "run.json")...)
	return p.limit("-d 400000 && ulimit -t 10")
}

// wantPeak checks the peak of the last job against a multiple of its budget.
func (s site) wantPeak(budgets float64) {
	s.Helper()
	var r report.Run
	text, err := os.ReadFile(s.path("run.json"))
	s.must(errors.Join(err, json.Unmarshal(text, &r)))
	if s.Logf("%s, %s", human.Duration(r.Duration), human.Bytes(r.PeakMemory)); float64(r.PeakMemory) > budgets*float64(r.Memory) {
		s.Error("that is too much memory")
	}
}

func TestInputPastALimit(t *testing.T) {
	s := newSite(t)
	s.writeLines("in", 10)
	s.writeLines("many", 400_000)
	s.writeBomb("bomb.gz", "", "x", 16<<30)
	s.writeBomb("quote.csv.gz", "text\n\"", "x\n", 16<<30)
	s.writeBomb("deep.jsonl.gz", `{"other":`+strings.Repeat("[", 1<<20)+"\n", "x", 0)
	s.must(errors.Join(os.WriteFile(s.path("line"), bytes.Repeat([]byte("x"), 4096), 0o666), os.Truncate(s.path("line"), 16<<30)))

	for _, c := range []struct{ name, job, input, why string }{
		{"a gzip bomb", "sort", "bomb.gz", "bomb.gz:1: the record is longer than the limit of 2.0 MiB"},
		{"a gzip bomb as JSON", "jsonl", "bomb.gz", "longer than the limit of 2.0 MiB"},
		{"a gzip bomb as CSV", "csv", "bomb.gz", "bomb.gz:1: "},
		{"a gzip bomb as one record", "whole", "bomb.gz", "over the limit of 2.0 MiB"},
		{"a gzip bomb as a side file", "read file", "bomb.gz", "the limit is 16 MiB"},
		{"a quote that is never closed", "csv", "quote.csv.gz", "never closed"},
		{"JSON a million levels deep", "jsonl", "deep.jsonl.gz", "deep.jsonl.gz:1: "},
		{"a huge line", "sort", "line", "longer than the limit of 2.0 MiB"},
		{"a huge key", "huge", "in", "over the limit of 6.0 MiB"},
		{"a flood that skip-bad must hold back", "flood", "-skip-bad=1 in", "what one record emits may take"},
		{"too much to collect", "collect", "many", "the limit is 16 MiB"},
		{"a value that contains itself", "cycle", "in", "itself"},
		{"unbounded counters", "counters", "in", "a job can have 1000 counters"},
		{"a long counter name", "counter name", "in", "over the limit of 200 bytes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := site{t, s.dir}
			s.fail(s.capped(c.job, strings.Fields(c.input)...), c.why)
			s.wantLeft()
			s.wantPeak(1)
		})
	}
}

func TestInputWithinTheLimits(t *testing.T) {
	s := newSite(t)
	s.writeLines("one", 1)
	s.writeBomb("longest.gz", "", strings.Repeat("x", 2<<20-1)+"\n", 96<<20)
	s.writeBomb("shortest.gz", "", "\n", 8<<20)
	for name, command := range map[string]string{
		"the longest lines":            "sort longest.gz",
		"the shortest lines":           "sort shortest.gz",
		"a record that emits millions": "flood one",
	} {
		t.Run(name, func(t *testing.T) {
			s, words := site{t, s.dir}, strings.Fields(command)
			s.succeed(s.capped(words[0], append(words[1:], "-overwrite")...))
			s.wantPeak(1.25)
		})
	}
}

// These errors come from the kernel, and not from a hook.
func TestNoRoomToWrite(t *testing.T) {
	s := newSite(t)
	earlier := sorted(s.writeLines("earlier", 10))
	s.writeLines("in", 50_000)
	s.succeed(s.job("sort", "earlier", "out/result"))

	s.fail(s.job("small", "-overwrite", "in", "out/result").limit("-f 100"), "spill: write tmp: file too large")
	s.fail(s.job("sort", "-overwrite", "in", "out/result").limit("-f 100"), "part-r-00000: file too large")
	if s.wantLeft("out/result"); s.output("out/result") != earlier {
		t.Error("the earlier output is lost")
	}

	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	s.must(err)
	defer func() { _ = full.Close() }()
	p := s.job("sort", "earlier", "-")
	p.Stdout = full
	s.fail(p, "no space left on device")
}
