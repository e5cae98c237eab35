package codec

import (
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/faro-mapreduce/faro/internal/raw"
)

type keyCode uint8

// What an operation writes, before a descending one inverts every bit:
const (
	keyInteger keyCode = iota // big-endian, with any sign bit flipped; bools too
	keyFloat                  // see orderFloat
	keyString                 // see appendEscaped
	keyBytes                  // likewise
	keyMemory                 // a byte array as it is
	keyTime                   // eight bytes of seconds and four of nanoseconds
)

// A keyPlan encodes one type. Nested structs and arrays are listed in line.
type keyPlan []keyOp

type keyOp struct {
	code         keyCode
	bare         bool   // a string or byte slice that runs to the end of the encoding
	nanLast      bool   // even if descending
	invert       uint64 // all ones if descending
	sign         uint64 // the sign bit of a signed integer
	offset, size uintptr
}

func keyPlanOf(t reflect.Type, path string) (plan keyPlan, err error) {
	err = plan.add(t, 0, 0, path)
	return plan, err
}

// add extends the plan by a t that lies at offset.
func (plan *keyPlan) add(t reflect.Type, offset uintptr, invert uint64, path string) error {
	op := keyOp{invert: invert, offset: offset, size: t.Size()}
	switch kind := t.Kind(); {
	case t.Size() == 0:
		return nil
	case kind == reflect.Bool, isUnsigned(t):
		op.code = keyInteger
	case isSigned(t):
		op.code, op.sign = keyInteger, signBit(t.Size())
	case isFloat(t):
		op.code = keyFloat
	case kind == reflect.String:
		op.code = keyString
	case isBytes(t):
		op.code = keyBytes
	case isTime(t):
		op.code = keyTime
	case kind == reflect.Array && t.Elem().Kind() == reflect.Uint8:
		op.code = keyMemory
	case kind == reflect.Array:
		for i := range uintptr(t.Len()) {
			if err := plan.add(t.Elem(), offset+i*t.Elem().Size(), invert, path+"[]"); err != nil {
				return err
			}
		}
		return nil
	case kind == reflect.Struct:
		for f := range fields(t) {
			invert := invert
			if f.Tag.Get("faro") == "desc" {
				invert = ^invert
			}
			if err := plan.add(f.Type, offset+f.Offset, invert, path+"."+f.Name); err != nil {
				return err
			}
		}
		return nil
	default:
		return refuse(path, t, "has no order; keys are made of strings, byte slices, "+
			"integers, floats, bools and times, and of arrays and structs of those")
	}
	*plan = append(*plan, op)
	return nil
}

// withBareEnd returns the plan for a key that nothing follows.
func (plan keyPlan) withBareEnd() keyPlan {
	plan = slices.Clone(plan)
	if n := len(plan); n > 0 {
		plan[n-1].bare = plan[n-1].invert == 0
	}
	return plan
}

func (plan keyPlan) lossy() bool {
	return slices.ContainsFunc(plan, func(op keyOp) bool {
		return op.code == keyFloat || op.code == keyTime || op.code == keyBytes
	})
}

func (plan keyPlan) append(dst []byte, base unsafe.Pointer) []byte {
	for i := range plan {
		op := &plan[i]
		p, start := unsafe.Add(base, op.offset), len(dst)
		switch op.code {
		case keyInteger:
			dst = appendFixed(dst, loadUint(p, op.size)^op.sign^op.invert, op.size)
		case keyFloat:
			x := orderFloat(loadUint(p, op.size), op.size)
			if !op.nanLast || x != orderedNaN {
				x ^= op.invert
			}
			dst = appendFixed(dst, x, op.size)
		case keyString, keyBytes: // a slice starts like a string
			if op.bare {
				return append(dst, *(*string)(p)...)
			}
			dst = appendEscaped(dst, *(*string)(p))
			xor(dst[start:], byte(op.invert))
		case keyMemory:
			dst = append(dst, bytesAt(p, op.size)...)
			xor(dst[start:], byte(op.invert))
		case keyTime:
			t := *(*time.Time)(p)
			dst = appendFixed(dst, uint64(t.Unix())^signBit(8)^op.invert, 8)
			dst = appendFixed(dst, uint64(t.Nanosecond())^op.invert, 4)
		}
	}
	return dst
}

func (plan keyPlan) read(src []byte, base unsafe.Pointer) (rest []byte) {
	for i := range plan {
		op := &plan[i]
		p := unsafe.Add(base, op.offset)
		switch op.code {
		case keyInteger:
			store(p, op.size, readFixed(src, op.size)^op.sign^op.invert)
			src = src[op.size:]
		case keyFloat:
			store(p, op.size, restoreFloat(readFixed(src, op.size)^op.invert, op.size))
			src = src[op.size:]
		case keyString, keyBytes:
			var s string
			if op.bare {
				s, src = raw.String(src), nil
			} else {
				s, src = readEscaped(src, byte(op.invert))
			}
			if op.code == keyString {
				*(*string)(p) = s
			} else {
				*(*[]byte)(p) = []byte(s)
			}
		case keyMemory:
			src = src[copy(bytesAt(p, op.size), src):]
			xor(bytesAt(p, op.size), byte(op.invert))
		case keyTime:
			seconds := int64(readFixed(src, 8) ^ signBit(8) ^ op.invert)
			nanos := uint32(readFixed(src[8:], 4) ^ op.invert)
			*(*time.Time)(p), src = time.Unix(seconds, int64(nanos)).UTC(), src[12:]
		}
	}
	return src
}

func (plan keyPlan) hasTime() bool {
	return slices.ContainsFunc(plan, func(op keyOp) bool { return op.code == keyTime })
}

func (plan keyPlan) appendZones(dst []byte, base unsafe.Pointer) []byte {
	for _, op := range plan {
		if op.code == keyTime {
			t := *(*time.Time)(unsafe.Add(base, op.offset))
			kind := getZoneKind(t)
			dst = appendZone(append(dst, byte(kind)), t, kind)
		}
	}
	return dst
}

func (plan keyPlan) readZones(src []byte, base unsafe.Pointer) {
	for _, op := range plan {
		if op.code == keyTime {
			t := (*time.Time)(unsafe.Add(base, op.offset))
			*t, src = readZone(src[1:], *t, uint64(src[0]))
		}
	}
}
