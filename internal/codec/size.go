package codec

import (
	"reflect"
	"unsafe"
)

// Sizer returns a function that estimates how many bytes of heap a T reaches, beyond its own size.
// Slices count by their capacity, and what [Cloner] shares counts as nothing. Slices and maps of
// flat elements take constant time.
func Sizer[T any]() func(*T) int {
	plan := refPlanOf(reflect.TypeFor[T](), true)
	return func(v *T) int { return plan.weigh(unsafe.Pointer(v)) }
}

func (plan *refPlan) weigh(p unsafe.Pointer) int {
	var s scale
	s.weigh(plan, p)
	for len(s.pending) > 0 {
		last := len(s.pending) - 1
		next := s.pending[last]
		s.pending = s.pending[:last]
		s.weighContents(next.op, next.target)
	}
	return s.total
}

// A scale weighs one value. Like a copier, it puts off the targets of recursive types.
type scale struct {
	total   int
	seen    map[target]bool
	pending []unweighed
}

type unweighed struct {
	op     *refOp
	target target
}

func (s *scale) weigh(plan *refPlan, base unsafe.Pointer) {
	for i := range plan.ops {
		op := &plan.ops[i]
		p := unsafe.Add(base, op.offset)
		switch op.kind {
		case reflect.String:
			s.total += len(*(*string)(p))
		case reflect.Array:
			s.weighRow(op.elem, p, op.typ.Len())
		case reflect.Interface:
			s.weighBoxed(op, p)
		default:
			s.weighTarget(op, p)
		}
	}
}

func (s *scale) weighRow(plan *refPlan, p unsafe.Pointer, n int) {
	for i := 0; i < n && len(plan.ops) > 0; i++ {
		s.weigh(plan, index(p, i, plan.size))
	}
}

// weighTarget adds the target of the slice, pointer or map at p.
func (s *scale) weighTarget(op *refOp, p unsafe.Pointer) {
	t := op.target(p)
	if t.data == nil || op.mayRecur && !s.firstSight(t) {
		return
	}
	switch op.kind {
	case reflect.Slice:
		s.total += (*slice)(p).cap * int(op.elem.size)
	case reflect.Pointer:
		s.total += int(op.elem.size)
	default:
		s.total += mapSize(at(op.typ, p).Len(), int(op.key.size+op.elem.size))
	}
	switch {
	case op.mayRecur:
		s.pending = append(s.pending, unweighed{op, t})
	case len(op.elem.ops) > 0, op.key != nil && len(op.key.ops) > 0:
		s.weighContents(op, t)
	}
}

// mapSize estimates a map's own memory. Its slots come eight at a time, each with a control byte,
// and as it doubles they are between 7/16 and 7/8 full.
func mapSize(entries, entrySize int) int {
	const header = 48
	return header + max(8, entries*7/4)*(entrySize+1)
}

func (s *scale) weighContents(op *refOp, t target) {
	switch op.kind {
	case reflect.Slice:
		s.weighRow(op.elem, t.data, t.length)
	case reflect.Pointer:
		s.weigh(op.elem, t.data)
	default:
		e := newEntry(op.typ)
		e.each(mapAt(op.typ, t.data), func() {
			s.weigh(op.key, e.keyAt)
			s.weigh(op.elem, e.elemAt)
		})
	}
}

func (s *scale) weighBoxed(op *refOp, p unsafe.Pointer) {
	old, t := op.boxed(p)
	if !old.IsValid() || !s.firstSight(t) {
		return
	}
	s.total += int(t.typ.Size())
	if plan := refPlanOf(t.typ, true); len(plan.ops) > 0 {
		v, p := variable(t.typ)
		v.Set(old)
		s.weigh(plan, p)
	}
}

func (s *scale) firstSight(t target) bool {
	if s.seen[t] {
		return false
	}
	if s.seen == nil {
		s.seen = map[target]bool{}
	}
	s.seen[t] = true
	return true
}
