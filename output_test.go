package faro_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/faro-mapreduce/faro"
)

func TestPartsAreHadoops(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		// Hadoop hashes these keys to 128, 129, 127791473 and -1017.
		s.write(tree{"in/a": "é 4\nhello 3\nb 2\na 1\n"})
		s.Parts = 5
		s.run(writing(inputSums))
		s.equal(s.read("out"), tree{
			"_SUCCESS": "", "part-r-00000": "", "part-r-00001": "é\t4\n", "part-r-00002": "",
			"part-r-00003": "a\t1\nhello\t3\n", "part-r-00004": "b\t2\n",
		})
	})
}

// parts returns the part files of the output, in order.
func (s *sandbox) parts() (texts []string) {
	files := s.read("out")
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasPrefix(name, "part-") {
			texts = append(texts, files[name])
		}
	}
	return texts
}

func TestMapOnlyOutputKeepsInputOrder(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		a, b := strings.Repeat("from a\n", 20), strings.Repeat("from\tb\n", 30)
		s.write(tree{"in/a": a, "in/b.gz": gzipped(b), "in/c": a})
		s.Parts = 3
		s.run(writing(inputLines))
		s.equal(strings.Join(s.parts(), ""), a+b+a)
		s.equal(slices.Sorted(maps.Keys(s.read("out"))), []string{"_SUCCESS", "part-m-00000", "part-m-00001", "part-m-00002"})
	})
}

func TestOneJobsOutputIsTheNextOnesInput(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "b\na\n"})
		s.Parts = 3 // so that one is empty
		for _, codec := range []string{"", "gzip", "zstd", "bzip2", "snappy", "lz4", "deflate"} {
			s.Compress, s.Output = codec, s.path("out-"+codec)
			s.run(writing(func(job *faro.Job) faro.Dataset[string] { return faro.Sort(inputLines(job)) }))
			s.Inputs = []string{s.Output}
		}
		s.equal(records(s, inputLines), []string{"a", "b"})
	})
}

func TestOutputsThatAreRefused(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"in/a": "a 1\n", "file": "mine", "mine/notes.txt": "mine", "mixed/_SUCCESS": "", "mixed/notes.txt": "mine"})
	s.check(os.Mkdir(s.path("empty"), 0o777))
	for _, c := range []struct {
		input, output string
		overwrite     bool
		clue          string
	}{
		{"in", "empty", false, "exists"},
		{"in", "mine", false, "exists"},
		{"in", "mine", true, "notes.txt"},
		{"in", "mixed", true, "notes.txt"},
		{"in", "file", true, "file"},
		{"in", "in", true, "overlaps"},
		{"in", "in/out", false, "overlaps"},
		{"in/a", "in", true, "overlaps"},
		{"i*", "into", false, "overlaps"},
	} {
		s.Inputs, s.Output, s.Overwrite = []string{s.path(c.input)}, s.path(c.output), c.overwrite
		_ = s.fails(writing(inputSums), c.output, c.clue)
	}
}

func TestOverwriteWaitsForSuccess(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "a 1\n"})
		s.Parts = 2
		s.run(writing(inputSums))

		s.Parts, s.Overwrite = 1, true
		s.write(tree{"in/b": "a two\n"})
		_ = s.fails(writing(inputSums), "two")

		s.write(tree{"in/b": "a 2\n"})
		s.run(writing(inputSums))
		s.equal(s.read("out"), tree{"_SUCCESS": "", "part-r-00000": "a\t3\n"})
	})
}

