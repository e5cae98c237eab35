package column

import (
	"math"
	"reflect"
)

// Readers fill one reused record and hand out copies of it. They look its
// fields up once, through these functions, and then write through pointers.

// Pointer returns the address of v, whose type must be P underneath.
func Pointer[P any](v reflect.Value) *P {
	return v.Addr().Convert(reflect.TypeFor[*P]()).Interface().(*P)
}

// IntSetter returns a function that stores a number in the integer v, and
// reports whether it fitted.
func IntSetter(v reflect.Value) func(int64) bool {
	return intSetters[v.Kind()](v)
}

var intSetters = map[reflect.Kind]func(reflect.Value) func(int64) bool{
	reflect.Int: intSetter[int], reflect.Uint: intSetter[uint], reflect.Uintptr: intSetter[uintptr],
	reflect.Int8: intSetter[int8], reflect.Uint8: intSetter[uint8],
	reflect.Int16: intSetter[int16], reflect.Uint16: intSetter[uint16],
	reflect.Int32: intSetter[int32], reflect.Uint32: intSetter[uint32],
	reflect.Int64: intSetter[int64], reflect.Uint64: intSetter[uint64],
}

func intSetter[I int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr](v reflect.Value) func(int64) bool {
	p := Pointer[I](v)
	return func(n int64) bool {
		*p = I(n)
		return int64(*p) == n && (*p < 0) == (n < 0)
	}
}

// FloatSetter is IntSetter for a floating-point v. Rounding counts as fitting.
func FloatSetter(v reflect.Value) func(float64) bool {
	if v.Kind() == reflect.Float32 {
		p := Pointer[float32](v)
		return func(f float64) bool {
			*p = float32(f)
			return math.IsInf(float64(*p), 0) == math.IsInf(f, 0)
		}
	}
	p := Pointer[float64](v)
	return func(f float64) bool {
		*p = f
		return true
	}
}

// Indirect is for a v of pointer type. It returns a value to fill in place of
// what v points to, and a function that points v to a new copy of that.
func Indirect(v reflect.Value) (scratch reflect.Value, commit func()) {
	scratch = reflect.New(v.Type().Elem()).Elem()
	return scratch, func() {
		v.Set(reflect.New(scratch.Type()))
		v.Elem().Set(scratch)
	}
}
