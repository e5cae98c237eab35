package codec

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"reflect"
	"time"
	"unsafe"
)

// read overwrites the value at base, reusing whatever storage it has.
func (plan *valuePlan) read(src []byte, base, heapBase unsafe.Pointer) (rest []byte) {
	ops := plan.ops
	for i := range ops {
		op := &ops[i]
		p := unsafe.Add(base, op.offset)
		var x uint64
		switch op.code {
		case valueInt:
			x, src = uvarint(src)
			store(p, op.size, unzigzag(x))
		case valueUint:
			x, src = uvarint(src)
			store(p, op.size, x)
		case valueByte:
			*(*byte)(p), src = src[0], src[1:]
		case valueFloat64:
			*(*uint64)(p), src = binary.NativeEndian.Uint64(src), src[8:]
		case valueMemory:
			src = src[copy(bytesAt(p, op.size), src):]
		case valueString:
			*(*string)(p), src = readString(src)
		case valueBytes:
			*(*[]byte)(p), src = readBytes(src, *(*[]byte)(p))
		case valueTime:
			*(*time.Time)(p), src = readTime(src)
		case valueArray:
			src = op.elem.readRow(src, p, addOffset(heapBase, op.offset), op.length)
		case valueSlice:
			src = op.readSlice(src, (*slice)(p))
		case valuePointer:
			src = op.readPointer(src, (*unsafe.Pointer)(p))
		case valueMap:
			src = op.readMap(src, p)
		case valueMarshaler:
			src = op.readMarshaled(src, unsafe.Add(heapBase, op.offset))
		}
	}
	return src
}

// readRow overwrites the n values that start at base.
func (plan *valuePlan) readRow(src []byte, base, heapBase unsafe.Pointer, n int) (rest []byte) {
	if plan.dense {
		return src[copy(bytesAt(base, uintptr(n)*plan.size), src):]
	}
	for i := range n {
		src = plan.read(src, index(base, i, plan.size), addOffset(heapBase, uintptr(i)*plan.size))
	}
	return src
}

func (op *valueOp) readSlice(src []byte, s *slice) (rest []byte) {
	n, src := readLength(src)
	if n < 0 {
		*s = slice{}
		return src
	}
	op.slices.resize(s, n)
	return op.elem.readRow(src, s.data, s.data, n)
}

func (op *valueOp) readPointer(src []byte, p *unsafe.Pointer) (rest []byte) {
	if src[0] == 0 {
		*p = nil
		return src[1:]
	}
	if *p == nil {
		*p = reflect.New(op.typ.Elem()).UnsafePointer()
	}
	return op.elem.read(src[1:], *p, *p)
}

// readMarshaled gives the type's method a zero value and bytes of its own, since many such methods
// add to the one or keep the other.
func (op *valueOp) readMarshaled(src []byte, p unsafe.Pointer) (rest []byte) {
	n, src := uvarint(src)
	at(op.typ, p).SetZero()
	if err := op.marshaler.read(bytes.Clone(src[:n]), receiver(op.typ, p)); err != nil {
		panic(&Error{op.typ, fmt.Errorf("unmarshalling: %w", err)})
	}
	return src[n:]
}
