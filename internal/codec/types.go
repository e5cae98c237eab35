package codec

import (
	"iter"
	"reflect"
	"slices"
	"time"
)

// Flat reports whether T holds no pointer of any kind, and so no string.
func Flat[T any]() bool { return isFlat(reflect.TypeFor[T]()) }

// HasStrings reports whether a T can hold a string, which a [Value] decodes without a copy.
func HasStrings[T any]() bool {
	t := reflect.TypeFor[T]()
	return t.Kind() == reflect.String || reaches(t, func(part reflect.Type) bool {
		return part.Kind() == reflect.String || part.Kind() == reflect.Interface
	})
}

func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() == 0 || isFlat(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !isFlat(f.Type) {
				return false
			}
		}
		return true
	}
	return reflect.Bool <= t.Kind() && t.Kind() <= reflect.Complex128
}

func isSigned(t reflect.Type) bool { return reflect.Int <= t.Kind() && t.Kind() <= reflect.Int64 }

func isUnsigned(t reflect.Type) bool { return reflect.Uint <= t.Kind() && t.Kind() <= reflect.Uintptr }

func isFloat(t reflect.Type) bool { return t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64 }

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

var (
	errorType    = reflect.TypeFor[error]()
	timeType     = reflect.TypeFor[time.Time]()
	locationType = reflect.TypeFor[time.Location]()
)

// isTime reports whether t is time.Time or a type defined from it.
func isTime(t reflect.Type) bool { return t.Kind() == reflect.Struct && t.ConvertibleTo(timeType) }

// fields yields the fields of a struct, but for blank ones.
func fields(t reflect.Type) iter.Seq[reflect.StructField] {
	return func(yield func(reflect.StructField) bool) {
		for f := range t.Fields() {
			if f.Name != "_" && !yield(f) {
				return
			}
		}
	}
}

// parts lists the types that a t is directly made of or points to.
func parts(t reflect.Type) []reflect.Type {
	switch t.Kind() {
	case reflect.Array, reflect.Slice, reflect.Pointer:
		return []reflect.Type{t.Elem()}
	case reflect.Map:
		return []reflect.Type{t.Key(), t.Elem()}
	case reflect.Struct:
		var types []reflect.Type
		for f := range fields(t) {
			types = append(types, f.Type)
		}
		return types
	}
	return nil
}

// reaches reports whether some part of t, at any depth, matches.
func reaches(t reflect.Type, match func(reflect.Type) bool) bool {
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type) bool
	visit = func(t reflect.Type) bool {
		if seen[t] {
			return false
		}
		seen[t] = true
		return match(t) || slices.ContainsFunc(parts(t), visit)
	}
	return slices.ContainsFunc(parts(t), visit)
}

// isRecursive reports whether a t can hold another.
func isRecursive(t reflect.Type) bool {
	return reaches(t, func(part reflect.Type) bool { return part == t })
}
