package faro_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// unindented returns the lines of files without their indentation.
func unindented(s *sandbox, pattern string) string {
	paths, err := filepath.Glob(pattern)
	s.check(err)
	var all strings.Builder
	for _, path := range paths {
		text, err := os.ReadFile(path)
		s.check(err)
		for line := range strings.Lines(string(text)) {
			all.WriteString(strings.TrimSpace(line) + "\n")
		}
	}
	return all.String()
}

func TestTheGuidesQuoteCodeThatRuns(t *testing.T) {
	s := newSandbox(t)
	code := unindented(s, "example_test.go") + unindented(s, "examples/*/main.go")
	for _, page := range []string{"docs/guide.md", "docs/hadoop.md"} {
		blocks := regexp.MustCompile("(?s)```go(\n.*?)```").FindAllStringSubmatch(unindented(s, page), -1)
		if len(blocks) == 0 {
			t.Errorf("%s has no code", page)
		}
		for _, block := range blocks {
			if !strings.Contains(code, block[1]) {
				t.Errorf("%s has code that is in no example:%s", page, block[1])
			}
		}
	}
}
