package vet_test

import (
	"go/token"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/faro-mapreduce/faro/internal/vet"
)

// TestAnalyzer runs on the cases in testdata, and on package agg, which is sound.
// A comment of the form "// want `regexp`..." expects reports on its line.
//
// Package analysistest does much the same, but checks the types of every
// dependency from source, which takes many seconds.
func TestAnalyzer(t *testing.T) {
	pkgs, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax}, "./testdata", "../../agg")
	if err != nil || packages.PrintErrors(pkgs) > 0 {
		t.Fatal("the cases do not compile: ", err)
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{vet.Analyzer}, pkgs, nil)
	if err != nil {
		t.Fatal(err)
	}
	var fixed []string
	for _, result := range graph.Roots {
		if result.Err != nil {
			t.Fatal(result.Err)
		}
		fset, wants := result.Package.Fset, expectations(result.Package)
		for _, d := range result.Diagnostics {
			at := lineOf(fset, d.Pos)
			if i := slices.IndexFunc(wants[at], func(want *regexp.Regexp) bool { return want.MatchString(d.Message) }); i >= 0 {
				wants[at] = slices.Delete(wants[at], i, i+1)
			} else {
				t.Errorf("%v: unexpected: %s", at, d.Message)
			}
			if strings.HasSuffix(at.Filename, "fixes.go") {
				fixed = append(fixed, applyFix(t, fset, d))
			}
		}
		for at, missing := range wants {
			if len(missing) > 0 {
				t.Errorf("%v: not reported: %v", at, missing)
			}
		}
	}
	if want := []string{"mr.Clone(o)", "mr.Clone(*o)", "mr.Clone(o.tags)", "mr.Clone(o.tags[1:])"}; !slices.Equal(fixed, want) {
		t.Errorf("the fixes give %q, want %q", fixed, want)
	}
}

func lineOf(fset *token.FileSet, pos token.Pos) token.Position {
	at := fset.Position(pos)
	return token.Position{Filename: at.Filename, Line: at.Line}
}

func expectations(pkg *packages.Package) map[token.Position][]*regexp.Regexp {
	wants := map[token.Position][]*regexp.Regexp{}
	for _, file := range pkg.Syntax {
		for _, group := range file.Comments {
			if text, ok := strings.CutPrefix(group.Text(), "want `"); ok {
				at := lineOf(pkg.Fset, group.Pos())
				for pattern := range strings.SplitSeq(strings.TrimSuffix(text, "`\n"), "` `") {
					wants[at] = append(wants[at], regexp.MustCompile(pattern))
				}
			}
		}
	}
	return wants
}

// applyFix returns what d's fix makes of the source that d is about.
func applyFix(t *testing.T, fset *token.FileSet, d analysis.Diagnostic) (text string) {
	file := fset.File(d.Pos)
	source, err := os.ReadFile(file.Name())
	if err != nil || len(d.SuggestedFixes) != 1 {
		t.Fatalf("%s: %d fixes, %v", d.Message, len(d.SuggestedFixes), err)
	}
	at := d.Pos
	for _, edit := range d.SuggestedFixes[0].TextEdits {
		text += string(source[file.Offset(at):file.Offset(edit.Pos)]) + string(edit.NewText)
		at = edit.End
	}
	return text
}
