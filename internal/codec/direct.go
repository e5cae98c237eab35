package codec

import (
	"encoding/binary"
	"math"
	"reflect"
	"unsafe"

	"github.com/faro-mapreduce/faro/internal/raw"
)

// The commonest types need no plan: these codecs write the same bytes as one would.
var (
	directValues = map[reflect.Type]any{
		reflect.TypeFor[int]():    directValue(appendInteger[int], readInteger[int]),
		reflect.TypeFor[int64]():  directValue(appendInteger[int64], readInteger[int64]),
		reflect.TypeFor[string](): directValue(appendString, readString),
		reflect.TypeFor[float64](): directValue(
			func(dst []byte, f float64) []byte { return binary.NativeEndian.AppendUint64(dst, math.Float64bits(f)) },
			func(src []byte) (float64, []byte) {
				return math.Float64frombits(binary.NativeEndian.Uint64(src)), src[8:]
			}),
	}
	directKeys = map[reflect.Type]any{
		reflect.TypeFor[int]():   integerKey[int](),
		reflect.TypeFor[int64](): integerKey[int64](),
		reflect.TypeFor[string](): &Key[string]{
			Append:     appendEscaped,
			Decode:     func(src []byte) (string, []byte) { return readEscaped(src, 0) },
			AppendLast: func(dst []byte, s string) []byte { return append(dst, s...) },
			DecodeLast: raw.String,
			Hash:       hashText,
			IsString:   true,
		},
	}
)

func directValue[T any](write func([]byte, T) []byte, read func([]byte) (T, []byte)) *Value[T] {
	return &Value[T]{Append: write, Decode: read, Refill: func(src []byte, v *T) (rest []byte) {
		*v, rest = read(src)
		return rest
	}}
}

func appendInteger[I int | int64](dst []byte, i I) []byte {
	return binary.AppendUvarint(dst, zigzag(int64(i)))
}

func readInteger[I int | int64](src []byte) (I, []byte) {
	x, rest := uvarint(src)
	return I(unzigzag(x)), rest
}

// If this were inlined, the calls in its closures would not be.
//
//go:noinline
func integerKey[I int | int64]() *Key[I] {
	write := func(dst []byte, i I) []byte {
		return appendFixed(dst, uint64(i)^signBit(unsafe.Sizeof(i)), unsafe.Sizeof(i))
	}
	read := func(src []byte) (i I) { return I(readFixed(src, unsafe.Sizeof(i)) ^ signBit(unsafe.Sizeof(i))) }
	return &Key[I]{
		Append: write, AppendLast: write, DecodeLast: read,
		Decode: func(src []byte) (i I, rest []byte) { return read(src), src[unsafe.Sizeof(i):] },
		Hash:   func(i I) int32 { return int32(i) },
	}
}