func TestOutputsAppearTogether(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "a 1\n"})
		build := func(last error) func(*faro.Job) error {
			return func(job *faro.Job) error {
				sums := inputSums(job)
				faro.WriteText(inputLines(job), job.Output)
				faro.WriteText(sums, job.Output+"/sums")
				faro.WriteText(sums, s.path("elsewhere"))
				s.check(faro.Keep(sums))
				for _, name := range []string{"out", "elsewhere"} {
					if _, err := os.Stat(s.path(name)); err == nil {
						s.Errorf("%s is there before the job has ended", name)
					}
				}
				return last
			}
		}
		_ = s.fails(build(errors.New("second thoughts")), "second thoughts")
		s.run(build(nil))
		s.equal(s.read("out"), tree{"_SUCCESS": "", "part-m-00000": "a 1\n", "sums/part-r-00000": "a\t1\n"})
		s.equal(s.read("elsewhere"), tree{"_SUCCESS": "", "part-r-00000": "a\t1\n"})
	})
}

func TestTwoOutputsCannotShareAFolder(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"in/a": "a 1\n"})
	_ = s.fails(func(job *faro.Job) error {
		faro.WriteText(inputSums(job), job.Output)
		faro.WriteText(inputLines(job), job.Output+"/")
		return nil
	}, "both write to", "output_test.go")
}

func TestSeparatorsInsideFields(t *testing.T) {
	s := newSandbox(t)
	_ = s.fails(writing(func(job *faro.Job) faro.Dataset[faro.Pair[string, string]] {
		return faro.FromSlice(job, []faro.Pair[string, string]{{"fine", "x"}, {"culprit", "x\ty"}})
	}), `"culprit"`, "a tab")
	_ = s.fails(writing(func(job *faro.Job) faro.Dataset[string] {
		return faro.FromSlice(job, []string{"two\nlines"})
	}), "line feed")
	s.run(writing(func(job *faro.Job) faro.Dataset[faro.Pair[string, faro.Raw]] {
		return faro.FromSlice(job, []faro.Pair[string, faro.Raw]{{"k", "x\ty\nz"}})
	}))
	s.equal(s.parts(), []string{"k\tx\ty\nz\n"})
}

func TestPartition(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "ccc 1\nb 2\naa 3\na 4\nbb 5\n"})
		s.Parts = 3
		by := func(part func(key string, parts int) int) func(*faro.Job) error {
			return writing(func(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
				return faro.Partition(inputSums(job), part)
			})
		}
		_ = s.fails(by(func(key string, _ int) int { return len(key) }), `"ccc"`, "part 3")
		_ = s.fails(by(func(key string, _ int) int { return 2 - len(key) }), `"ccc"`, "part -1")
		s.run(by(func(key string, parts int) int { return len(key) % parts }))
		s.equal(s.parts(), []string{"ccc\t1\n", "a\t4\nb\t2\n", "aa\t3\nbb\t5\n"})
	})
}

// In Hadoop the partitioner does come before the reducer.
func TestAPartitionThatAShuffleWouldUndoIsRefused(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"in/a": "a 1\n"})
	_ = s.fails(writing(func(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
		return faro.Reduce(faro.Partition(inputPairs(job), func(string, int) int { return 0 }), addUp)
	}), "Partition at output_test.go", "no effect")
}

func TestNestedFolders(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "b 1\na 2\nb 2\na 1\nb 3\n"})
		s.run(writing(func(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
			byKey := faro.InFolders(inputPairs(job), "key", func(p faro.Pair[string, int]) string { return p.Key })
			return faro.InFolders(byKey, "odd", func(p faro.Pair[string, int]) string { return fmt.Sprint(p.Value%2 == 1) })
		}))
		s.equal(s.read("out"), tree{
			"_SUCCESS":                     "",
			"key=a/odd=false/part-m-00000": "a\t2\n", "key=a/odd=true/part-m-00000": "a\t1\n",
			"key=b/odd=false/part-m-00000": "b\t2\n", "key=b/odd=true/part-m-00000": "b\t1\nb\t3\n",
		})
	})
}

