package check

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// unknownInputs is the tolerance where the inputs are not at hand: enough for a total of everyday numbers that cancel.
var unknownInputs = tolerance{noise: 1e-9}

// Same reports whether a and b are the same answer. It is like
// [reflect.DeepEqual], except that floating-point numbers, in text too, may
// differ by rounding, NaN equals NaN, nil equals empty, and a type's own
// Equal method is believed.
func Same(a, b any) bool { return equal(a, b, unknownInputs, false) }

// SameInAnyOrder is like [Same], but ignores the order of every slice.
func SameInAnyOrder(a, b any) bool { return equal(a, b, unknownInputs, true) }

func equal(a, b any, t tolerance, anyOrder bool) bool {
	c := comparison{tolerance: t, anyOrder: anyOrder}
	return c.equal(reflect.ValueOf(a), reflect.ValueOf(b))
}

type comparison struct {
	tolerance
	anyOrder bool
	open     map[[2]uintptr]bool // the pairs of pointers being compared, to stop at a cycle
}

func (c *comparison) equal(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() {
		return a.IsValid() == b.IsValid()
	}
	if a.Type() != b.Type() {
		return false
	}
	if isText(a) {
		return c.closeText(text(a), text(b))
	}
	if saysEqual(a, b) {
		return true
	}
	switch kind := a.Kind(); kind {
	case reflect.Float32, reflect.Float64:
		return c.close(a.Float(), b.Float(), precisionOf(kind))
	case reflect.Complex64, reflect.Complex128:
		x, y := a.Complex(), b.Complex()
		return c.close(real(x), real(y), precisionOf(kind)) && c.close(imag(x), imag(y), precisionOf(kind))
	case reflect.Interface:
		return c.equal(a.Elem(), b.Elem())
	case reflect.Pointer:
		return c.equalPointers(a, b)
	case reflect.Struct:
		for i := range a.NumField() {
			if !c.equal(a.Field(i), b.Field(i)) {
				return false
			}
		}
		return true
	case reflect.Slice, reflect.Array:
		return a.Len() == b.Len() && c.equalLists(a, b)
	case reflect.Map:
		return a.Len() == b.Len() && c.equalMaps(a, b)
	case reflect.Func:
		return a.Pointer() == b.Pointer()
	default:
		return a.Equal(b)
	}
}

// saysEqual reports whether a has a method Equal(T) bool that accepts b.
func saysEqual(a, b reflect.Value) bool {
	if a.Kind() == reflect.Interface || a.Type().NumMethod() == 0 || !a.CanInterface() ||
		a.Kind() == reflect.Pointer && (a.IsNil() || b.IsNil()) {
		return false
	}
	m := a.MethodByName("Equal")
	return m.IsValid() &&
		m.Type() == reflect.FuncOf([]reflect.Type{a.Type()}, []reflect.Type{reflect.TypeFor[bool]()}, false) &&
		m.Call([]reflect.Value{b})[0].Bool()
}

func (c *comparison) equalPointers(a, b reflect.Value) bool {
	pair := [2]uintptr{a.Pointer(), b.Pointer()}
	if pair[0] == pair[1] || c.open[pair] {
		return true
	}
	if c.open == nil {
		c.open = map[[2]uintptr]bool{}
	}
	c.open[pair] = true
	defer delete(c.open, pair)
	return c.equal(a.Elem(), b.Elem())
}

func (c *comparison) equalLists(a, b reflect.Value) bool {
	same := func(i, j int) bool { return c.equal(a.Index(i), b.Index(j)) }
	for i := range a.Len() {
		if !same(i, i) {
			return c.anyOrder && a.Kind() == reflect.Slice && pairOff(a.Len(), same, func(i int) (x, y any) { return a.Index(i), b.Index(i) })
		}
	}
	return true
}

func (c *comparison) equalMaps(a, b reflect.Value) bool {
	for it := a.MapRange(); it.Next(); {
		other := b.MapIndex(it.Key())
		if !other.IsValid() { // perhaps a key that only rounds to the same, or holds a pointer
			x, y := entries(a), entries(b)
			same := func(i, j int) bool { return c.equal(x[i][0], y[j][0]) && c.equal(x[i][1], y[j][1]) }
			return pairOff(len(x), same, func(i int) (_, _ any) { return x[i][0], y[i][0] })
		}
		if !c.equal(it.Value(), other) {
			return false
		}
	}
	return true
}

func entries(m reflect.Value) (all [][2]reflect.Value) {
	for it := m.MapRange(); it.Next(); {
		all = append(all, [2]reflect.Value{it.Key(), it.Value()})
	}
	return all
}

// pairOff reports whether each of n things has a partner of its own, among n others, that is the same.
// Both lists are first put in the order of how their items print, so that most partners are found at once.
func pairOff(n int, same func(i, j int) bool, items func(i int) (left, right any)) bool {
	type item struct {
		index int
		text  string
	}
	lefts, rights := make([]item, n), make([]item, n)
	for i := range n {
		lefts[i].index, rights[i].index = i, i
		if n > 16 {
			left, right := items(i)
			lefts[i].text, rights[i].text = fmt.Sprint(left), fmt.Sprint(right)
		}
	}
	for _, list := range [][]item{lefts, rights} {
		slices.SortStableFunc(list, func(a, b item) int { return strings.Compare(a.text, b.text) })
	}
	for _, left := range lefts {
		k := slices.IndexFunc(rights, func(right item) bool { return same(left.index, right.index) })
		if k < 0 {
			return false
		}
		copy(rights[1:], rights[:k])
		rights = rights[1:]
	}
	return true
}
