package faro_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		for name, text := range (tree{
			"lf":         "one\n\ntwo \xff\xfe\n",
			"crlf":       "one\r\n\r\ntwo \xff\xfe\r\n",
			"cr":         "one\r\rtwo \xff\xfe\r",
			"mixed":      "one\r\n\rtwo \xff\xfe\n",
			"unfinished": "one\n\ntwo \xff\xfe",
			"bom":        "\ufeffone\n\ntwo \xff\xfe\n",
			"bom.gz":     gzipped("\ufeffone\r\n\r\ntwo \xff\xfe"),
			"joined.GZ":  gzipped("one\r") + gzipped("") + gzipped("\n\ntw") + gzipped("o \xff\xfe\n"),
		}) {
			s.write(tree{name: text})
			s.Inputs = []string{s.path(name)}
			s.equal(kv(name, records(s, inputLines)), kv(name, []string{"one", "", "two \xff\xfe"}))
		}
	})
}

func TestWhichFilesAreReadAndInWhatOrder(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{
			"in/b.txt": "b", "in/a.txt": "a\n", "in/sub/c.log": "c", "in/z.txt.gz": gzipped("z"),
			"in/empty": "", "in/bom": "\ufeff", "in/_SUCCESS": "no", "in/.a.txt.crc": "no", "in/_logs/x": "no",
			"odd [1].txt": "odd",
		})
		for _, c := range []struct{ paths, want string }{
			{"in", "a b c z"},
			{"in/b.txt;in/a.txt;in/b.txt", "b a b"},
			{"in/*.txt", "a b"},
			{"in/*", "a b c z"},
			{"in/{sub/*,a.*}", "a c"},
			{"in/sub;in/[ab].txt", "c a b"},
			{"odd [1].txt", "odd"},
			{"in/empty;in/bom", ""},
		} {
			s.Inputs = nil
			for path := range strings.SplitSeq(c.paths, ";") {
				s.Inputs = append(s.Inputs, s.path(path))
			}
			s.equal(kv(c.paths, strings.Join(records(s, inputLines), " ")), kv(c.paths, c.want))
		}
	})
}

func TestFileAndOffset(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "first line\r\nsecond\n\nlast", "in/b.gz": gzipped("first line\nlast\n")})
		got := records(s, func(job *faro.Job) faro.Dataset[string] {
			return faro.Map(each(inputLines(job), strings.ToUpper), func(_ string, out *faro.Emitter[string]) error {
				out.Emit(fmt.Sprint(filepath.Base(out.File()), "@", out.Offset()))
				return nil
			})
		})
		s.equal(got, []string{"a@0", "a@12", "a@19", "a@20", "b.gz@0", "b.gz@11"})
	})
}

func TestEmptyInputGivesEmptyParts(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.check(os.Mkdir(s.path("in"), 0o777))
		s.Parts = 2
		s.run(func(job *faro.Job) error {
			faro.WriteText(inputLines(job), job.Output+"/lines")
			faro.WriteText(inputSums(job), job.Output+"/sums")
			faro.WriteText(faro.Sort(faro.FromSlice[int](job, nil)), job.Output+"/sorted")
			return nil
		})
		got := s.read("out")
		for _, part := range []string{"lines/part-m", "sums/part-r", "sorted/part-r"} {
			for _, name := range []string{part + "-00000", part + "-00001"} {
				if text, ok := got[name]; !ok || text != "" {
					s.Errorf("%s is not an empty file in %q", name, got)
				}
			}
		}
	})
}

func TestBadInputs(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		whole := gzipped(strings.Repeat("a 1\n", 100))
		s.write(tree{"good": "a 1\n", "cut.gz": whole[:len(whole)-6], "plain.gz": "a 1\nb 2\nc 3\n"})
		for name, clue := range map[string]string{
			"missing": "not exist", "*.csv": "matches no files", "cut.gz": "cut", "plain.gz": "gzip",
		} {
			s.Inputs = []string{s.path("good"), s.path(name)}
			err := s.fails(writing(inputSums), name, clue)
			s.equal(errors.Is(err, fs.ErrNotExist), name == "missing")
		}
		s.Inputs = nil
		_ = s.fails(writing(inputSums), "no input")
	})
}

func TestAMissingInputIsFoundBeforeAnyIsRead(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"in/a": "a\n"})
	_ = s.fails(writing(func(job *faro.Job) faro.Dataset[string] {
		first := each(inputLines(job), func(string) string { panic("a record was read") })
		return faro.Union(faro.Sort(first), faro.Lines(job, []string{s.path("missing")}))
	}), "missing")
}

