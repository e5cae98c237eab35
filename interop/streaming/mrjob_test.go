//go:build interop

package streaming

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/interop/internal/hadoop"
)

// mrjob's Hadoop runner writes the command lines, and faro runs them unchanged.
func TestMrjobGetsItsOwnAnswer(t *testing.T) {
	prose, faro := filepath.Join(workFolder(t), "prose.txt"), buildFaro(t)
	launcher, err := filepath.Abs("testdata/hadoop.sh")
	must(t, err)
	answer := func(options ...string) []string {
		cmd := hadoop.Python(t, slices.Concat([]string{"testdata/followers.py", "--no-conf", prose}, options)...)
		cmd.Env = append(os.Environ(), "FARO="+faro, "TMPDIR="+t.TempDir())
		// Streaming ends a line with a tab if all of it is the key, as with SORT_VALUES.
		return slices.Sorted(strings.Lines(strings.ReplaceAll(hadoop.Output(t, cmd), "\t\n", "\n")))
	}
	want := answer("-r", "inline")
	got := answer("-r", "hadoop", "--hadoop-bin", launcher, "--hadoop-streaming-jar", "none.jar",
		"--hadoop-tmp-dir", "file://"+t.TempDir(), "--python-bin", hadoop.Installed(t, "venv/bin/python"),
		"--no-read-logs", "-D", "mapreduce.job.reduces=2")
	if len(want) < 30 || !slices.Equal(got, want) {
		t.Errorf("under faro:\n%s\nby itself:\n%s", strings.Join(got, ""), strings.Join(want, ""))
	}
}
