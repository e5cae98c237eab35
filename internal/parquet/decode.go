package parquet

import (
	"math"
	"math/big"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
)

// The functions here that take a column's type return nil if its values do not
// mean what their result says.

func logical(t pq.Type) format.LogicalTypeValue {
	if l := t.LogicalType(); l != nil {
		return l.Value
	}
	return nil
}

func unsigned(t pq.Type) bool {
	i, ok := logical(t).(*format.IntType)
	return ok && !i.IsSigned
}

func isInteger(t pq.Type) bool {
	switch l := logical(t).(type) {
	case nil, *format.IntType:
	case *format.DecimalType:
		if l.Scale != 0 {
			return false
		}
	default:
		return false
	}
	return t.Kind() == pq.Int32 || t.Kind() == pq.Int64
}

func isText(t pq.Type) bool {
	_, decimal := logical(t).(*format.DecimalType)
	return t.Kind() == pq.ByteArray && !decimal
}

type number interface {
	int | int32 | int64 | uint32 | uint64 | float32 | float64
}

func numbers[V, N number](view func(*encoding.Values) []N) decoder[V] {
	return func(dst []V, page encoding.Values) []V {
		for _, n := range view(&page) {
			dst = append(dst, V(n))
		}
		return dst
	}
}

func integers[V number](t pq.Type) decoder[V] {
	switch {
	case !isInteger(t):
		return nil
	case t.Kind() == pq.Int32 && unsigned(t):
		return numbers[V]((*encoding.Values).Uint32)
	case t.Kind() == pq.Int32:
		return numbers[V]((*encoding.Values).Int32)
	case unsigned(t):
		return numbers[V]((*encoding.Values).Uint64)
	}
	return numbers[V]((*encoding.Values).Int64)
}

func floats(t pq.Type) decoder[float64] {
	if d, ok := logical(t).(*format.DecimalType); ok {
		return decimals(t.Kind(), math.Pow10(int(d.Scale)))
	}
	switch t.Kind() {
	case pq.Float:
		return numbers[float64]((*encoding.Values).Float)
	case pq.Double:
		return numbers[float64]((*encoding.Values).Double)
	}
	return integers[float64](t)
}

func decimals(kind pq.Kind, scale float64) decoder[float64] {
	switch kind {
	case pq.Int32:
		return each((*encoding.Values).Int32, func(n int32) float64 { return float64(n) / scale })
	case pq.Int64:
		return each((*encoding.Values).Int64, func(n int64) float64 { return float64(n) / scale })
	case pq.ByteArray, pq.FixedLenByteArray:
		return each(byteArrays, func(b []byte) float64 {
			f, _ := twosComplement(b).Float64()
			return f / scale
		})
	}
	return nil
}

func twosComplement(b []byte) *big.Int {
	n := new(big.Int).SetBytes(b)
	if bits := 8 * len(b); bits > 0 && n.BitLen() == bits {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(bits)))
	}
	return n
}

func byteArrays(page *encoding.Values) (arrays [][]byte) {
	if page.Kind() == encoding.FixedLenByteArray {
		data, size := page.FixedLenByteArray()
		for ; size > 0 && len(data) >= size; data = data[size:] {
			arrays = append(arrays, data[:size])
		}
		return arrays
	}
	data, offsets := page.ByteArray()
	for i := 1; i < len(offsets); i++ {
		arrays = append(arrays, data[offsets[i-1]:offsets[i]])
	}
	return arrays
}

func each[S, V any](view func(*encoding.Values) []S, convert func(S) V) decoder[V] {
	return func(dst []V, page encoding.Values) []V {
		for _, s := range view(&page) {
			dst = append(dst, convert(s))
		}
		return dst
	}
}

func texts(t pq.Type) decoder[string] {
	if !isText(t) {
		return nil
	}
	return func(dst []string, page encoding.Values) []string {
		data, offsets := page.ByteArray()
		all := string(data)
		for i := 1; i < len(offsets); i++ {
			dst = append(dst, all[offsets[i-1]:offsets[i]])
		}
		return dst
	}
}

func booleans(dst []bool, page encoding.Values) []bool {
	for _, bits := range page.Boolean() {
		for i := range 8 {
			dst = append(dst, bits>>i&1 != 0)
		}
	}
	return dst
}

func times(t pq.Type) decoder[time.Time] {
	switch l := logical(t).(type) {
	case *format.DateType:
		return each((*encoding.Values).Int32, date)
	case *format.TimestampType:
		unit := l.Unit.Value.Duration()
		return each((*encoding.Values).Int64, func(n int64) time.Time { return sinceEpoch(n, unit) })
	}
	if t.Kind() == pq.Int96 {
		return each((*encoding.Values).Int96, julian)
	}
	return nil
}

const secondsPerDay = 24 * 60 * 60

func date(days int32) time.Time { return time.Unix(int64(days)*secondsPerDay, 0).UTC() }

func sinceEpoch(n int64, unit time.Duration) time.Time {
	perSecond := int64(time.Second / unit)
	return time.Unix(n/perSecond, n%perSecond*int64(unit)).UTC()
}

// julian reads what Spark and Hive write: nanoseconds into a day, then its Julian number.
func julian(n deprecated.Int96) time.Time {
	const epoch = 2_440_588
	return time.Unix((int64(n[2])-epoch)*secondsPerDay, int64(n[1])<<32|int64(n[0])).UTC()
}
