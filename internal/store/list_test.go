package store_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/internal/store"
)

// tree makes files, and links for "name->target", in a new working folder.
func tree(t *testing.T, names ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, name := range names {
		name, target, link := strings.Cut(name, "->")
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if link {
			if err := os.Symlink(target, name); err != nil {
				t.Skip(err)
			}
		} else if err := os.WriteFile(name, []byte(name), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestListLocal(t *testing.T) {
	tree(t, "d/a", "d/sub/b", "far/x", "far/deep/y", "links/file->../d/a", "links/dir->../far", "jump->far/deep",
		"loop/a", "loop/sub/back->..", "broken/a.txt", "broken/gone->nowhere", "ping/to->../pong", "pong/to->../ping")
	abs, _ := filepath.Abs("d")
	abs = filepath.ToSlash(abs)
	for patterns, want := range map[string]string{
		"d/ - d/a":      "d/a d/sub/b - d/a",
		"links":         "links/dir/deep/y links/dir/x links/file",
		"l*/dir/x":      "links/dir/x",
		"jump/../x":     "jump/../x",
		"d/s*/../a":     "d/sub/../a",
		"broken/*.txt":  "broken/a.txt",
		"loop/*/*/a":    "loop/sub/back/a",
		"file:" + abs:   abs + "/a " + abs + "/sub/b",
		"file://" + abs: abs + "/a " + abs + "/sub/b",

		"loop":                      "error: loop/sub/back is a symbolic link that loops back to loop",
		"ping":                      "error: loops back to ping",
		"broken":                    "error: broken/gone",
		"d/a/b":                     "error: d/a/b: file does not exist",
		"d/[a":                      "error: not a valid pattern",
		"- -":                       "error: only once",
		"ftp://host/x":              "error: no store for ftp://",
		"gs://bucket/x":             `error: import _ "github.com/faro-mapreduce/faro/store/gcs"`,
		"s3a://id:se/cret@b/x":      "error: s3a URLs cannot hold credentials",
		"s3://id:/secret@b/x":       "error: s3 URLs cannot hold credentials",
		strings.Repeat("{a,b}", 40): "error: more than 100000 alternatives",
	} {
		files, err := store.List(t.Context(), strings.Fields(patterns))
		if cause, fails := strings.CutPrefix(want, "error: "); fails {
			if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), cause) || strings.Contains(err.Error(), "cret") {
				t.Errorf("List(%s) = %v, want an error with %q", patterns, err, cause)
			}
			continue
		}
		var paths []string
		for _, f := range files {
			paths = append(paths, filepath.ToSlash(f.Path))
		}
		if got := strings.Join(paths, " "); err != nil || got != want {
			t.Errorf("List(%s) = %s, %v; want %s", patterns, got, err, want)
		}
	}
}

func TestReaches(t *testing.T) {
	tree(t, "in/a.txt", "old/part-r-00000", "alias->in", "via/link->../old", "far/x", "portal/far->../far")
	abs, _ := filepath.Abs("in")
	for _, c := range []struct {
		pattern, output string
		want            bool
	}{
		{"in", "out", false},
		{"in", "input", false},
		{"in", "in/out", true},
		{"in", "in/new/deep/out", true},
		{"in", "in/_out", false},
		{"in", "in/../out", false},
		{"in", "in", true},
		{".", "out", true},
		{abs, "./in/out/", true},
		{"file:" + filepath.ToSlash(abs), "in/out", true},
		{"alias", "in/out", true},
		{"in", "alias/out", true},
		{"via", "old", true},
		{"portal", "far/out", true},
		{"portal/*/*.txt", "far/out", false},
		{"old/part-r-00000", "old", true},
		{"old/part-*", "old", true},
		{"in/*.txt", "in/out", false},
		{"in/*", "in/out", true},
		{"*", "out", true},
		{"*/part-*", "out", true},
		{"{in,out/x}", "out", true},
		{"-", "-", false},
		{".", "-", false},
		{"s3://b/in", "s3a://b/in/out", true},
		{"s3://b/in", "s3://other/in/out", false},
		{"s3://b/in/*.gz", "s3://b/in/out", false},
		{"s3://b", "s3://b/out", true},
		{".", "s3://b/out", false},
	} {
		if _, got := store.Reaches([]string{c.pattern}, c.output); got != c.want {
			t.Errorf("Reaches(%s, %s) = %v", c.pattern, c.output, got)
		}
	}
}
