package faro_test

import (
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/format/csv"
	"github.com/faro-mapreduce/faro/internal/disk"
	"github.com/faro-mapreduce/faro/internal/engine"
)

// findGlobMatches returns the paths that **/*.csv* or **/part-* matches.
func (s *sandbox) findGlobMatches() (paths []string) {
	_ = fs.WalkDir(os.DirFS(s.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (strings.Contains(entry.Name(), ".csv") || strings.HasPrefix(entry.Name(), "part-")) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// writeCSVOutputs writes OUTPUT and a subdirectory, and then runs the plan.
func writeCSVOutputs(job *faro.Job) error {
	rows := faro.FromSlice(job, []struct{ N int }{{1}, {2}})
	csv.Write(rows, job.Output)
	csv.Write(rows, job.Output+"/copy.csv")
	return faro.Keep(rows)
}

func TestGlobsDoNotMatchStagedFiles(t *testing.T) {
	for _, runner := range []string{"local", "cluster"} {
		t.Run(runner, func(t *testing.T) {
			s := newSandbox(t)
			if runner == "cluster" {
				s.ctx = engine.WithCluster(s.ctx, newCluster(1, 1<<20, writeCSVOutputs))
			}
			s.run(func(job *faro.Job) error {
				s.check(writeCSVOutputs(job))
				s.equal(slices.Contains(slices.Collect(maps.Values(s.read("."))), "N\n1\n2\n"), true)
				s.equal(s.findGlobMatches(), []string(nil))
				return nil
			})
			s.equal(s.findGlobMatches(), []string{"out/copy.csv", "out/copy.csv/part-m-00000.csv", "out/part-m-00000.csv"})
		})
	}
}

func TestGlobsDoNotMatchReplacedOutputDuringDeletion(t *testing.T) {
	s := newSandbox(t)
	s.Overwrite = true
	s.run(writeCSVOutputs)
	expected, deletionCount := s.findGlobMatches(), 0
	s.ctx = disk.WithFaults(s.ctx, func(op, _ string) error {
		if op == "remove" {
			deletionCount++
			s.equal(s.findGlobMatches(), expected)
		}
		return nil
	})
	s.run(writeCSVOutputs)
	s.equal(deletionCount > 0, true)
}
