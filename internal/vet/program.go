package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// A program is a package, indexed for the questions that both checks ask.
type program struct {
	*types.Info
	pass     *analysis.Pass
	root     inspector.Cursor
	decls    map[*types.Func]*ast.FuncDecl
	values   map[*types.Var][]ast.Expr         // all that is assigned to a variable
	mentions map[*types.Var][]inspector.Cursor // in source order
	reported map[token.Pos]bool
}

func newProgram(pass *analysis.Pass) *program {
	p := &program{
		Info:     pass.TypesInfo,
		pass:     pass,
		root:     pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root(),
		decls:    map[*types.Func]*ast.FuncDecl{},
		values:   map[*types.Var][]ast.Expr{},
		mentions: map[*types.Var][]inspector.Cursor{},
		reported: map[token.Pos]bool{},
	}
	for c := range p.root.Preorder() {
		switch n := c.Node().(type) {
		case *ast.FuncDecl:
			if fn, ok := p.Defs[n.Name].(*types.Func); ok && n.Body != nil {
				p.decls[fn] = n
			}
		case *ast.Ident:
			if v, ok := p.Uses[n].(*types.Var); ok {
				p.mentions[v] = append(p.mentions[v], c)
			}
		default:
			lhs, rhs := assignment(n)
			for i := range min(len(lhs), len(rhs)) {
				if v := p.variable(lhs[i]); v != nil {
					p.values[v] = append(p.values[v], rhs[i])
				}
			}
		}
	}
	return p
}

// assignment returns the two sides of n, if it is an assignment or a declaration of variables.
func assignment(n ast.Node) (lhs, rhs []ast.Expr) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs, n.Rhs
	case *ast.ValueSpec:
		for _, name := range n.Names {
			lhs = append(lhs, name)
		}
		return lhs, n.Values
	}
	return nil, nil
}

// object returns what e names, or nil if e is not a name, qualified or plain.
func (p *program) object(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return p.ObjectOf(e)
	case *ast.SelectorExpr:
		if p.Selections[e] == nil {
			return p.Uses[e.Sel]
		}
	}
	return nil
}

// variable returns the variable that e names, or nil.
func (p *program) variable(e ast.Expr) *types.Var {
	if v, ok := p.object(e).(*types.Var); ok && v.Name() != "_" && !v.IsField() {
		return v
	}
	return nil
}

// calleeName returns a name such as "append", "slices.Clone" or "(*sync.Map).Store", or "" for a function value.
func (p *program) calleeName(call *ast.CallExpr) string {
	switch fn := typeutil.Callee(p.Info, call).(type) {
	case *types.Builtin:
		return fn.Name()
	case *types.Func:
		return fn.Origin().FullName()
	}
	return ""
}

func hasPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// receiver returns the x of a method x.m, or nil if e is anything else.
func (p *program) receiver(e ast.Expr) ast.Expr {
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok && p.Selections[sel] != nil && p.Selections[sel].Kind() == types.MethodVal {
		return sel.X
	}
	return nil
}

// operands returns the receiver of a call, if it has one, and then its arguments.
func (p *program) operands(call *ast.CallExpr) []ast.Expr {
	if recv := p.receiver(call.Fun); recv != nil {
		return append([]ast.Expr{recv}, call.Args...)
	}
	return call.Args
}

// A function is a declared function or a literal whose source is at hand.
type function struct {
	ast.Node
	body *ast.BlockStmt
	sig  *types.Signature
}

// function returns the function that e always stands for, if it is in this package.
func (p *program) function(e ast.Expr) (_ function, ok bool) {
	for range maxDepth { // variables may be assigned to each other
		if lit, ok := ast.Unparen(e).(*ast.FuncLit); ok {
			return function{lit, lit.Body, p.TypeOf(lit).(*types.Signature)}, true
		}
		switch obj := typeutil.Callee(p.Info, &ast.CallExpr{Fun: e}).(type) {
		case *types.Func:
			if decl := p.decls[obj.Origin()]; decl != nil {
				return function{decl, decl.Body, obj.Origin().Signature()}, true
			}
		case *types.Var:
			if len(p.values[obj]) == 1 && p.receiver(p.values[obj][0]) == nil {
				e = p.values[obj][0]
				continue
			}
		}
		break
	}
	return function{}, false
}

// maxDepth bounds how far a chain of calls or variables is followed.
const maxDepth = 6

// param returns the variable that takes operand i of a call.
func (f function) param(i int) *types.Var {
	if f.sig.Recv() != nil {
		if i--; i < 0 {
			return f.sig.Recv()
		}
	}
	return f.sig.Params().At(min(i, f.sig.Params().Len()-1))
}

// results returns the operands of f's own return statements.
func (f function) results() (all []ast.Expr) {
	ast.Inspect(f.body, func(n ast.Node) bool {
		if ret, ok := n.(*ast.ReturnStmt); ok {
			all = append(all, ret.Results...)
		}
		_, nested := n.(*ast.FuncLit)
		return !nested
	})
	return all
}

func within(pos token.Pos, n ast.Node) bool { return n.Pos() <= pos && pos < n.End() }

func isZero(e ast.Expr) bool {
	lit, ok := e.(*ast.BasicLit)
	return ok && lit.Value == "0"
}

// split takes an expression such as a.b[i].c apart, into what it starts from and the way from there.
func (p *program) split(e ast.Expr) (base ast.Expr, way path) {
	var from ast.Expr
	switch e := ast.Unparen(e).(type) {
	case *ast.StarExpr:
		from, way = e.X, target
	case *ast.TypeAssertExpr:
		from = e.X
	case *ast.IndexExpr:
		from, way = e.X, elementsOf(p.TypeOf(e.X))
	case *ast.SliceExpr:
		if !is[*types.Array](p.TypeOf(e.X)) {
			from = e.X
		}
	case *ast.SelectorExpr:
		if sel := p.Selections[e]; sel != nil && sel.Kind() == types.FieldVal {
			from, way = e.X, fieldPath(sel.Recv(), sel.Index())
		}
	}
	if from == nil {
		return ast.Unparen(e), ""
	}
	base, before := p.split(from)
	return base, before + way
}

// faroName returns the prefix by which the file at pos refers to package faro.
func (p *program) faroName(pos token.Pos) (prefix string, imported bool) {
	for _, spec := range p.file(pos).Imports {
		if importPath, _ := strconv.Unquote(spec.Path.Value); importPath == faroPath {
			if name := p.PkgNameOf(spec).Name(); name != "." {
				return name + ".", true
			}
			return "", true
		}
	}
	return "faro.", false
}
