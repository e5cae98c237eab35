package parquet

import (
	"reflect"
	"strconv"
	"time"

	pq "github.com/parquet-go/parquet-go"

	"github.com/faro-mapreduce/faro/internal/column"
)

// A scalar is a column of single values, and the fields in a batch that it is for.
type scalar struct {
	chunk    pq.ColumnChunk
	fields   []reflect.Value
	optional bool
}

// filler returns nil if the types of the column and the field do not go together.
func (s scalar) filler() filler {
	from, to := s.chunk.Type(), s.fields[0].Type()
	if to.Kind() == reflect.Pointer {
		to = to.Elem()
	}
	huge := from.Kind() == pq.Int64 && unsigned(from)
	switch zero := reflect.Zero(to); {
	case to == reflect.TypeFor[time.Time]():
		return newCursor(s, times(from), nil)
	case to.Kind() == reflect.String:
		return newCursor(s, texts(from), nil)
	case to.Kind() == reflect.Slice && to.Elem() == reflect.TypeFor[byte]():
		return newCursor(s, texts(from), bytesSetter)
	case to.Kind() == reflect.Bool && from.Kind() == pq.Boolean:
		return newCursor(s, booleans, nil)
	case to.Kind() == reflect.Float64:
		return newCursor(s, floats(from), nil)
	case to.Kind() == reflect.Float32:
		return newCursor(s, floats(from), column.FloatSetter)
	case !zero.CanInt() && !zero.CanUint():
		return nil
	case huge:
		return newCursor(s, integers[uint64](from), uintSetter)
	case to.Kind() == reflect.Int64:
		return newCursor(s, integers[int64](from), nil)
	case to.Kind() == reflect.Int && strconv.IntSize == 64:
		return newCursor(s, integers[int](from), nil)
	}
	return newCursor(s, integers[int64](from), column.IntSetter)
}

// newCursor returns nil if decode is. It needs a setter unless the field, or
// what it points to, is a V underneath.
func newCursor[V any](s scalar, decode decoder[V], setter func(reflect.Value) func(V) bool) filler {
	if decode == nil {
		return nil
	}
	kind := s.fields[0].Kind()
	c := &cursor[V]{pages: s.chunk.Pages(), decode: decode, fields: s.fields}
	c.nullable = s.optional || kind == reflect.Pointer || kind == reflect.String || kind == reflect.Slice
	for _, field := range s.fields {
		switch {
		case kind == reflect.Pointer:
			c.set = append(c.set, pointerSetter(field, setter))
		case setter != nil:
			c.set = append(c.set, setter(field))
		default:
			c.dst = append(c.dst, column.Pointer[V](field))
		}
	}
	return c
}

func pointerSetter[V any](field reflect.Value, setter func(reflect.Value) func(V) bool) func(V) bool {
	scratch, commit := column.Indirect(field)
	if setter == nil {
		p := column.Pointer[V](scratch)
		return func(v V) bool { *p = v; commit(); return true }
	}
	set := setter(scratch)
	return func(v V) bool {
		defer commit()
		return set(v)
	}
}

func bytesSetter(v reflect.Value) func(string) bool {
	return func(s string) bool { v.SetBytes([]byte(s)); return true }
}

func uintSetter(v reflect.Value) func(uint64) bool {
	set := column.IntSetter(v)
	return func(n uint64) bool {
		if v.CanUint() {
			v.SetUint(n)
			return !v.OverflowUint(n)
		}
		return int64(n) >= 0 && set(int64(n))
	}
}
