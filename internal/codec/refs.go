package codec

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// A refPlan lists the places in a type that refer to other memory. Copying and weighing follow it.
type refPlan struct {
	ops  []refOp
	size uintptr

	withStrings bool // set on the outermost plan only
}

type refOp struct {
	kind      reflect.Kind // String, Array, Slice, Pointer, Map or Interface
	offset    uintptr
	typ       reflect.Type
	elem, key *refPlan
	slices    sliceType
	mayRecur  bool // the target may lead back here, so visits to it must be remembered
}

// A target identifies what a slice, pointer, map or interface refers to.
type target struct {
	typ    reflect.Type
	data   unsafe.Pointer
	length int
}

// target returns what the reference at p refers to. Its data is nil if that is nothing.
func (op *refOp) target(p unsafe.Pointer) target {
	t := target{typ: op.typ, data: *(*unsafe.Pointer)(p)}
	if op.kind == reflect.Slice {
		t.length = (*slice)(p).len
	}
	return t
}

// boxed returns the value inside the interface at p, which is not valid if there is none or if it
// is shared. An error is, since errors.Is compares addresses.
func (op *refOp) boxed(p unsafe.Pointer) (reflect.Value, target) {
	if (*interfaceWords)(p).typ == nil {
		return reflect.Value{}, target{}
	}
	words := *(*interfaceWords)(p) // a copy, so that p does not escape
	v := at(op.typ, unsafe.Pointer(&words)).Elem()
	if v.Type().Implements(errorType) {
		return reflect.Value{}, target{}
	}
	return v, target{v.Type(), words.data, -1}
}

var refPlans, refPlansWithStrings sync.Map

func refPlanOf(t reflect.Type, withStrings bool) *refPlan {
	cache := &refPlans
	if withStrings {
		cache = &refPlansWithStrings
	}
	plan, _ := cached(cache, t, func() (any, error) {
		c := refCompiler{plans: map[reflect.Type]*refPlan{}, withStrings: withStrings}
		plan := c.plan(t)
		plan.withStrings = withStrings
		return plan, nil
	})
	return plan.(*refPlan)
}

type refCompiler struct {
	plans       map[reflect.Type]*refPlan // unfinished ones too
	withStrings bool
}

func (c *refCompiler) plan(t reflect.Type) *refPlan {
	plan, ok := c.plans[t]
	if !ok {
		plan = &refPlan{size: t.Size()}
		c.plans[t] = plan
		c.add(plan, t, 0)
	}
	return plan
}

// add extends plan by a t that lies at offset.
func (c *refCompiler) add(plan *refPlan, t reflect.Type, offset uintptr) {
	if isFlat(t) || isShared(t) || t.Kind() == reflect.Interface && t.Implements(errorType) {
		return
	}
	op := refOp{kind: t.Kind(), offset: offset, typ: t}
	switch op.kind {
	case reflect.Struct:
		for f := range fields(t) {
			c.add(plan, f.Type, offset+f.Offset)
		}
		return
	case reflect.String:
		if !c.withStrings {
			return
		}
	case reflect.Array:
		// A shared plan may be unfinished, and then would not tell whether the array can be skipped.
		op.elem = &refPlan{size: t.Elem().Size()}
		if c.add(op.elem, t.Elem(), 0); len(op.elem.ops) == 0 {
			return
		}
	case reflect.Slice:
		op.elem, op.slices = c.plan(t.Elem()), sliceTypeOf(t)
	case reflect.Pointer:
		op.elem = c.plan(t.Elem())
	case reflect.Map:
		op.elem, op.key = c.plan(t.Elem()), c.plan(t.Key())
	case reflect.Interface:
	default:
		return
	}
	op.mayRecur = reaches(t, func(part reflect.Type) bool { return part == t || part.Kind() == reflect.Interface })
	plan.ops = append(plan.ops, op)
}

// isShared reports whether a copy of a t would not do for the original, because its address is its
// identity: time zones, unique handles, open files, the runtime's own types, and
// live objects.
func isShared(t reflect.Type) bool {
	if t.Kind() != reflect.Pointer {
		return t.PkgPath() == "unique"
	}
	switch t.Elem().PkgPath() {
	case "os", "reflect", "runtime", "internal/abi":
		return true
	}
	return t.Elem() == locationType || isLive(t.Elem())
}

// isLive reports whether a t is an object such as a connection pool or a context: it has a lock,
// and could not be stored. Other goroutines may be changing it, and a copy would be a broken twin.
func isLive(t reflect.Type) bool {
	return hasLock(t) && reaches(t, func(part reflect.Type) bool {
		kind := part.Kind()
		return kind == reflect.Interface || kind == reflect.Func || kind == reflect.Chan
	})
}

func hasLock(t reflect.Type) bool {
	return t.Kind() == reflect.Struct &&
		(t == reflect.TypeFor[sync.Mutex]() || t.PkgPath() == "internal/poll" || slices.ContainsFunc(parts(t), hasLock))
}
