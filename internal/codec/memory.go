package codec

import (
	"reflect"
	"unsafe"
)

// at views the memory at p as a settable value of type t.
func at(t reflect.Type, p unsafe.Pointer) reflect.Value { return reflect.NewAt(t, p).Elem() }

// mapAt returns the map of type t whose data is at p.
func mapAt(t reflect.Type, p unsafe.Pointer) reflect.Value { return at(t, unsafe.Pointer(&p)) }

// variable allocates a zero t, and returns both views of it.
func variable(t reflect.Type) (reflect.Value, unsafe.Pointer) {
	p := reflect.New(t)
	return p.Elem(), p.UnsafePointer()
}

// index returns the address of element i of the array at p.
func index(p unsafe.Pointer, i int, size uintptr) unsafe.Pointer {
	return unsafe.Add(p, uintptr(i)*size)
}

// addOffset is unsafe.Add for a heapBase, which may be nil.
func addOffset(heapBase unsafe.Pointer, offset uintptr) unsafe.Pointer {
	if heapBase == nil {
		return nil
	}
	return unsafe.Add(heapBase, offset)
}

func bytesAt(p unsafe.Pointer, n uintptr) []byte { return unsafe.Slice((*byte)(p), n) }

// loadUint reads an unsigned integer of 1, 2, 4 or 8 bytes.
func loadUint(p unsafe.Pointer, size uintptr) uint64 {
	switch size {
	case 8:
		return *(*uint64)(p)
	case 4:
		return uint64(*(*uint32)(p))
	case 2:
		return uint64(*(*uint16)(p))
	}
	return uint64(*(*uint8)(p))
}

// loadInt reads a signed integer of 1, 2, 4 or 8 bytes.
func loadInt(p unsafe.Pointer, size uintptr) int64 {
	switch size {
	case 8:
		return *(*int64)(p)
	case 4:
		return int64(*(*int32)(p))
	case 2:
		return int64(*(*int16)(p))
	}
	return int64(*(*int8)(p))
}

// store writes the low 1, 2, 4 or 8 bytes of x.
func store(p unsafe.Pointer, size uintptr, x uint64) {
	switch size {
	case 8:
		*(*uint64)(p) = x
	case 4:
		*(*uint32)(p) = uint32(x)
	case 2:
		*(*uint16)(p) = uint16(x)
	default:
		*(*uint8)(p) = uint8(x)
	}
}

// slice is the layout of every slice.
type slice struct {
	data     unsafe.Pointer
	len, cap int
}

// interfaceWords is the layout of every interface.
type interfaceWords struct{ typ, data unsafe.Pointer }

// nowhere is what empty slices point to, since only a nil slice may point to nil.
var nowhere uint64

// A sliceType allocates slices of one type.
type sliceType struct {
	typ      reflect.Type
	elemSize uintptr
	flat     bool // the elements hold no pointers
}

func sliceTypeOf(t reflect.Type) sliceType {
	return sliceType{t, t.Elem().Size(), isFlat(t.Elem())}
}

// resize makes *s a non-nil slice of n elements, for the caller to overwrite.
// Whatever the old elements pointed to stays within reach of the new ones.
func (t *sliceType) resize(s *slice, n int) {
	switch {
	case n > s.cap && t.flat:
		s.cap = max(n, 2*s.cap)
		words := make([]uint64, (uintptr(s.cap)*t.elemSize+7)/8)
		s.data = unsafe.Pointer(unsafe.SliceData(words))
	case n > s.cap:
		s.len = s.cap
		at(t.typ, unsafe.Pointer(s)).Grow(n - s.len)
	case s.data == nil:
		s.data = unsafe.Pointer(&nowhere)
	}
	s.len = n
}
