package faro_test

import (
	"cmp"
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/format/seqfile"
	"github.com/faro-mapreduce/faro/internal/engine"
)

// rejected returns out/_rejected with short paths, and without the causes.
func (s *sandbox) rejected() (list []string) {
	for line := range strings.Lines(s.read("out")["_rejected"]) {
		f := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 4)
		list = append(list, filepath.Base(f[0])+":"+f[1]+" "+f[3])
	}
	return list
}

func TestSkipBad(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "a 1\r\nx one\r\nb 2\r\ny\ttwo", "in/b.gz": gzipped("a 3\n\nb 4\n")})
		_ = s.fails(writing(inputSums), "invalid syntax")
		s.SkipBad = 2
		_ = s.fails(writing(inputSums), "invalid syntax", "skip-bad")

		s.SkipBad = 3
		report := s.run(writing(inputSums))
		s.equal(s.parts(), []string{"a\t4\nb\t6\n"})
		s.equal(s.rejected(), []string{"a:2 x one", "a:4 y\ttwo", "b.gz:2 "})
		s.equal(strings.Count(s.read("out")["_rejected"], "invalid syntax"), 3)
		s.equal([]int64{report.Totals.MapInput, report.Totals.Rejected, report.Totals.MapOutput}, []int64{7, 3, 4})

		s.Inputs, s.Overwrite = []string{s.path("clean")}, true
		s.write(tree{"clean": "a 1\n"})
		s.run(writing(inputSums))
		s.equal(s.read("out"), tree{"_SUCCESS": "", "part-r-00000": "a\t1\n"})
	})
}

func TestARejectedRecordLeavesNoTrace(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "a b\nc d panic\ne error f\na\n"})
		s.SkipBad = 2
		report := s.run(func(job *faro.Job) error {
			words := faro.Map(inputLines(job), func(line string, out *faro.Emitter[[]byte]) error {
				var word []byte
				for w := range strings.FieldsSeq(line) {
					word = append(word[:0], w...)
					out.Count("Words", 1)
					out.Emit(word)
				}
				return nil
			})
			ones := faro.Map(words, func(word []byte, out *faro.PairEmitter[string, int]) error {
				out.Count("Word "+string(word), 1)
				switch out.Emit(string(word), 1); string(word) {
				case "panic":
					panic("boom")
				case "error":
					return errRefused
				}
				return nil
			})
			faro.WriteText(faro.InFolders(words, "w", func(w []byte) string { return string(w) }), job.Output+"/words")
			faro.WriteText(faro.Reduce(faro.Combine(ones, addUp), addUp), job.Output)
			return nil
		})
		s.equal(s.rejected(), []string{"a:2 c d panic", "a:3 e error f"})
		s.equal(s.parts(), []string{"a\t2\nb\t1\n"})
		s.equal(s.read("out/words"), tree{"w=a/part-m-00000": "a\na\n", "w=b/part-m-00000": "b\n"})
		s.equal(report.Counters, map[string]int64{"Words": 3, "Word a": 2, "Word b": 1})
	})
}

func TestSkipBadExcusesOnlyInputRecords(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		whole := gzipped("a 1\n")
		s.write(tree{"in/a": "a 1\n", "tabbed": "a\tb 1\n", "cut.gz": whole[:len(whole)-6]})
		s.SkipBad = 100
		_ = s.fails(writing(func(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
			return faro.Reduce(inputPairs(job), func(string, faro.Values[int], *faro.Emitter[int]) error { return errRefused })
		}), "refused")
		_ = s.fails(writing(func(job *faro.Job) faro.Dataset[int] {
			return faro.MapWith(inputLines(job), func(*faro.Task) (func(string, *faro.Emitter[int]) error, error) {
				return nil, errRefused
			})
		}), "refused")
		s.Inputs = []string{s.path("tabbed")}
		_ = s.fails(writing(inputPairs), "tabbed:1", "a tab")
		s.Inputs = []string{s.path("cut.gz")}
		_ = s.fails(writing(inputSums), "cut.gz")
	})
}

func TestARecordIsRejectedOnceThoughItIsReadTwice(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "a 1\nbad\nb 2\n"})
		s.SkipBad = 1
		report := s.run(func(job *faro.Job) error {
			pairs := inputPairs(job)
			err := faro.Keep(faro.Reduce(pairs, addUp))
			faro.WriteText(pairs, job.Output)
			return err
		})
		s.equal(s.parts(), []string{"a\t1\nb\t2\n"})
		s.equal(s.rejected(), []string{"a:2 bad"})
		s.equal(report.Totals.Rejected, int64(1))
	})
}

func TestSkipBadAfterKeep(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "a 1\nbad\nb 2\n"})
		s.SkipBad = 1
		s.run(func(job *faro.Job) error {
			sums := inputSums(job)
			err := faro.Keep(sums)
			faro.WriteText(sums, job.Output+"/sums")
			return err
		})
		s.equal(s.rejected(), []string{"a:2 bad"})
	})
}

func TestCountsOutsideARecordSurviveItsRejection(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"in/a": "bad\n1\n"})
	s.SkipBad = 1
	report := s.run(writing(func(job *faro.Job) faro.Dataset[int] {
		return faro.MapWith(inputLines(job), func(task *faro.Task) (func(string, *faro.Emitter[int]) error, error) {
			task.Count("Set-ups", 1)
			return func(line string, out *faro.Emitter[int]) error {
				out.Count("Lines", 1)
				_, err := strconv.Atoi(line)
				return err
			}, nil
		})
	}))
	s.equal(report.Counters, map[string]int64{"Set-ups": 1, "Lines": 1})
}

