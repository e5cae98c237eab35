package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"
	"unsafe"
)

// Limits on values of recursive types, such as lists and trees. Other types have none.
const (
	// MaxDepth is how many pointers, slices and maps may lie inside one another.
	MaxDepth = 10_000
	// MaxRecursiveSize is how many bytes such a value may come to. It stops a small value whose
	// branches share their nodes from unfolding into a tree of astronomical size.
	MaxRecursiveSize = 64 << 20
)

var (
	errCycle    = errors.New("it contains itself")
	errTooDeep  = fmt.Errorf("it nests more than %d levels deep", MaxDepth)
	errTooLarge = fmt.Errorf("it unfolds to more than %d MiB, the limit for a recursive type", MaxRecursiveSize>>20)
)

// append appends the value at base. path is nil outside recursive types.
func (plan *valuePlan) append(dst []byte, base, heapBase unsafe.Pointer, path *trail) []byte {
	ops := plan.ops
	for i := range ops {
		op := &ops[i]
		p := unsafe.Add(base, op.offset)
		switch op.code {
		case valueInt:
			dst = binary.AppendUvarint(dst, zigzag(loadInt(p, op.size)))
		case valueUint:
			dst = binary.AppendUvarint(dst, loadUint(p, op.size))
		case valueByte:
			dst = append(dst, *(*byte)(p))
		case valueFloat64:
			dst = binary.NativeEndian.AppendUint64(dst, *(*uint64)(p))
		case valueMemory:
			dst = append(dst, bytesAt(p, op.size)...)
		case valueString:
			dst = appendString(dst, *(*string)(p))
		case valueBytes:
			dst = appendBytes(dst, *(*[]byte)(p))
		case valueTime:
			dst = appendTime(dst, *(*time.Time)(p))
		case valueArray:
			dst = op.elem.appendRow(dst, p, addOffset(heapBase, op.offset), op.length, path)
		case valueSlice, valuePointer, valueMap:
			dst = op.appendReference(dst, p, path)
		case valueMarshaler:
			dst = op.appendMarshaled(dst, unsafe.Add(heapBase, op.offset))
		}
	}
	return dst
}

// appendRow appends the n values that start at base.
func (plan *valuePlan) appendRow(dst []byte, base, heapBase unsafe.Pointer, n int, path *trail) []byte {
	if plan.dense {
		return append(dst, bytesAt(base, uintptr(n)*plan.size)...)
	}
	for i := range n {
		dst = plan.append(dst, index(base, i, plan.size), addOffset(heapBase, uintptr(i)*plan.size), path)
	}
	return dst
}

// appendReference appends the slice, pointer or map at p.
func (op *valueOp) appendReference(dst []byte, p unsafe.Pointer, path *trail) []byte {
	here := visit{op: op, target: *(*unsafe.Pointer)(p)}
	if here.target == nil {
		return append(dst, 0)
	}
	if op.code == valueSlice {
		here.length = (*slice)(p).len
	}
	var deeper trail
	if op.recursive {
		deeper = path.enter(here, len(dst))
		path = &deeper
	}
	switch op.code {
	case valueSlice:
		return op.elem.appendRow(appendLength(dst, here.length, false), here.target, here.target, here.length, path)
	case valuePointer:
		return op.elem.append(append(dst, 1), here.target, here.target, path)
	}
	return op.appendMap(dst, p, path)
}

func (op *valueOp) appendMarshaled(dst []byte, p unsafe.Pointer) []byte {
	start := len(dst)
	dst, err := op.marshaler.write(dst, receiver(op.typ, p))
	if err != nil {
		panic(&Error{op.typ, fmt.Errorf("marshalling: %w", err)})
	}
	var length [binary.MaxVarintLen64]byte
	return slices.Insert(dst, start, binary.AppendUvarint(length[:0], uint64(len(dst)-start))...)
}

// A trail is the way down into a recursive value. It finds cycles by Brent's method: remember the
// visit made at each depth that is a power of two, and watch for it to come again. That takes no
// memory, and ends after a few laps where the depth limit alone would write thousands.
type trail struct {
	depth int
	start int // of the value in the output
	mark  visit
}

type visit struct {
	op     *valueOp
	target unsafe.Pointer
	length int
}

// enter returns the trail one level down. written is the length of the output so far.
func (t *trail) enter(v visit, written int) trail {
	switch {
	case t == nil:
		return trail{1, written, v}
	case v == t.mark:
		panic(&Error{v.op.typ, errCycle})
	case t.depth == MaxDepth:
		panic(&Error{v.op.typ, errTooDeep})
	case written-t.start > MaxRecursiveSize:
		panic(&Error{v.op.typ, errTooLarge})
	case t.depth&(t.depth+1) != 0:
		v = t.mark
	}
	return trail{t.depth + 1, t.start, v}
}
