package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// eval describes the value of e, and follows the calls in it.
func (t *turn) eval(e ast.Expr) loans {
	l := t.evalUntyped(ast.Unparen(e))
	if _, several := t.TypeOf(e).(*types.Tuple); several {
		return l
	}
	return l.as(t.TypeOf(e))
}

func (t *turn) evalUntyped(e ast.Expr) loans {
	if v := t.variable(e); v != nil {
		return t.blame(t.held[v], e)
	}
	if base, way := t.split(e); base != e {
		return t.blame(t.eval(base).at(way), e)
	}
	switch e := e.(type) {
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return t.address(e.X, e)
		}
		t.eval(e.X)
	case *ast.BinaryExpr:
		t.eval(e.X)
		t.eval(e.Y)
	case *ast.SliceExpr: // of an array
		return t.address(e.X, e)
	case *ast.SelectorExpr:
		if recv := t.receiver(e); recv != nil {
			return captured(t.eval(recv))
		}
	case *ast.CompositeLit:
		return t.literal(e)
	case *ast.FuncLit:
		return t.closure(e)
	case *ast.CallExpr:
		return t.call(e)
	}
	return nil
}

// blame makes e the thing to clone, if it is in the loop and cloning it would help.
func (t *turn) blame(l loans, e ast.Expr) loans {
	l = slices.Clone(l)
	for i, x := range l {
		if len(t.calls) == 0 && !x.captured && x.escape.site == nil {
			l[i].from = e
		}
	}
	return l
}

// address describes a pointer to x, which the source spells as written.
func (t *turn) address(x, written ast.Expr) loans {
	base, way := t.split(x)
	l := t.eval(base)
	if reused := l.enclosing(way); len(reused) > 0 {
		return t.blame(reused.whole(), written)
	}
	l = l.at(way).under(target)
	if _, literal := base.(*ast.CompositeLit); literal {
		return l
	}
	return t.blame(l, written)
}

func withoutAddress(e ast.Expr) ast.Expr {
	if op, ok := ast.Unparen(e).(*ast.UnaryExpr); ok && op.Op == token.AND {
		return op.X
	}
	return e
}

func (t *turn) literal(lit *ast.CompositeLit) (l loans) {
	typ, prefix := t.TypeOf(lit), path("")
	if ptr, ok := typ.Underlying().(*types.Pointer); ok { // an element of a []*T, with &T left out
		typ, prefix = ptr.Elem(), target
	}
	fields, _ := typ.Underlying().(*types.Struct)
	for i, e := range lit.Elts {
		if pair, ok := e.(*ast.KeyValueExpr); ok {
			if e = pair.Value; fields == nil {
				l = l.union(t.eval(pair.Key).under(prefix + target))
			} else {
				name := pair.Key.(*ast.Ident).Name
				i = slices.IndexFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool { return f.Name() == name })
			}
		}
		part := elementsOf(typ)
		if fields != nil {
			part = field(i)
		}
		l = l.union(t.eval(e).under(prefix + part))
	}
	return l
}

// closure describes a function literal by the variables of the turn that it mentions.
func (t *turn) closure(lit *ast.FuncLit) (l loans) {
	seen := map[*types.Var]bool{}
	for n := range ast.Preorder(lit.Body) {
		if id, ok := n.(*ast.Ident); ok {
			if v := t.variable(id); v != nil && !seen[v] && !within(v.Pos(), lit) {
				seen[v] = true
				l = l.union(t.eval(id))
			}
		}
	}
	return captured(l)
}

func captured(l loans) loans {
	l = l.whole()
	for i := range l {
		l[i].captured = true
	}
	return l
}

// evalLater describes all that a go or defer statement holds on to.
func (t *turn) evalLater(call *ast.CallExpr) (l loans) {
	if t.receiver(call.Fun) == nil {
		l = t.eval(call.Fun)
	}
	for _, e := range t.operands(call) {
		l = l.union(t.eval(e))
	}
	return l
}
