// Package vet finds two mistakes in the source of a faro job: keeping a reused
// value past its turn of the loop, and writing to a variable that tasks share.
//
// It looks at one package at a time and follows calls within it. Where it
// cannot tell, it says nothing: a check that cries wolf gets switched off.
package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
)

const (
	faroPath = "github.com/faro-mapreduce/faro"
	ignore   = "//faro:ignore"
)

// Analyzer is the analysis behind faro vet.
var Analyzer = &analysis.Analyzer{
	Name: "faro",
	Doc: `check faro jobs for kept reused values and for writes to shared variables

A value from Values.Reused, or a part of one, must not outlive its turn of the
loop. A function that runs in a task must not write to a variable that other
tasks share. A comment "` + ignore + ` REASON" silences the line that it ends.`,
	Requires: []*analysis.Analyzer{inspect.Analyzer},
	Run:      run,
}

func run(pass *analysis.Pass) (any, error) {
	if usesFaro(pass.TypesInfo) {
		p := newProgram(pass)
		p.checkReused()
		p.checkShared()
	}
	return nil, nil
}

func usesFaro(info *types.Info) bool {
	for _, obj := range info.Uses {
		if inFaro(obj) {
			return true
		}
	}
	return false
}

// inFaro reports whether obj belongs to one of the packages that jobs are written with.
func inFaro(obj types.Object) bool {
	return obj != nil && obj.Pkg() != nil && (obj.Pkg().Path() == faroPath || obj.Pkg().Path() == faroPath+"/agg")
}

// isFaroType reports whether t is one of faro's types with one of the given names.
func isFaroType(t types.Type, names ...string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && inFaro(named.Obj()) && slices.Contains(names, named.Obj().Name())
}

// report passes d on, unless its place has been reported or its line is to be ignored.
func (p *program) report(d analysis.Diagnostic) {
	if p.reported[d.Pos] {
		return
	}
	p.reported[d.Pos] = true
	lines := p.pass.Fset.File(d.Pos)
	for _, group := range p.file(d.Pos).Comments {
		for _, c := range group.List {
			if strings.HasPrefix(c.Text, ignore) && lines.Line(c.Pos()) == lines.Line(d.Pos) {
				return
			}
		}
	}
	p.pass.Report(d)
}

func (p *program) file(pos token.Pos) *ast.File {
	for _, f := range p.pass.Files {
		if f.FileStart <= pos && pos <= f.FileEnd {
			return f
		}
	}
	panic("vet: a position outside the package")
}
