package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
)

// A turn follows a reused value through one turn of its loop, statement by
// statement and into the functions that it calls. Loans are judged when the turn
// ends, so that a shallow copy whose slices are then cloned one by one is fine.
type turn struct {
	*program
	loop  *ast.RangeStmt
	label string
	home  *ast.BlockStmt // the body of the function that has the loop
	final bool           // once the loop is left, that function refills nothing

	held      holdings
	outward   map[*types.Var]bool // variables of the turn that point to something older
	loops     int                 // how many statements within the turn would take a continue,
	breakable int                 // or a break
	calls     []*frame
}

// holdings describes every variable at one point. It is nil where that cannot be reached.
type holdings map[*types.Var]loans

// merge describes the point where two ways join. It may change h.
func (h holdings) merge(other holdings) holdings {
	if h == nil {
		return other
	}
	for v, l := range other {
		h[v] = h[v].union(l)
	}
	return h
}

func (t *turn) statements(list []ast.Stmt) {
	for _, s := range list {
		t.statement(s)
	}
}

func (t *turn) statement(s ast.Stmt) {
	if t.held == nil {
		return
	}
	switch s := s.(type) {
	case *ast.BlockStmt:
		t.statements(s.List)
	case *ast.LabeledStmt:
		t.statement(s.Stmt)
	case *ast.ExprStmt:
		t.eval(s.X)
	case *ast.AssignStmt:
		t.assign(s)
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			t.assign(spec)
		}
	case *ast.SendStmt:
		t.handOff(t.eval(s.Value), s, "sent on "+types.ExprString(s.Chan))
	case *ast.GoStmt:
		t.handOff(t.evalLater(s.Call), s, "given to a goroutine")
	case *ast.DeferStmt:
		if len(t.calls) == 0 {
			t.complain(t.escaping(t.evalLater(s.Call), s, "deferred"))
		}
	case *ast.IfStmt:
		t.ifStatement(s)
	case *ast.SwitchStmt:
		t.statement(s.Init)
		t.clauses(s.Body, nil)
	case *ast.TypeSwitchStmt:
		t.statement(s.Init)
		var subject loans
		if _, rhs := assignment(s.Assign); rhs != nil {
			subject = t.eval(rhs[0].(*ast.TypeAssertExpr).X)
		}
		t.clauses(s.Body, subject)
	case *ast.SelectStmt:
		t.clauses(s.Body, nil)
	case *ast.ForStmt:
		t.statement(s.Init)
		t.innerLoop(s.Body)
	case *ast.RangeStmt:
		element := t.eval(s.X).at(elementsOf(t.TypeOf(s.X)))
		for _, e := range []ast.Expr{s.Key, s.Value} {
			if e != nil {
				t.noteOutward(e, s.X)
				t.store(e, "", element, s, "assigned to ")
			}
		}
		t.innerLoop(s.Body)
	case *ast.BranchStmt:
		t.branch(s)
	case *ast.ReturnStmt:
		t.returnStatement(s)
	}
}

func (t *turn) ifStatement(s *ast.IfStmt) {
	t.statement(s.Init)
	t.eval(s.Cond)
	otherwise := maps.Clone(t.held)
	t.assume(s.Cond, true)
	t.statement(s.Body)
	then := t.held
	t.held = otherwise
	t.assume(s.Cond, false)
	t.statement(s.Else)
	t.held = t.held.merge(then)
}

// assume learns from a test for nil or emptiness: what is empty needs no clone.
func (t *turn) assume(cond ast.Expr, outcome bool) {
	test, ok := ast.Unparen(cond).(*ast.BinaryExpr)
	if !ok {
		return
	}
	if emptyIf, known := map[token.Token]bool{token.EQL: true, token.NEQ: false, token.GTR: false}[test.Op]; !known || emptyIf != outcome {
		return
	}
	empty := test.X
	if call, ok := empty.(*ast.CallExpr); ok && t.calleeName(call) == "len" && isZero(test.Y) {
		empty = call.Args[0]
	} else if !t.Types[test.Y].IsNil() {
		return
	}
	base, way := t.split(empty)
	tested := t.variable(base)
	if tested == nil {
		return
	}
	for v, held := range t.held {
		if v == tested {
			t.held[v] = held.without(v.Type(), way)
		} else if rest, ok := way.cut(target); ok && types.Identical(types.NewPointer(v.Type()), tested.Type()) {
			t.held[v] = held.without(v.Type(), rest) // a shallow copy of what was tested
		}
	}
}

