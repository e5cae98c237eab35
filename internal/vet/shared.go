package vet

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// A write is a change that a task makes to a variable of the whole program.
type write struct {
	at      ast.Expr
	to      *types.Var
	guarded bool // by a lock, or atomic
}

// taskCode gathers the functions that run in tasks, and their writes.
type taskCode struct {
	*program
	visited map[visit]bool
	writes  []write
}

// A visit is one way to reach a function.
type visit struct {
	fn     function
	shared string // which of its operands are shared
	locked bool
}

// A scope is a function that runs in a task.
type scope struct {
	fn     function
	shared map[*types.Var]*types.Var // its own variables that point into shared ones
	locked bool
}

// checkShared reports writes from a job's functions to variables that all its tasks share.
func (p *program) checkShared() {
	code := &taskCode{program: p, visited: map[visit]bool{}}
	for c := range p.root.Preorder((*ast.CallExpr)(nil), (*ast.CompositeLit)(nil)) {
		for _, e := range p.givenToTasks(c.Node()) {
			code.start(e, 0)
		}
	}
	for _, w := range code.writes {
		problem := "that is a data race here, and lost on a cluster"
		if w.guarded {
			// A cache is sound, and a test may watch its tasks. What goes wrong is a result that the driver reads.
			if strings.HasSuffix(p.pass.Fset.File(w.at.Pos()).Name(), "_test.go") || !code.readByDriver(w.to) {
				continue
			}
			problem = "that is repeated when a function runs again, and lost on a cluster"
		}
		p.report(analysis.Diagnostic{Pos: w.at.Pos(), End: w.at.End(), Message: fmt.Sprintf(
			"a task writes to %s, which all tasks share: %s; emit the result, count it on the emitter, or keep the state per task with MapWith or ReduceWith",
			w.to.Name(), problem)})
	}
}

// givenToTasks returns the expressions in n that faro may call from a task.
func (p *program) givenToTasks(n ast.Node) (fns []ast.Expr) {
	switch n := n.(type) {
	case *ast.CompositeLit:
		if isFaroType(p.TypeOf(n), "Aggregator") {
			for _, e := range n.Elts {
				if pair, ok := e.(*ast.KeyValueExpr); ok {
					e = pair.Value
				}
				fns = append(fns, e)
			}
		}
	case *ast.CallExpr:
		if inFaro(typeutil.Callee(p.Info, n)) && isFaroType(p.TypeOf(n), "Dataset", "Grouped", "Aggregator", "Part") {
			fns = n.Args
		}
	}
	return slices.DeleteFunc(slices.Clone(fns), func(e ast.Expr) bool { return !is[*types.Signature](p.TypeOf(e)) })
}

// start follows a function that the driver hands to its tasks.
func (c *taskCode) start(e ast.Expr, depth int) {
	if fn, ok := c.function(e); ok {
		var operands []*types.Var
		if recv := c.receiver(e); recv != nil { // one receiver serves every task
			base, _ := c.split(withoutAddress(recv))
			operands = append(operands, cmp.Or(c.variable(base), fn.sig.Recv()))
		}
		c.visit(fn, operands, false)
	} else if depth == maxDepth {
		return
	} else if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		if maker, ok := c.function(call.Fun); ok {
			for _, made := range maker.results() {
				c.start(made, depth+1)
			}
		}
	} else {
		for _, value := range c.values[c.variable(e)] {
			c.start(value, depth+1)
		}
	}
}

// visit follows fn. operands has, for each of its operands, the shared variable that it comes from, or nil.
func (c *taskCode) visit(fn function, operands []*types.Var, locked bool) {
	s := &scope{fn: fn, shared: map[*types.Var]*types.Var{}, locked: locked}
	key := visit{fn: fn, locked: locked}
	for i, v := range operands {
		if v != nil {
			s.shared[fn.param(i)] = v
			key.shared += string(field(i))
		}
	}
	if c.visited[key] {
		return
	}
	c.visited[key] = true
	ast.Inspect(fn.body, func(n ast.Node) bool { return c.inspect(s, n) })
}

func (c *taskCode) inspect(s *scope, n ast.Node) (descend bool) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		for i, e := range n.Lhs {
			c.written(s, e, "", false)
			if v := c.variable(e); v != nil && n.Tok == token.DEFINE && i < len(n.Rhs) && c.onlyAliases(v) {
				s.shared[v] = c.origin(s, withoutAddress(n.Rhs[i]), c.reach(n.Rhs[i]))
			}
		}
	case *ast.IncDecStmt:
		c.written(s, n.X, "", false)
	case *ast.CallExpr:
		return c.inspectCall(s, n)
	}
	return true
}

