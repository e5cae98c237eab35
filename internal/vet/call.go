package vet

import (
	"go/ast"
	"go/types"
	"slices"
)

// A frame is a call that is being followed.
type frame struct {
	call    *ast.CallExpr
	fn      function
	results loans    // each under its number
	after   holdings // at its return statements
}

// call describes the result of a call. A function that is neither in this
// package nor known here is taken to keep nothing and to return nothing borrowed.
func (t *turn) call(call *ast.CallExpr) loans {
	if t.Types[call.Fun].IsType() {
		l := t.eval(call.Args[0])
		if is[*types.Slice](t.TypeOf(call.Args[0])) && is[*types.Array](t.TypeOf(call)) {
			return l.at(target)
		}
		return l
	}
	operands := t.operands(call)
	args := make([]loans, len(operands))
	for i, e := range operands {
		args[i] = t.eval(e)
	}
	if fn, ok := t.function(call.Fun); ok {
		return t.enter(call, fn, args)
	}
	if len(slices.Concat(args...)) == 0 {
		return nil
	}
	return t.library(call, args)
}

// enter follows a call into a function of this package.
func (t *turn) enter(call *ast.CallExpr, fn function, args []loans) loans {
	if len(t.calls) == maxDepth || slices.ContainsFunc(t.calls, func(f *frame) bool { return f.fn == fn }) {
		return nil
	}
	operands := t.operands(call)
	params := holdings{}
	for i, e := range operands {
		param, l := fn.param(i), args[i]
		switch byPointer := is[*types.Pointer](param.Type()); {
		case param == fn.sig.Recv() && byPointer && !is[*types.Pointer](t.TypeOf(e)):
			l = t.address(e, e)
		case param == fn.sig.Recv() && !byPointer && is[*types.Pointer](t.TypeOf(e)):
			l = l.at(target)
		case fn.sig.Variadic() && param == fn.sig.Params().At(fn.sig.Params().Len()-1) && !call.Ellipsis.IsValid():
			l = l.under(target)
		}
		if l = l.as(param.Type()); len(l) > 0 {
			params[param] = params[param].union(l)
		}
	}
	if _, closure := fn.Node.(*ast.FuncLit); len(params) == 0 && !closure {
		return nil
	}

	f := &frame{call: call, fn: fn}
	t.held = t.held.merge(params)
	t.calls = append(t.calls, f)
	t.statement(fn.body)
	t.calls = t.calls[:len(t.calls)-1]
	if t.held = t.held.merge(f.after); t.held == nil {
		t.held = holdings{}
	}

	for i, e := range operands {
		t.copyBack(call, e, fn.param(i))
	}
	for v, l := range t.held {
		if within(v.Pos(), fn) {
			t.complain(l.escaped())
			delete(t.held, v)
		}
	}
	if fn.sig.Results().Len() == 1 {
		return f.results.at(field(0))
	}
	return f.results
}

// copyBack applies to an operand what the function has written through its parameter.
func (t *turn) copyBack(call *ast.CallExpr, operand ast.Expr, param *types.Var) {
	if !is[*types.Pointer](param.Type()) && !is[*types.Map](param.Type()) || len(t.held[param].enclosing(target)) > 0 {
		return
	}
	dst, part := t.pointee(operand)
	t.store(dst, part, t.held[param].at(target), call, "stored in ")
}

// pointee returns the place that a function writes to through an operand.
func (t *turn) pointee(operand ast.Expr) (ast.Expr, path) {
	typ := t.TypeOf(operand)
	if dst := withoutAddress(operand); dst != operand || is[*types.Struct](typ) || is[*types.Slice](typ) {
		return dst, ""
	}
	return operand, target
}

func (t *turn) returnStatement(s *ast.ReturnStmt) {
	var results loans
	for i, e := range s.Results {
		part := field(i)
		if _, several := t.TypeOf(e).(*types.Tuple); several {
			part = ""
		}
		results = results.union(t.eval(e).under(part))
	}
	if len(t.calls) == 0 {
		t.end(true)
		return
	}
	f := t.calls[len(t.calls)-1]
	if s.Results == nil {
		for i := range f.fn.sig.Results().Len() {
			results = results.union(t.held[f.fn.sig.Results().At(i)].under(field(i)))
		}
	}
	f.results, f.after, t.held = f.results.union(results), f.after.merge(t.held), nil
}

// library describes a call of a built-in or standard function, some of whose operands are borrowed.
func (t *turn) library(call *ast.CallExpr, args []loans) loans {
	name, operands := t.calleeName(call), t.operands(call)
	first, rest := args[0], slices.Concat(args[1:]...)
	switch {
	case name == "append", name == "slices.Insert":
		if call.Ellipsis.IsValid() {
			rest = rest.at(target)
		}
		if s, ok := operands[0].(*ast.SliceExpr); ok && isZero(s.Max) {
			first = nil // s[:0:0] lends neither elements nor storage
		}
		return first.union(rest.under(target))
	case name == "new":
		return first.under(target)
	case name == "cmp.Or":
		return first.union(rest)
	case name == "copy", name == "maps.Copy":
		t.store(operands[0], target, rest.at(target), call, "copied to ")
	case hasPrefix(name, "slices.Clone", "slices.Concat", "slices.Collect", "slices.Sorted", "slices.Values", "slices.All",
		"maps.Clone", "maps.Keys", "maps.Values", "maps.All"):
		return first.union(rest).elements()
	case hasPrefix(name, "slices.Min", "slices.Max"):
		return first.at(target)
	case hasPrefix(name, "slices.Clip", "slices.Compact", "slices.Delete", "bytes.Trim", "bytes.Cut", "bytes.NewReader", "bytes.NewBuffer"):
		return first
	case hasPrefix(name, "slices.Chunk", "bytes.Fields", "bytes.Split", "bytes.Lines"):
		return first.under(target)
	case hasPrefix(name, "container/heap.Push", "(*container/list.List).Push", "(*container/list.List).Insert",
		"(*sync.Map).Store", "(*sync.Map).LoadOrStore", "(*sync/atomic.Pointer[T]).Store", "(*sync/atomic.Value).Store"):
		if base, _ := t.split(withoutAddress(operands[0])); t.variable(base) != nil && t.outlives(t.variable(base)) {
			t.complain(t.escaping(rest, call, "stored in "+types.ExprString(withoutAddress(operands[0]))))
		}
	case hasPrefix(name, "(*sync.WaitGroup).Go", "(*golang.org/x/sync/errgroup.Group).Go", "time.AfterFunc"):
		t.handOff(rest, call, "given to a goroutine")
	}
	return nil
}
