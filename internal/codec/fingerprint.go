package codec

import (
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/cespare/xxhash/v2"
)

// Fingerprint hashes the contents of v, which may be of any type, in the same way in every process.
// An error counts by its text, and a channel or other object that [Cloner] shares by its type.
// isComplete is false if v holds a func, whose captured variables cannot be read.
func Fingerprint(v any) (hash uint64, isComplete bool) {
	var h hasher
	hash = h.hashValue(reflect.ValueOf(&v).Elem())
	return hash, !h.foundFunc
}

type hasher struct {
	foundFunc bool
	visited   map[target]uint64 // zero while a target is being hashed, which ends a cycle
}

// MixHash returns a hash of x that depends on the one so far.
func MixHash(hash, x uint64) uint64 {
	hash = (hash ^ x) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29 + 1
}

func (h *hasher) hashValue(v reflect.Value) (hash uint64) {
	switch kind := v.Kind(); {
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return math.Float64bits(v.Float())
	case kind == reflect.String:
		return xxhash.Sum64String(v.String())
	case kind == reflect.Bool, v.CanComplex(), isTime(v.Type()):
		return hashScalar(v)
	case kind == reflect.Array:
		return h.hashElements(v)
	case kind == reflect.Struct:
		return h.hashFields(v)
	case v.IsNil():
		return 0
	case kind == reflect.Interface:
		if err, ok := reflect.TypeAssert[error](v); ok {
			return xxhash.Sum64String(fmt.Sprintf("%T %[1]v", err))
		}
		return MixHash(xxhash.Sum64String(v.Elem().Type().String()), h.hashValue(v.Elem()))
	case kind == reflect.Func:
		h.foundFunc = true
	case kind == reflect.Slice, kind == reflect.Map, kind == reflect.Pointer && !isShared(v.Type()):
		return h.hashTarget(v)
	}
	return 1
}

func hashScalar(v reflect.Value) uint64 {
	if isTime(v.Type()) {
		t, _ := reflect.TypeAssert[time.Time](v.Convert(timeType))
		return xxhash.Sum64(appendTime(nil, t))
	}
	return xxhash.Sum64String(fmt.Sprint(v))
}

func (h *hasher) hashElements(v reflect.Value) uint64 {
	hash := uint64(v.Len()) + 1
	for i := range v.Len() {
		hash = MixHash(hash, h.hashValue(v.Index(i)))
	}
	return hash
}

// hashFields reads the fields through their addresses, which reaches unexported ones.
func (h *hasher) hashFields(v reflect.Value) (hash uint64) {
	if !v.CanAddr() {
		addressable, _ := variable(v.Type())
		addressable.Set(v)
		v = addressable
	}
	for i := range v.NumField() {
		f := v.Field(i)
		hash = MixHash(hash, h.hashValue(at(f.Type(), f.Addr().UnsafePointer())))
	}
	return hash
}

// hashTarget hashes what a slice, map or pointer refers to, once however many do.
func (h *hasher) hashTarget(v reflect.Value) uint64 {
	t := target{typ: v.Type(), data: v.UnsafePointer()}
	if v.Kind() == reflect.Slice {
		t.length = v.Len()
	}
	hash, visited := h.visited[t]
	if visited {
		return hash
	}
	if h.visited == nil {
		h.visited = map[target]uint64{}
	}
	h.visited[t] = 0
	switch v.Kind() {
	case reflect.Slice:
		hash = h.hashElements(v)
	case reflect.Pointer:
		hash = MixHash(1, h.hashValue(v.Elem()))
	default:
		for key, elem := range v.Seq2() { // a sum, since the order varies
			hash += MixHash(MixHash(1, h.hashValue(key)), h.hashValue(elem))
		}
	}
	h.visited[t] = hash
	return hash
}
