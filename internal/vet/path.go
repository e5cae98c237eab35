package vet

import (
	"go/types"
	"strconv"
	"strings"
)

// A path leads from a value to one of its parts. Each step ends in a slash, and
// is the number of a field or result, or else target. All the elements of a
// container count as one part, and an array as its element.
type path string

// target is the step from a pointer, slice, map, channel or iterator to what it refers to.
const target path = "*/"

func field(i int) path { return path(strconv.Itoa(i) + "/") }

// fieldPath returns the way to a field of t, through any embedded fields and pointers.
func fieldPath(t types.Type, index []int) (way path) {
	for _, i := range index {
		if ptr, ok := t.Underlying().(*types.Pointer); ok {
			t, way = ptr.Elem(), way+target
		}
		t, way = t.Underlying().(*types.Struct).Field(i).Type(), way+field(i)
	}
	return way
}

func elementsOf(container types.Type) path {
	if is[*types.Array](container) {
		return ""
	}
	return target
}

func (p path) cut(prefix path) (rest path, ok bool) {
	after, ok := strings.CutPrefix(string(p), string(prefix))
	return path(after), ok
}

// indirect reports whether p leaves the storage of the value that it starts from.
func (p path) indirect() bool { return strings.Contains(string(p), string(target)) }

func (p path) first() (step, rest path) {
	i := strings.IndexByte(string(p), '/') + 1
	return p[:i], p[i:]
}

// refersAt reports whether the part of t at p can refer to storage that may be overwritten.
func refersAt(t types.Type, p path) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		switch named.Obj().Pkg().Path() {
		case "time", "net/netip", "unique":
			return false // what these point to never changes
		}
	}
	step, rest := p.first()
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return false
	case *types.Array:
		return refersAt(t.Elem(), p)
	case *types.Struct:
		for i := range t.NumFields() {
			if (p == "" || step == field(i)) && refersAt(t.Field(i).Type(), rest) {
				return true
			}
		}
		return false
	case *types.Map:
		return p == "" || refersAt(t.Elem(), rest) || refersAt(t.Key(), rest)
	case interface{ Elem() types.Type }:
		return p == "" || refersAt(t.Elem(), rest)
	case *types.Interface:
		return t.IsMethodSet() || !onlyBasic(t)
	default:
		return true
	}
}

// onlyBasic reports whether a constraint, such as cmp.Ordered, allows only numbers and strings.
func onlyBasic(constraint *types.Interface) bool {
	for embedded := range constraint.EmbeddedTypes() {
		union, ok := embedded.(*types.Union)
		if !ok {
			return !refersAt(embedded, "")
		}
		for term := range union.Terms() {
			if refersAt(term.Type(), "") {
				return false
			}
		}
	}
	return true
}

// fieldsAt returns the number of fields of the part of t at p, which is 0 unless that is a struct.
func fieldsAt(t types.Type, p path) int {
	step, rest := p.first()
	switch t := t.Underlying().(type) {
	case *types.Array:
		return fieldsAt(t.Elem(), p)
	case *types.Struct:
		if p == "" {
			return t.NumFields()
		}
		for i := range t.NumFields() {
			if step == field(i) {
				return fieldsAt(t.Field(i).Type(), rest)
			}
		}
	case interface{ Elem() types.Type }:
		if p != "" {
			return fieldsAt(t.Elem(), rest)
		}
	}
	return 0
}

// is reports whether t's underlying type is a T.
func is[T types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(T)
	return ok
}
