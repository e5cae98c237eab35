package faro_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/format/csv"
	"github.com/faro-mapreduce/faro/format/jsonl"
	"github.com/faro-mapreduce/faro/format/parquet"
	"github.com/faro-mapreduce/faro/format/seqfile"
)

// captureStdout returns what run writes to standard output. Its test cannot be parallel.
func (s *sandbox) captureStdout(run func()) string {
	s.Helper()
	file, err := os.Create(filepath.Join(s.TempDir, "..", "stdout"))
	s.check(err)
	defer func(stdout *os.File) { os.Stdout, _ = stdout, file.Close() }(os.Stdout)
	os.Stdout = file
	run()
	data, err := os.ReadFile(file.Name())
	s.check(err)
	return string(data)
}

func TestStdoutIsOneFileForAnyPartCount(t *testing.T) {
	type row = faro.Pair[int, string]
	writers := map[string]func(faro.Dataset[row], string){
		"text": faro.WriteText[row], "jsonl": jsonl.Write[row], "parquet": parquet.Write[row],
		"csv":     func(rows faro.Dataset[row], path string) { csv.Write(rows, path) },
		"seqfile": func(rows faro.Dataset[row], path string) { seqfile.Write(rows, path) },
	}
	rows := upTo(300, func(i int) row { return kv(i, fmt.Sprint("value ", i)) })
	// Each has the same record order for any number of parts.
	datasets := map[string]func(*faro.Job) faro.Dataset[row]{
		"empty":  func(job *faro.Job) faro.Dataset[row] { return faro.FromSlice(job, rows[:0]) },
		"direct": func(job *faro.Job) faro.Dataset[row] { return faro.Sort(faro.FromSlice(job, rows)) },
		"shuffled": func(job *faro.Job) faro.Dataset[row] {
			return faro.Partition(faro.FromSlice(job, rows), func(key, parts int) int { return key * parts / len(rows) })
		},
	}
	for format, write := range writers {
		t.Run(format, func(t *testing.T) {
			for _, codec := range []string{"", "gzip", "zstd", "snappy", "lz4", "bzip2", "deflate"} {
				if format == "parquet" && slices.Contains([]string{"bzip2", "deflate"}, codec) {
					continue
				}
				for name, newDataset := range datasets {
					build := func(job *faro.Job) error {
						write(newDataset(job), job.Output)
						return nil
					}
					s := newSandbox(t)
					s.Compress = codec
					s.run(build)
					s.Output, s.Parts = "-", 4
					if actual, expected := s.captureStdout(func() { s.run(build) }), s.parts()[0]; actual != expected {
						t.Errorf("%s, codec %q: stdout has %d bytes that differ from the single part's %d", name, codec, len(actual), len(expected))
					}
				}
			}
		})
	}
}

func TestStdoutRejectsDirectoryLayoutsBeforeReading(t *testing.T) {
	type dataset = faro.Dataset[string]
	for name, c := range map[string]struct {
		write   func(lines dataset, output string)
		message string
	}{
		"subdirectory": {func(lines dataset, output string) { faro.WriteText(lines, output+"/a") }, "OUTPUT is standard output"},
		"sibling":      {func(lines dataset, output string) { faro.WriteText(lines, output+"_errors") }, "OUTPUT is standard output"},
		"two datasets": {func(lines dataset, output string) {
			faro.WriteText(lines, output)
			faro.WriteText(lines, output+"/")
		}, "both write to"},
		"InFolders": {func(lines dataset, output string) {
			faro.WriteText(faro.Union(lines, each(faro.InFolders(lines, "k", itself), itself)), output)
		}, "InFolders"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			t.Chdir(s.dir)
			s.Output = "-"
			s.equal(s.captureStdout(func() {
				_ = s.fails(func(job *faro.Job) error {
					c.write(faro.Map(faro.FromSlice(job, []string{"a"}), func(string, *faro.Emitter[string]) error {
						return errors.New("a record was read")
					}), job.Output)
					return nil
				}, c.message, "stdout_test.go")
			}), "")
		})
	}
}

func TestStdoutRejectsMaterializedInFolders(t *testing.T) {
	s := newSandbox(t)
	s.Output = "-"
	s.equal(s.captureStdout(func() {
		_ = s.fails(func(job *faro.Job) error {
			lines := faro.FromSlice(job, []string{"a"})
			routed := each(faro.InFolders(lines, "k", itself), itself)
			s.check(faro.Keep(routed))
			faro.WriteText(faro.Union(lines, routed), job.Output)
			return nil
		}, "InFolders", "standard output")
	}), "")
}

func TestStdoutBesideDirectoryOutput(t *testing.T) {
	s := newSandbox(t)
	t.Chdir(s.dir)
	s.Output = "-"
	s.equal(s.captureStdout(func() {
		s.run(func(job *faro.Job) error {
			lines := faro.FromSlice(job, []string{"a"})
			faro.WriteText(lines, job.Output+"/")
			faro.WriteText(faro.InFolders(lines, "k", itself), "./-")
			return nil
		})
	}), "a\n")
	s.equal(s.read("-"), tree{"_SUCCESS": "", "k=a/part-m-00000": "a\n"})
}