// clauses follows the cases of a switch or select. subject is that of a type switch.
func (t *turn) clauses(body *ast.BlockStmt, subject loans) {
	before, exhaustive := t.held, false
	var after holdings
	t.breakable++
	for _, clause := range body.List {
		t.held = maps.Clone(before)
		switch c := clause.(type) {
		case *ast.CaseClause:
			if v, ok := t.Implicits[c].(*types.Var); ok {
				t.held[v] = subject.as(v.Type())
			}
			exhaustive = exhaustive || c.List == nil
			t.statements(c.Body)
		case *ast.CommClause:
			exhaustive = true
			t.statement(c.Comm)
			t.statements(c.Body)
		}
		after = after.merge(t.held)
	}
	t.breakable--
	if t.held = after; !exhaustive {
		t.held = after.merge(before)
	}
}

// innerLoop follows body once. A loop that clones every element runs no times only if there are none.
func (t *turn) innerLoop(body *ast.BlockStmt) {
	before := maps.Clone(t.held)
	t.loops++
	t.breakable++
	t.statement(body)
	t.loops--
	t.breakable--
	if t.held == nil {
		t.held = before
	}
}

func (t *turn) branch(s *ast.BranchStmt) {
	if len(t.calls) > 0 {
		return
	}
	ours := s.Label != nil && s.Label.Name == t.label
	switch {
	case s.Tok == token.CONTINUE && (ours || s.Label == nil && t.loops == 0):
		t.end(false)
	case s.Tok == token.BREAK && (ours || s.Label == nil && t.breakable == 0):
		t.end(true)
	}
}

func (t *turn) assign(n ast.Node) {
	lhs, rhs := assignment(n)
	values := make([]loans, len(lhs))
	for i, e := range rhs {
		values[i] = t.eval(e)
		t.noteOutward(lhs[i], e)
	}
	if len(rhs) == 1 && len(lhs) > 1 {
		if _, ok := ast.Unparen(rhs[0]).(*ast.CallExpr); ok {
			results := values[0]
			for i := range values {
				values[i] = results.at(field(i))
			}
		}
	}
	for i, e := range lhs {
		how := "assigned to "
		if index, ok := e.(*ast.IndexExpr); ok {
			how, values[i] = "stored in ", values[i].union(t.eval(index.Index))
		}
		if i < len(rhs) {
			if call, ok := rhs[i].(*ast.CallExpr); ok && t.calleeName(call) == "append" {
				how = "appended to "
			}
		}
		t.store(e, "", values[i], n, how)
	}
}

// noteOutward notes whether a variable that is set from value can be used to write to something older than the turn.
func (t *turn) noteOutward(variable, value ast.Expr) {
	source, _ := t.split(withoutAddress(value))
	if to, from := t.variable(variable), t.variable(source); to != nil && from != nil && (t.outward[from] || t.outlives(from)) {
		t.outward[to] = true
	}
}

// store overwrites the part of dst at the given path with a value.
func (t *turn) store(dst ast.Expr, part path, value loans, site ast.Node, how string) {
	base, way := t.split(dst)
	v, way := t.variable(base), way+part
	if v == nil || len(t.held[v].enclosing(way)) > 0 {
		return // reused storage stays reused, whatever is put in it
	}
	value = value.under(way).as(v.Type())
	if len(value) > 0 && (t.outlives(v) || t.outward[v] && way.indirect()) {
		if index, ok := dst.(*ast.IndexExpr); ok {
			dst = index.X
		}
		value = t.escaping(value, site, how+types.ExprString(dst))
	}
	t.held[v] = t.held[v].without(v.Type(), way).union(value)
}

// escaping returns l marked as escaping at site, or at the call in the loop that led there.
func (t *turn) escaping(l loans, site ast.Node, how string) (marked loans) {
	if len(t.calls) > 0 {
		call := t.calls[0].call
		site, how = call, how+" by "+types.ExprString(call.Fun)
	}
	for _, x := range l {
		if x.escape.site == nil {
			x.escape = escape{site, how}
		}
		marked = append(marked, x)
	}
	return marked
}

// handOff reports loans that go to another goroutine, unless the turn goes on to wait for something.
func (t *turn) handOff(l loans, site ast.Node, how string) {
	scope := t.loop.Body
	if len(t.calls) > 0 {
		scope = t.calls[len(t.calls)-1].fn.body
	}
	for n := range ast.Preorder(scope) {
		sel, _ := n.(*ast.SelectorExpr)
		op, _ := n.(*ast.UnaryExpr)
		if n.Pos() >= site.End() && (sel != nil && sel.Sel.Name == "Wait" || op != nil && op.Op == token.ARROW) {
			return
		}
	}
	t.complain(t.escaping(l, site, how))
}