func parseNumbers(lines faro.Dataset[string]) faro.Dataset[int] {
	return faro.Map(lines, func(line string, out *faro.Emitter[int]) error {
		n, err := strconv.Atoi(line)
		out.Emit(n)
		return err
	})
}

// runEverywhere runs build in one process, on a cluster and with checkpoints, and calls check after each.
func (s *sandbox) runEverywhere(build func(*faro.Job) error, check func(faro.Report)) {
	s.Helper()
	runner := *s
	runner.Overwrite, runner.Parts = true, 1
	for _, runner.ctx = range []context.Context{
		s.ctx, engine.WithCluster(s.ctx, newCluster(1, 16<<10, build)), engine.WithResume(s.ctx, s.TempDir+"-stages", nil),
	} {
		check(runner.run(build))
	}
}

func TestSkipBadCountsRecordOnceAcrossPlans(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "1\nx\n2\n", "in/b.gz": gzipped("y\n3\n")})
		job := func(job *faro.Job) error {
			lines := inputLines(job)
			_, firstErr := faro.Collect(faro.Top(parseNumbers(lines), 1, itself))
			_, secondErr := faro.Collect(parseNumbers(inputLines(job)))
			faro.WriteText(parseNumbers(lines), job.Output)
			return cmp.Or(firstErr, secondErr)
		}
		s.SkipBad = 2
		s.runEverywhere(job, func(report faro.Report) {
			s.equal(s.parts(), []string{"1\n2\n3\n"})
			s.equal(s.rejected(), []string{"a:2 x", "b.gz:1 y"})
			s.equal(report.Totals.Rejected, int64(2))
		})
	})
}

func TestSkipBadLimitCoversAllPlans(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"in/a": "1\nx\n", "other": "y\n"})
	s.SkipBad = 1
	_ = s.fails(func(job *faro.Job) error {
		err := faro.Keep(parseNumbers(inputLines(job)))
		faro.WriteText(parseNumbers(faro.Lines(job, []string{s.path("other")})), job.Output)
		return err
	}, "other:1", "skip-bad")
}

func TestSkipBadAppliesAfterCollect(t *testing.T) {
	type words = faro.Dataset[string]
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "1 2\n3 3 3 3 3 3 3 3 3 3 x 4\n5\n", "in/b.gz": gzipped("6\ny\n")})
		s.SkipBad = 2
		for _, store := range []func(lines, words words) error{
			func(lines, _ words) error { return faro.Keep(lines) },
			func(_, words words) error { _, err := faro.Collect(words); return err },
			func(_, words words) error { _, err := faro.Collect(faro.Distinct(words)); return err },
			func(lines, words words) error { return cmp.Or(faro.Keep(lines), faro.Keep(words)) },
		} {
			s.runEverywhere(func(job *faro.Job) error {
				lines := inputLines(job)
				words := faro.Map(lines, func(line string, out *faro.Emitter[string]) error {
					for word := range strings.FieldsSeq(line) {
						out.Emit(word)
					}
					return nil
				})
				err := store(lines, words)
				faro.WriteText(parseNumbers(words), job.Output)
				return err
			}, func(report faro.Report) {
				s.equal(s.parts(), []string{"1\n2\n5\n6\n"})
				s.equal(s.rejected(), []string{"a:2 3 3 3 3 3 3 3 3 3 3 x 4", "b.gz:2 y"})
				s.equal(report.Totals.Rejected, int64(2))
			})
		}
	})
}

func TestSkipBadExcludesStoredShuffleOutput(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"in/a": "1\n", "other": "x\n"})
	s.SkipBad = 10
	_ = s.fails(func(job *faro.Job) error {
		lines := faro.Union(inputLines(job), faro.Sort(faro.Lines(job, []string{s.path("other")})))
		err := faro.Keep(lines)
		faro.WriteText(parseNumbers(lines), job.Output)
		return err
	}, "invalid syntax")
}

// The records of one SequenceFile block share an offset.
func TestSkipBadDistinguishesRecordsAtOneOffset(t *testing.T) {
	type pair = faro.Pair[string, string]
	s := newSandbox(t)
	s.Output, s.Compress = s.path("blocks"), "gzip"
	s.run(func(job *faro.Job) error {
		seqfile.Write(faro.FromSlice(job, []pair{{"a", "x"}, {"b", "1"}, {"c", "y"}}), job.Output)
		return nil
	})
	s.Output, s.Compress, s.SkipBad = s.path("out"), "", 2
	report := s.run(func(job *faro.Job) error {
		values := each(seqfile.Read[string, string](job, []string{s.path("blocks")}), func(p pair) string { return p.Value })
		err := faro.Keep(values)
		faro.WriteText(parseNumbers(values), job.Output)
		return err
	})
	s.equal(s.parts(), []string{"1\n"})
	s.equal(report.Totals.Rejected, int64(2))
}

func TestSkipBadDoesNotLowerCollectLimit(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write(tree{"in/a": strings.Repeat(strings.Repeat("x", 1<<20)+"\n", 20)})
	s.Memory, s.SkipBad = 64<<20, 1
	lengths := records(s, func(job *faro.Job) faro.Dataset[int] {
		return each(inputLines(job), func(line string) int { return len(line) })
	})
	s.equal(len(lengths), 20)
}
