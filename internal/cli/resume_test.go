//go:build unix

package cli_test

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestResumeDetectsChanges(t *testing.T) {
	// replace gives name new text, and keeps its size and modification time.
	replace := func(s shell, name string, newInode bool) {
		path := filepath.Join(s.dir, name)
		info, err := os.Stat(path)
		if newInode {
			err = errors.Join(err, os.Rename(path, path+".old"))
		}
		s.write(name, "new")
		if err := cmp.Or(err, os.Chtimes(path, info.ModTime(), info.ModTime())); err != nil {
			s.Fatal(err)
		}
	}
	for _, c := range []struct {
		name, input, variable string
		change                func(s *shell)
		expected              string
	}{
		{name: "nothing", input: "old", expected: "old"},
		{name: "ignored variable", input: "old", variable: "SSH_TTY=/dev/pts/9", expected: "old"},
		{name: "variable", input: "environment", variable: "FARO_TEST_VALUE=new", expected: "new"},
		{name: "rewritten input", input: "old", change: func(s *shell) { replace(*s, "in", false) }, expected: "new"},
		{name: "replaced input", input: "old", change: func(s *shell) { replace(*s, "in", true) }, expected: "new"},
		{name: "file that a task read", input: "task file", change: func(s *shell) { s.write("side", "new") }, expected: "new"},
		{name: "working directory", input: "relative", expected: "new", change: func(s *shell) {
			s.dir = s.TempDir()
			s.write("side", "new")
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newShell(t, c.input)
			first := s
			args := strings.ReplaceAll("-resume DIR/stages -report DIR/run.json DIR/in DIR/out", "DIR", s.dir)
			s.write("side", "old")
			s.write("crash", "")
			s.run(3, args)
			if err := os.Remove(filepath.Join(s.dir, "crash")); err != nil {
				t.Fatal(err)
			}
			if c.change != nil {
				c.change(&s)
			}
			cmd, stderr := s.command(args)
			if c.variable != "" {
				cmd.Env = append(cmd.Env, c.variable)
			}
			if err := cmd.Run(); err != nil {
				t.Fatalf("%v\n%s", err, stderr)
			}
			actual, resumed := first.read("out/part-r-00000"), first.report("run.json").Stages[0].Resumed
			if actual != c.expected+"\t3\n" || resumed != (c.expected == "old") {
				t.Errorf("the output is %q, expected %q; first stage resumed: %v", actual, c.expected, resumed)
			}
		})
	}
}
