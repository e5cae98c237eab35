//go:build interop

// Package streaming compares faro stream with Hadoop Streaming and with mrjob.
package streaming

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/internal/input"
	"github.com/faro-mapreduce/faro/internal/seqfile"
	"github.com/faro-mapreduce/faro/internal/store"
	"github.com/faro-mapreduce/faro/interop/internal/hadoop"
)

func buildFaro(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "faro")
	hadoop.Output(t, exec.CommandContext(t.Context(), "go", "build", "-o", path, "../../cmd/faro"))
	return path
}

// A fixture runs jobs with both tools in one working directory.
type fixture struct{ faroPath, workDirectory, outputDirectory string }

func newFixture(t *testing.T) fixture { return fixture{buildFaro(t), workFolder(t), t.TempDir()} }

func (f fixture) getOutputPath(tool string, j job) string {
	return filepath.Join(f.outputDirectory, tool, regexp.MustCompile(`\W+`).ReplaceAllString(j.name, "-"))
}

// runHadoop runs jobs in one JVM, and returns "exit CODE" for each.
func (f fixture) runHadoop(t *testing.T, jobs []job) []string {
	var commandLines []string
	for _, j := range jobs {
		// Local mode opens no port. By default its client polls a job only once a second.
		settings := []string{
			"-D", "hadoop.tmp.dir=" + f.outputDirectory, "-D", "mapreduce.jobtracker.staging.root.dir=" + f.outputDirectory,
			"-D", "mapreduce.task.io.sort.mb=2",
			"-D", "mapreduce.client.progressmonitor.pollinterval=10", "-D", "mapreduce.client.completion.pollinterval=10",
		}
		args := slices.Concat(settings, arguments(j.options), []string{"-output", f.getOutputPath("hadoop", j)})
		commandLines = append(commandLines, strings.Join(args, "\x00"))
	}
	listFile := filepath.Join(f.outputDirectory, "jobs")
	must(t, os.WriteFile(listFile, []byte(strings.Join(commandLines, "\x01")), 0o644))
	java := hadoop.Compile(t, "testdata/Jobs.java").Java(t, "-Djava.io.tmpdir="+f.outputDirectory, "Jobs", listFile)
	java.Dir = f.workDirectory
	return regexp.MustCompile(`(?m)^exit \d+$`).FindAllString(hadoop.Output(t, java), -1)
}

func (f fixture) newFaroCommand(t *testing.T, j job) *exec.Cmd {
	args := slices.Concat([]string{"stream"}, arguments(j.options), []string{"-output", f.getOutputPath("faro", j)})
	cmd := exec.CommandContext(t.Context(), f.faroPath, args...)
	cmd.Dir = f.workDirectory
	return cmd
}

func TestUnreadInputFailsAsInHadoop(t *testing.T) {
	f := newFixture(t)
	exits := f.runHadoop(t, unreadInputJobs)
	for i, j := range unreadInputJobs {
		t.Run(j.name, func(t *testing.T) {
			if exits[i] != "exit 1" {
				t.Errorf("Hadoop ended with %s; expected exit 1", exits[i])
			}
			if log, err := f.newFaroCommand(t, j).CombinedOutput(); err == nil || !bytes.Contains(log, []byte("standard input unread")) {
				t.Errorf("faro ended with %v; expected a failure for unread input:\n%s", err, log)
			}
		})
	}
}

func TestSamePartFilesAsHadoop(t *testing.T) {
	f := newFixture(t)
	exits := f.runHadoop(t, jobs)
	for i, j := range jobs {
		t.Run(j.name, func(t *testing.T) {
			if exits[i] != "exit 0" {
				t.Fatalf("Hadoop ended with %s", exits[i])
			}
			hadoop.Output(t, f.newFaroCommand(t, j))

			got, want := parts(t, f.getOutputPath("faro", j), j.keyFields), parts(t, f.getOutputPath("hadoop", j), j.keyFields)
			names := slices.Sorted(maps.Keys(want))
			if gotNames := slices.Sorted(maps.Keys(got)); !slices.Equal(gotNames, names) {
				t.Fatalf("faro wrote %q, and Hadoop %q", gotNames, names)
			}
			for _, name := range names {
				if g, w := got[name], want[name]; !slices.Equal(g, w) {
					line := 0
					for line < min(len(g), len(w)) && g[line] == w[line] {
						line++
					}
					t.Errorf("%s, line %d:\nfaro:   %.300q\nHadoop: %.300q", name, line+1, strings.Join(g[line:], ""), strings.Join(w[line:], ""))
				}
			}
		})
	}
}

// parts returns the lines of each part file in dir, decompressed. Neighbours that
// share keyFields fields are sorted.
func parts(t *testing.T, dir string, keyFields int) map[string][]string {
	paths, err := filepath.Glob(filepath.Join(dir, "part-*"))
	must(t, err)
	key := func(line string) string {
		fields := strings.Split(line, "\t")
		return strings.Join(fields[:min(len(fields), keyFields)], "\t")
	}
	all := map[string][]string{}
	for _, path := range paths {
		lines := slices.Collect(strings.Lines(content(t, path)))
		for start, end := 0, 0; keyFields > 0 && start < len(lines); start = end {
			for end < len(lines) && key(lines[end]) == key(lines[start]) {
				end++
			}
			slices.Sort(lines[start:end])
		}
		all[filepath.Base(path)] = lines
	}
	return all
}

// content returns a text file, or the header and the records of a SequenceFile.
func content(t *testing.T, path string) string {
	files, err := store.List(t.Context(), []string{path})
	must(t, err)
	plain, err := input.Decoded(t.Context(), files[0], "utf-8")
	must(t, err)
	data, err := io.ReadAll(plain)
	must(t, err, plain.Close())
	if !bytes.HasPrefix(data, []byte(seqfile.Magic)) {
		return string(data)
	}

	file, err := store.Open(t.Context(), files[0])
	must(t, err)
	records, err := seqfile.NewReader(file, 0, files[0].Size, 1<<20)
	must(t, err)
	defer func() { must(t, records.Close(), file.Close()) }()
	text := fmt.Sprintln(records.Header)
	for {
		key, value, err := records.Next()
		if errors.Is(err, io.EOF) {
			return text
		}
		must(t, err)
		text += fmt.Sprintf("%q\t%q\n", key, value)
	}
}
