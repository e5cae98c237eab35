package codec

import (
	"reflect"
	"strings"
	"unsafe"
)

// Cloner returns a function that makes a deep copy of any T. It copies strings too, so that the
// copy keeps no block of input alive.
//
// Funcs, channels, unsafe pointers, time zones, unique handles, open files, errors held in an
// interface and live objects (see isLive) are shared. Cycles are preserved, and so is sharing
// within recursive types. A pointer into the middle of another value gets a target of its own.
func Cloner[T any]() func(T) T { return clone[T] }

func clone[T any](v T) T {
	refPlanOf(reflect.TypeFor[T](), true).deepen(unsafe.Pointer(&v))
	return v
}

// Isolator is like [Cloner], but shares strings. It returns nil if assignment is copy enough.
func Isolator[T any]() func(T) T {
	plan := refPlanOf(reflect.TypeFor[T](), false)
	if len(plan.ops) == 0 {
		return nil
	}
	return func(v T) T {
		plan.deepen(unsafe.Pointer(&v))
		return v
	}
}

// deepen turns the shallow copy at p into a deep one.
func (plan *refPlan) deepen(p unsafe.Pointer) {
	c := copier{withStrings: plan.withStrings}
	c.deepen(plan, p)
	for len(c.pending) > 0 {
		last := len(c.pending) - 1
		next := c.pending[last]
		c.pending = c.pending[:last]
		c.fill(next)
	}
}

// A copier makes one deep copy. It puts off the targets of recursive types instead of descending
// into them, so that a list of any length needs little stack.
type copier struct {
	withStrings bool
	copies      map[target]unsafe.Pointer
	pending     []unfilled
}

// unfilled is a copy that has been allocated, but whose contents are not yet its own.
type unfilled struct {
	op   *refOp
	from target
	to   unsafe.Pointer
}

func (c *copier) deepen(plan *refPlan, base unsafe.Pointer) {
	for i := range plan.ops {
		op := &plan.ops[i]
		p := unsafe.Add(base, op.offset)
		switch op.kind {
		case reflect.String:
			*(*string)(p) = strings.Clone(*(*string)(p))
		case reflect.Array:
			c.deepenRow(op.elem, p, op.typ.Len())
		case reflect.Interface:
			c.copyBoxed(op, p)
		default:
			c.copyTarget(op, p)
		}
	}
}

func (c *copier) deepenRow(plan *refPlan, p unsafe.Pointer, n int) {
	for i := 0; i < n && len(plan.ops) > 0; i++ {
		c.deepen(plan, index(p, i, plan.size))
	}
}

// copyTarget points the slice, pointer or map at p to a copy of its target.
func (c *copier) copyTarget(op *refOp, p unsafe.Pointer) {
	from := op.target(p)
	if from.data == nil {
		return
	}
	var to unsafe.Pointer
	if !op.mayRecur {
		to = op.allocate(from)
		c.fill(unfilled{op, from, to})
	} else if to = c.copies[from]; to == nil {
		to = op.allocate(from)
		c.remember(from, to)
		c.pending = append(c.pending, unfilled{op, from, to})
	}
	*(*unsafe.Pointer)(p) = to
	if op.kind == reflect.Slice {
		(*slice)(p).cap = from.length
	}
}

func (c *copier) remember(from target, to unsafe.Pointer) {
	if c.copies == nil {
		c.copies = map[target]unsafe.Pointer{}
	}
	c.copies[from] = to
}

// allocate returns a shallow copy of a slice's or pointer's target, or an empty map.
func (op *refOp) allocate(from target) unsafe.Pointer {
	switch op.kind {
	case reflect.Slice:
		var to slice
		op.slices.resize(&to, from.length)
		if size := uintptr(to.len) * op.elem.size; op.slices.flat {
			copy(bytesAt(to.data, size), bytesAt(from.data, size))
		} else {
			old := slice{from.data, from.length, from.length}
			reflect.Copy(at(op.typ, unsafe.Pointer(&to)), at(op.typ, unsafe.Pointer(&old)))
		}
		return to.data
	case reflect.Pointer:
		v, p := variable(op.typ.Elem())
		v.Set(at(op.typ.Elem(), from.data))
		return p
	}
	return reflect.MakeMapWithSize(op.typ, mapAt(op.typ, from.data).Len()).UnsafePointer()
}

func (c *copier) fill(u unfilled) {
	switch op := u.op; op.kind {
	case reflect.Slice:
		c.deepenRow(op.elem, u.to, u.from.length)
	case reflect.Pointer:
		c.deepen(op.elem, u.to)
	default:
		to, e := mapAt(op.typ, u.to), newEntry(op.typ)
		e.each(mapAt(op.typ, u.from.data), func() {
			c.deepen(op.key, e.keyAt)
			c.deepen(op.elem, e.elemAt)
			to.SetMapIndex(e.key, e.elem)
		})
	}
}

// copyBoxed replaces the value in the interface at p by a copy.
func (c *copier) copyBoxed(op *refOp, p unsafe.Pointer) {
	old, from := op.boxed(p)
	if !old.IsValid() {
		return
	}
	plan := refPlanOf(from.typ, c.withStrings)
	if len(plan.ops) == 0 {
		return
	}
	to := c.copies[from]
	if to == nil {
		var v reflect.Value
		v, to = variable(from.typ)
		v.Set(old)
		c.deepen(plan, to)
		c.remember(from, to)
	}
	// Set would make p escape, so it fills a new variable, whose two words are then copied.
	box, boxAt := variable(op.typ)
	box.Set(at(from.typ, to))
	*(*interfaceWords)(p) = *(*interfaceWords)(boxAt)
}
