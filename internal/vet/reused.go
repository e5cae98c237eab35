package vet

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
)

const reusedMethod = "(" + faroPath + ".Values[V]).Reused"

// checkReused finds the uses of Values.Reused, and reports those that keep a value.
func (p *program) checkReused() {
	var loops []inspector.Cursor
	followed := map[*types.Var]bool{}
	var follow func(seq inspector.Cursor)
	followVar := func(v *types.Var) {
		if v != nil && !followed[v] {
			followed[v] = true
			for _, mention := range p.mentions[v] {
				follow(mention)
			}
		}
	}
	follow = func(seq inspector.Cursor) {
		e, user := seq.Node().(ast.Expr), seq.Parent()
		switch n := user.Node().(type) {
		case *ast.RangeStmt:
			loops = append(loops, user)
		case *ast.CallExpr:
			i := slices.Index(p.operands(n), e)
			if fn, ok := p.function(n.Fun); ok && i >= 0 {
				followVar(fn.param(i))
			} else if name := p.calleeName(n); slices.Contains(collectors, name) {
				p.report(analysis.Diagnostic{Pos: n.Pos(), End: n.End(), Message: name + " keeps the one reused value many times over; use All, not Reused"})
			}
		default:
			lhs, rhs := assignment(n)
			if i := slices.Index(rhs, e); i >= 0 && len(p.values[p.variable(lhs[i])]) == 1 {
				followVar(p.variable(lhs[i]))
			}
		}
	}
	for c := range p.root.Preorder((*ast.CallExpr)(nil)) {
		if p.calleeName(c.Node().(*ast.CallExpr)) == reusedMethod {
			follow(c)
		}
	}
	for _, loop := range loops {
		p.checkLoop(loop, loops)
	}
}

var collectors = []string{"slices.Collect", "slices.AppendSeq", "slices.SortedFunc", "slices.SortedStableFunc"}

func (p *program) checkLoop(c inspector.Cursor, all []inspector.Cursor) {
	t := &turn{program: p, loop: c.Node().(*ast.RangeStmt), outward: map[*types.Var]bool{}}
	v := p.variable(t.loop.Key)
	if v == nil {
		return
	}
	if labelled, ok := c.Parent().Node().(*ast.LabeledStmt); ok {
		t.label = labelled.Label.Name
	}
	t.final = true
	for outer := range c.Parent().Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil), (*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		if fn, ok := outer.Node().(*ast.FuncDecl); ok {
			t.home = fn.Body
		} else if fn, ok := outer.Node().(*ast.FuncLit); ok {
			t.home = fn.Body
		} else {
			t.final = false
			continue
		}
		break
	}
	for _, other := range all {
		if pos := other.Node().Pos(); pos > t.loop.Pos() && within(pos, t.home) {
			t.final = false
		}
	}
	t.held = holdings{v: {{from: t.loop.Key}}}
	t.statement(t.loop.Body)
	t.end(false)
}

// outlives reports whether what is put in v can be seen after the turn.
func (t *turn) outlives(v *types.Var) bool {
	if within(v.Pos(), t.loop) || slices.ContainsFunc(t.calls, func(c *frame) bool { return within(v.Pos(), c.fn) }) {
		return false
	}
	return !within(v.Pos(), t.home) || !t.isScratch(v)
}

// isScratch reports whether v, declared before the loop, is only ever used in
// one block of it, which begins by wiping out what v held.
func (t *turn) isScratch(v *types.Var) bool {
	var block ast.Node
	var reset ast.Stmt
	for _, c := range t.mentions[v] {
		switch n := c.Node(); {
		case n.Pos() < t.loop.Pos():
		case block == nil:
			if reset = t.resetting(c); reset == nil || !within(n.Pos(), t.loop) {
				return false
			}
			for outer := range c.Enclosing((*ast.BlockStmt)(nil), (*ast.CaseClause)(nil), (*ast.CommClause)(nil)) {
				block = outer.Node()
				break
			}
		case within(n.Pos(), reset):
			if s, ok := c.Parent().Node().(*ast.SliceExpr); !ok || !isZero(s.High) {
				return false
			}
		case !within(n.Pos(), block):
			return false
		}
	}
	return block != nil
}

// resetting returns the statement that assigns to or clears the variable at c, or nil.
func (t *turn) resetting(c inspector.Cursor) ast.Stmt {
	switch n := c.Parent().Node().(type) {
	case *ast.AssignStmt:
		if slices.Contains(n.Lhs, c.Node().(ast.Expr)) {
			return n
		}
	case *ast.CallExpr:
		if t.calleeName(n) == "clear" {
			return c.Parent().Parent().Node().(ast.Stmt)
		}
	}
	return nil
}

// end reports what has escaped, at the end of a turn. If that was the last one,
// nothing is refilled, and the function's own variables stay right.
func (t *turn) end(last bool) {
	var escaped loans
	for v, held := range t.held {
		if !last || !t.final || !within(v.Pos(), t.home) {
			escaped = escaped.union(held.escaped())
		}
	}
	t.complain(escaped)
	t.held = nil
}

// complain reports loans that have escaped, and suggests the clones that would mend them.
func (t *turn) complain(escaped loans) {
	slices.SortStableFunc(escaped, func(a, b loan) int { return int(a.from.Pos() - b.from.Pos()) })
	for _, l := range escaped {
		faro, imported := t.faroName(l.from.Pos())
		name := types.ExprString(l.from)
		clone := faro + "Clone(" + name + ")"
		d := analysis.Diagnostic{Pos: l.from.Pos(), End: l.from.End()}
		if l.captured {
			d.Message = fmt.Sprintf("%s is captured by a function that is %s, but the loop's next turn overwrites what it refers to; capture %s instead",
				name, l.escape.how, clone)
		} else {
			d.Message = fmt.Sprintf("%s is %s, but the loop's next turn overwrites what it refers to; keep %s instead", name, l.escape.how, clone)
		}
		if imported && !l.captured && within(d.Pos, l.escape.site) {
			d.SuggestedFixes = []analysis.SuggestedFix{{Message: "Keep " + clone, TextEdits: []analysis.TextEdit{
				{Pos: d.Pos, End: d.Pos, NewText: []byte(faro + "Clone(")},
				{Pos: d.End, End: d.End, NewText: []byte(")")},
			}}}
		}
		t.report(d)
	}
}
