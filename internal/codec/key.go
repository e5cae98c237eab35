package codec

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// Key encodes keys of one type so that [bytes.Compare] puts them in their natural order: field by
// field, and in reverse for a field tagged `faro:"desc"`. Equal keys have equal encodings. Both
// zeros are one key; so are all NaNs, which come last, and equal instants, which decode as UTC.
//
// Its functions are safe for concurrent use. Decoded strings may alias src; byte slices never do.
type Key[K any] struct {
	// Append appends k in a form that is no prefix of any other key's, so that more may follow.
	Append func(dst []byte, k K) []byte
	// Decode reads what Append wrote.
	Decode func(src []byte) (k K, rest []byte)
	// AppendLast is for when nothing follows: a final ascending string or []byte is its bare bytes.
	AppendLast func(dst []byte, k K) []byte
	// DecodeLast reads what AppendLast wrote, which must be all of src.
	DecodeLast func(src []byte) K
	// Hash is Hadoop's hashCode for strings, byte slices and integers, and a hash of the encoding
	// for other keys. It is the same in every process.
	Hash func(k K) int32
	// AppendZones appends the zones of k's times, which the other encodings omit. It is nil if K has no time.
	AppendZones func(dst []byte, k K) []byte
	// DecodeWithZones reads what Append and then AppendZones wrote.
	DecodeWithZones func(src []byte) K
	// IsString says that K's kind is string.
	IsString bool
	// Lossy says that a decoded key may differ from the original in what does not count for order:
	// the sign of a zero, a NaN's payload, a time's zone, or a byte slice being nil.
	Lossy bool
}

// KeyOf returns the codec for K, or an error that names the part of K that has no order.
func KeyOf[K any]() (*Key[K], error) {
	if direct, ok := directKeys[reflect.TypeFor[K]()].(*Key[K]); ok {
		return direct, nil
	}
	return newKey[K](false)
}

// RankKeyOf is [KeyOf] for the order of a ranking: the greatest K first, but NaN last in every field.
func RankKeyOf[K any]() (*Key[K], error) { return newKey[K](true) }

func newKey[K any](ranked bool) (*Key[K], error) {
	c, err := keyCodecOf(reflect.TypeFor[K]())
	if err != nil {
		return nil, err
	}
	if ranked {
		c = c.toRankOrder()
	}
	key := &Key[K]{
		Append:     func(dst []byte, k K) []byte { return c.plan.append(dst, unsafe.Pointer(&k)) },
		AppendLast: func(dst []byte, k K) []byte { return c.last.append(dst, unsafe.Pointer(&k)) },
		Decode: func(src []byte) (k K, rest []byte) {
			rest = c.plan.read(src, unsafe.Pointer(&k))
			return k, rest
		},
		DecodeLast: func(src []byte) (k K) {
			c.last.read(src, unsafe.Pointer(&k))
			return k
		},
		Hash:     func(k K) int32 { return c.hash(unsafe.Pointer(&k)) },
		Lossy:    c.lossy,
		IsString: !ranked && reflect.TypeFor[K]().Kind() == reflect.String,
	}
	if c.plan.hasTime() {
		key.AppendZones = func(dst []byte, k K) []byte { return c.plan.appendZones(dst, unsafe.Pointer(&k)) }
		key.DecodeWithZones = func(src []byte) (k K) {
			c.plan.readZones(c.plan.read(src, unsafe.Pointer(&k)), unsafe.Pointer(&k))
			return k
		}
	}
	return key, nil
}

type keyCodec struct {
	plan, last keyPlan
	lossy      bool
	// Hadoop has a hash for these.
	bytes, signed, unsigned bool
}

var keyCodecs sync.Map

func keyCodecOf(t reflect.Type) (*keyCodec, error) {
	c, err := cached(&keyCodecs, t, func() (any, error) {
		plan, err := keyPlanOf(t, "")
		return &keyCodec{
			plan: plan, last: plan.withBareEnd(), lossy: plan.lossy(),
			bytes: isBytes(t) || t.Kind() == reflect.String, signed: isSigned(t), unsigned: isUnsigned(t),
		}, err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot use %v as a key: %w", t, err)
	}
	return c.(*keyCodec), nil
}

func (c keyCodec) toRankOrder() *keyCodec {
	c.plan = slices.Clone(c.plan)
	for i := range c.plan {
		c.plan[i].invert, c.plan[i].nanLast = ^c.plan[i].invert, true
	}
	c.last = c.plan.withBareEnd()
	return &c
}

var hashBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (c *keyCodec) hash(p unsafe.Pointer) int32 {
	switch {
	case c.bytes: // a slice starts like a string
		return hashText(*(*string)(p))
	case c.signed:
		return int32(loadInt(p, c.plan[0].size))
	case c.unsigned:
		return int32(loadUint(p, c.plan[0].size))
	}
	buf := hashBuffers.Get().(*[]byte)
	*buf = c.last.append((*buf)[:0], p)
	hash := xxhash.Sum64(*buf)
	hashBuffers.Put(buf)
	return int32(hash)
}

// hashText is the hashCode of Hadoop's Text and BytesWritable.
func hashText(s string) int32 {
	hash := int32(1)
	for i := range len(s) {
		hash = 31*hash + int32(int8(s[i]))
	}
	return hash
}