func TestFolderNamesStayInsideTheOutput(t *testing.T) {
	s := newSandbox(t)
	names := []string{"..", "../../up", "/root", `a\b`, "a/b", "a%2Fb", "_SUCCESS", "c:", "x\x00y", "x\ny", "\xff", "é", "end. "}
	inFolders := func(names ...string) func(*faro.Job) error {
		return writing(func(job *faro.Job) faro.Dataset[int] {
			return faro.InFolders(faro.FromSlice(job, upTo(len(names), itself)), "k", func(i int) string { return names[i] })
		})
	}
	_ = s.fails(inFolders(strings.Repeat("/", 100)), "255 bytes")
	s.run(inFolders(names...))
	got, want := tree{}, tree{}
	for i, name := range names {
		want["out/k="+name] = fmt.Sprintln(i)
	}
	for file, text := range s.read(".") {
		if file != "out/_SUCCESS" {
			s.equal(strings.Count(file, "/"), 2)
			folder, err := url.PathUnescape(path.Dir(file))
			s.check(err)
			got[folder] = text
		}
	}
	s.equal(got, want)
}

func TestOverwriteSparesYesterdaysFolder(t *testing.T) {
	s := newSandbox(t)
	days := func(days ...string) func(*faro.Job) error {
		return writing(func(job *faro.Job) faro.Dataset[string] {
			return faro.InFolders(faro.FromSlice(job, days), "day", itself)
		})
	}
	s.Overwrite = true
	s.run(days("mon"))
	_ = s.fails(days("tue"), "day=mon", "-drop-folders")
	_ = s.fails(days(), "day=mon")
	s.run(days("mon", "tue"))
	s.DropFolders = true
	s.run(days("wed"))
	s.equal(s.read("out"), tree{"_SUCCESS": "", "day=wed/part-m-00000": "wed\n"})
}

// A journal is a sink that notes what is done to it.
type journal struct {
	mu      sync.Mutex
	parts   map[int][]int
	endings []string
	failIn  string
}

func (j *journal) outcome(method string) error {
	if j.failIn == method {
		return errors.New(method + " went wrong")
	}
	return nil
}

func (j *journal) WritePart(_ context.Context, part int, records iter.Seq[int]) error {
	all := slices.Collect(records)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.parts[part] = all
	return j.outcome("WritePart")
}

func (j *journal) Commit(context.Context) error {
	j.endings = append(j.endings, "Commit")
	return j.outcome("Commit")
}

func (j *journal) Abort() error {
	j.endings = append(j.endings, "Abort")
	return nil
}

func TestOwnSink(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.Parts = 2
		var sink *journal
		build := func(failIn string) func(*faro.Job) error {
			sink = &journal{parts: map[int][]int{}, failIn: failIn}
			return func(job *faro.Job) error {
				sorted := faro.Sort(faro.FromSlice(job, []int{4, 2, 3, 1}))
				faro.WriteTo(sorted, sink)
				faro.WriteText(sorted, job.Output)
				return errors.Join(faro.Keep(sorted), sink.outcome("build"))
			}
		}
		for failIn, want := range map[string][]string{"WritePart": {"Abort"}, "build": {"Abort"}, "Commit": {"Commit", "Abort"}} {
			_ = s.fails(build(failIn), failIn+" went wrong")
			s.equal(sink.endings, want)
		}
		s.run(build(""))
		s.equal(sink.endings, []string{"Commit"})
		s.equal(sink.parts, map[int][]int{0: {1, 2}, 1: {3, 4}})
	})
}

func TestSinkIsNotCommittedIfFilesCannotBePublished(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"out/_SUCCESS": "", "out/day=mon/part-m-00000": "mon\n"})
	s.Overwrite = true
	sink := &journal{parts: map[int][]int{}}
	_ = s.fails(func(job *faro.Job) error {
		numbers := faro.FromSlice(job, []int{1})
		faro.WriteTo(numbers, sink)
		faro.WriteText(numbers, job.Output)
		return nil
	}, "day=mon")
	s.equal(sink.endings, []string{"Abort"})
}