func TestLongLines(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.Memory = 64 << 20
	longest := strings.Repeat("x", 2<<20)
	s.write(tree{"in/a": "z\n" + longest + "\r\nb\n"})
	s.run(writing(func(job *faro.Job) faro.Dataset[string] { return faro.Sort(inputLines(job)) }))
	s.equal(s.read("out")["part-r-00000"], "b\n"+longest+"\nz\n")

	s.Overwrite = true
	s.write(tree{"in/a": "z\n" + longest + "x\nb\n"})
	if err := s.fails(writing(inputLines), "in/a", "2", "MiB"); len(err.Error()) > 1000 {
		t.Errorf("the message takes %d bytes", len(err.Error()))
	}
}

func TestStandardInput(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"piped": "b 1\na 2\nb 3\n", "file": "a 10\n"})
	stdin := os.Stdin
	defer func() { os.Stdin = stdin }()
	var err error
	os.Stdin, err = os.Open(s.path("piped"))
	s.check(err)
	defer func() { _ = os.Stdin.Close() }()

	s.Inputs = []string{s.path("file"), "-"}
	got := records(s, func(job *faro.Job) faro.Dataset[faro.Pair[string, []int]] {
		return faro.Reduce(inputPairs(job), gatherAll)
	})
	s.equal(got, []faro.Pair[string, []int]{{"a", []int{10, 2}}, {"b", []int{1, 3}}})

	_ = s.fails(writing(func(job *faro.Job) faro.Dataset[string] {
		return faro.Union(inputLines(job), inputLines(job))
	}), "only once")
}

func TestOwnFormat(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "one\r\n", "in/b.gz": gzipped("two"), "in/c": "", "in/d": "\xef\xbb\xbf\x00", "in/e": "\xff\xfe\x01"})
		whole := func(job *faro.Job) faro.Dataset[faro.Pair[string, string]] {
			return faro.Read(job, job.Inputs, func(file io.Reader, out *faro.PairEmitter[string, string]) error {
				data, err := io.ReadAll(file)
				out.Emit(filepath.Base(out.File()), string(data))
				return err
			})
		}
		s.equal(records(s, whole), []faro.Pair[string, string]{
			{"a", "one\r\n"}, {"b.gz", "two"}, {"c", ""}, {"d", "\xef\xbb\xbf\x00"}, {"e", "\xff\xfe\x01"},
		})
	})
}

// Much code ignores a read error, as a bufio.Scanner loop without Err does.
func TestOwnFormatCannotMissAReadError(t *testing.T) {
	s := newSandbox(t)
	whole := gzipped(strings.Repeat("line\n", 100))
	s.write(tree{"in/cut.gz": whole[:len(whole)-6]})
	_ = s.fails(writing(func(job *faro.Job) faro.Dataset[int] {
		return faro.Read(job, job.Inputs, func(file io.Reader, out *faro.Emitter[int]) error {
			data, _ := io.ReadAll(file)
			out.Emit(len(data))
			return nil
		})
	}), "cut.gz")
}

func TestSideFiles(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"side/a.gz": gzipped("a\n"), "side/b": "b\n"})
	side := func(name string) func(*faro.Job) error {
		return func(job *faro.Job) error {
			text, err := job.ReadFile(s.path(name))
			faro.WriteText(faro.FromSlice(job, strings.Fields(string(text))), job.Output)
			return err
		}
	}
	_ = s.fails(side("side"), "2 files")
	_ = s.fails(side("side/c"), "side/c", "not exist")
	s.run(side("side/a.gz"))
	s.equal(s.read("out")["part-m-00000"], "a\n")
}

func TestSampleReadsTheStartOfEachInput(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"x/1": "a\n", "x/2.gz": gzipped("b\nc\n"), "y": "d\ne\nf\n"})
		s.Inputs, s.Sample = []string{s.path("x"), s.path("y")}, 2
		s.equal(records(s, inputLines), []string{"a", "b", "d", "e"})
	})
}

func TestEveryPlanReadsTheSameFiles(t *testing.T) {
	for _, reuseDataset := range []bool{true, false} {
		s := newSandbox(t)
		s.write(tree{"in/a": "a\n"})
		s.run(func(job *faro.Job) error {
			lines := inputLines(job)
			_, err := faro.Collect(faro.Distinct(lines))
			if s.write(tree{"in/b": "b\n"}); !reuseDataset {
				lines = inputLines(job)
			}
			faro.WriteText(lines, job.Output)
			return err
		})
		s.equal(s.parts(), []string{"a\n"})
	}
}
