package vet

import (
	"go/ast"
	"go/types"
	"slices"
)

// A loan is a part of a value in which every reference leads to reused storage.
type loan struct {
	part     path
	from     ast.Expr // what to clone
	captured bool     // by a closure, which cannot be cloned itself
	escape   escape   // set once the loan is in a place that outlives the turn
}

// An escape is where and how a loan was put out of the turn's reach.
type escape struct {
	site ast.Node
	how  string // such as "appended to kept"
}

// loans describes a value. With none, the value is safe to keep. Methods do not change their receiver.
type loans []loan

// under describes a value that has l's value at p.
func (l loans) under(p path) loans {
	l = slices.Clone(l)
	for i := range l {
		l[i].part = p + l[i].part
	}
	return l
}

// at describes the part of l's value at p.
func (l loans) at(p path) (found loans) {
	for _, x := range l {
		if rest, ok := x.part.cut(p); ok {
			x.part = rest
		} else if _, ok := p.cut(x.part); ok {
			x.part = ""
		} else {
			continue
		}
		found = append(found, x)
	}
	return found
}

// whole describes a value that refers to all of l's in some way.
func (l loans) whole() loans {
	l = slices.Clone(l)
	for i := range l {
		l[i].part = ""
	}
	return l
}

// elements describes a new container with the elements of l's.
func (l loans) elements() loans { return l.at(target).under(target) }

// as drops the loans that a value of type t has no room for.
func (l loans) as(t types.Type) loans {
	return slices.DeleteFunc(slices.Clone(l), func(x loan) bool { return t == nil || !refersAt(t, x.part) })
}

// enclosing returns the loans that the part at p itself lies in.
func (l loans) enclosing(p path) loans {
	return slices.DeleteFunc(slices.Clone(l), func(x loan) bool {
		rest, ok := p.cut(x.part)
		return !ok || !rest.indirect()
	})
}

// without describes l's value, of type t, once its part at p has been overwritten.
func (l loans) without(t types.Type, p path) (left loans) {
	for _, x := range l {
		if _, gone := x.part.cut(p); gone {
			continue
		}
		fields := fieldsAt(t, x.part)
		if _, covers := p.cut(x.part); !covers || fields == 0 {
			left = append(left, x)
			continue
		}
		for i := range fields {
			one := x
			one.part += field(i)
			left = append(left, loans{one}.without(t, p).as(t)...)
		}
	}
	return left
}

func (l loans) escaped() loans {
	return slices.DeleteFunc(slices.Clone(l), func(x loan) bool { return x.escape.site == nil })
}

func (l loans) union(other loans) loans {
	l = slices.Clip(l)
	for _, x := range other {
		if !slices.Contains(l, x) {
			l = append(l, x)
		}
	}
	return l
}