// onlyAliases reports whether v is a pointer, map or slice that is set once. One that is set again may be a copy by then.
func (c *taskCode) onlyAliases(v *types.Var) bool {
	return len(c.values[v]) == 1 && isReference(v.Type())
}

func isReference(t types.Type) bool {
	return is[*types.Pointer](t) || is[*types.Map](t) || is[*types.Slice](t)
}

// reach returns the way from an operand to what a function can change through it.
func (c *taskCode) reach(operand ast.Expr) path {
	if withoutAddress(operand) == operand && isReference(c.TypeOf(operand)) {
		return target
	}
	return ""
}

func (c *taskCode) inspectCall(s *scope, call *ast.CallExpr) (descend bool) {
	name, operands := c.calleeName(call), c.operands(call)
	if fn, ok := c.function(call.Fun); ok {
		if within(fn.Pos(), s.fn) {
			return true // a literal, which is inspected where it stands
		}
		from := make([]*types.Var, len(operands))
		for i, e := range operands {
			if param := fn.param(i); isReference(param.Type()) && len(c.values[param]) == 0 && (!fn.sig.Variadic() || i == 0 && fn.sig.Recv() != nil) {
				from[i] = c.origin(s, withoutAddress(e), c.reach(e))
			}
		}
		c.visit(fn, from, s.locked)
		return true
	}
	switch {
	case name == "(*sync.Once).Do":
		return false
	case strings.HasSuffix(name, ").Lock"):
		s.locked = true
	case name == "clear", name == "copy", name == "delete", hasPrefix(name, changesFirst...):
		c.written(s, withoutAddress(operands[0]), c.reach(operands[0]), false)
	case hasPrefix(name, changesLast...):
		last := operands[len(operands)-1]
		c.written(s, withoutAddress(last), c.reach(last), false)
	case strings.Contains(name, "sync/atomic.") && !strings.Contains(name, ".Load"), hasPrefix(name, "(*sync.Map).Store", "(*sync.Map).LoadOrStore"):
		c.written(s, withoutAddress(operands[0]), c.reach(operands[0]), true)
	case hasPrefix(name, "fmt.Fprint") && slices.Contains([]string{"*bytes.Buffer", "*strings.Builder"}, c.TypeOf(operands[0]).String()):
		c.written(s, withoutAddress(operands[0]), c.reach(operands[0]), false)
	}
	return true
}

// The standard functions that write through their first or last operand, by the start of their names.
var (
	changesFirst = []string{
		"maps.Copy", "maps.Insert", "maps.DeleteFunc", "slices.Reverse",
		"container/heap.Push", "container/heap.Pop", "(*container/list.List).Push",
		"(*bytes.Buffer).Write", "(*bytes.Buffer).Reset", "(*strings.Builder).Write", "(*strings.Builder).Reset",
	}
	changesLast = []string{"encoding/json.Unmarshal", "(*encoding/json.Decoder).Decode", "encoding/xml.Unmarshal"}
)

func (c *taskCode) written(s *scope, e ast.Expr, part path, atomic bool) {
	if v := c.origin(s, e, part); v != nil {
		c.writes = append(c.writes, write{e, v, atomic || s.locked})
	}
}

// origin returns the shared variable that the given part of e belongs to, or nil.
func (c *taskCode) origin(s *scope, e ast.Expr, part path) *types.Var {
	base, way := c.split(e)
	v := c.variable(base)
	switch {
	case v == nil:
		return nil
	case !within(v.Pos(), s.fn):
		return v
	case (way + part).indirect():
		return s.shared[v]
	}
	return nil
}

// readByDriver reports whether v is mentioned outside task code, other than to set it up or hand it over.
func (c *taskCode) readByDriver(v *types.Var) bool {
	return slices.ContainsFunc(c.mentions[v], func(mention inspector.Cursor) bool {
		for visited := range c.visited {
			if within(mention.Node().Pos(), visited.fn) {
				return false
			}
		}
		for outer := range mention.Enclosing() {
			lhs, _ := assignment(outer.Node())
			if slices.ContainsFunc(slices.Concat(lhs, c.givenToTasks(outer.Node())), func(e ast.Expr) bool { return within(mention.Node().Pos(), e) }) {
				return false
			}
		}
		return true
	})
}
