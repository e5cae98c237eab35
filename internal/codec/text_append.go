package codec

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/faro-mapreduce/faro/internal/raw"
	"github.com/faro-mapreduce/faro/internal/scan"
)

// append appends the value at base. After a fault, what it returns ends before the faulty field.
func (plan textPlan) append(dst []byte, base, heapBase unsafe.Pointer) (_ []byte, fault *textFault) {
	for i := range plan {
		op := &plan[i]
		p := unsafe.Add(base, op.offset)
		if i > 0 {
			dst = append(dst, '\t')
		}
		switch op.code {
		case textField:
			s := *(*string)(p)
			if line, ok := scan.AppendField(dst, s, op.banned[len(op.banned)-1]); ok {
				dst = line
			} else {
				fault = &textFault{op: op, text: s}
			}
		case textRaw:
			dst, _ = scan.AppendField(dst, *(*string)(p), 0) // which has fewer branches than append
		case textElement:
			if s := *(*string)(p); op.allows(s) {
				dst = append(dst, s...)
			} else {
				fault = &textFault{op: op, text: s}
			}
		case textInt:
			dst = appendInt(dst, loadInt(p, op.size))
		case textUint:
			dst = appendUint(dst, loadUint(p, op.size))
		case textFloat:
			dst = appendFloat(dst, p, op.size)
		case textComplex:
			dst = append(dst, strconv.FormatComplex(at(op.typ, p).Complex(), 'g', -1, int(8*op.size))...)
		case textBool:
			dst = strconv.AppendBool(dst, *(*bool)(p))
		case textTime:
			dst = (*time.Time)(p).AppendFormat(dst, time.RFC3339Nano)
		case textMethod:
			dst, fault = op.appendPrinted(dst, unsafe.Add(heapBase, op.offset))
		case textPointer:
			dst, fault = op.appendTarget(dst, *(*unsafe.Pointer)(p))
		case textArray:
			dst, fault = op.appendList(dst, p, addOffset(heapBase, op.offset), op.typ.Len())
		case textSlice:
			dst, fault = op.appendList(dst, (*slice)(p).data, (*slice)(p).data, (*slice)(p).len)
		case textMap:
			dst, fault = op.appendMap(dst, mapAt(op.typ, *(*unsafe.Pointer)(p)))
		}
		if fault != nil {
			fault.pastKey = fault.pastKey || i > 0
			return dst, fault
		}
	}
	return dst, nil
}

// allows reports whether s holds none of the banned bytes.
func (op *textOp) allows(s string) bool {
	// Outside lists only control characters are banned, and most text has none at all.
	if len(op.banned) <= len(inField) && !hasBelow(s, '\r'+1) {
		return true
	}
	return !strings.ContainsAny(s, op.banned)
}

func (op *textOp) appendPrinted(dst []byte, p unsafe.Pointer) ([]byte, *textFault) {
	line, err := op.print(dst, receiver(op.typ, p))
	if err != nil {
		return dst, &textFault{op: op, err: err}
	}
	if text := line[len(dst):]; !op.allows(raw.String(text)) {
		return dst, &textFault{op: op, text: string(text)}
	}
	return line, nil
}

func (op *textOp) appendTarget(dst []byte, p unsafe.Pointer) ([]byte, *textFault) {
	if p != nil {
		return op.elem.append(dst, p, p)
	}
	for range op.elem.columns() - 1 {
		dst = append(dst, '\t')
	}
	return dst, nil
}

func (op *textOp) appendList(dst []byte, base, heapBase unsafe.Pointer, n int) (_ []byte, fault *textFault) {
	for i := 0; i < n && fault == nil; i++ {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst, fault = op.elem.append(dst, index(base, i, op.elemSize), addOffset(heapBase, uintptr(i)*op.elemSize))
	}
	return dst, fault
}

// appendMap writes a map whose elements are empty, which is a set, as a list of its keys.
func (op *textOp) appendMap(dst []byte, m reflect.Value) (_ []byte, fault *textFault) {
	type item struct{ order, text []byte }
	e := newEntry(op.typ)
	items := make([]item, 0, m.Len())
	var buf []byte
	e.each(m, func() {
		if fault != nil {
			return
		}
		start := len(buf)
		buf = op.order.append(buf, e.keyAt)
		middle := len(buf)
		if buf, fault = op.key.append(buf, e.keyAt, e.keyAt); fault == nil && len(op.elem) > 0 {
			buf, fault = op.elem.append(append(buf, '='), e.elemAt, e.elemAt)
		}
		items = append(items, item{buf[start:middle], buf[middle:]})
	})
	if fault != nil {
		return dst, fault
	}
	slices.SortFunc(items, func(a, b item) int {
		return cmp.Or(bytes.Compare(a.order, b.order), bytes.Compare(a.text, b.text))
	})
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, item.text...)
	}
	return dst, nil
}
