package keyed

import (
	"math"

	"github.com/faro-mapreduce/faro/internal/codec"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/raw"
	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// keys writes the keys of an exchange, and reads those of its groups.
//
// Equal instants are one key in any time zone. So the zones of a group's key travel
// as a shuffle trailer, and decode gets them after the key's own bytes.
type keys[K any] struct {
	*codec.Key[K]
	appendStored func(dst []byte, key K) []byte
	decode       func(stored []byte) K
	hasZones     bool
}

// newSortKeys returns keys that only order records.
func newSortKeys[K any](c *codec.Key[K]) keys[K] {
	return keys[K]{Key: c, appendStored: c.AppendLast, decode: c.DecodeLast}
}

// newGroupKeys returns keys that user code gets back.
func newGroupKeys[K any]() (keys[K], error) {
	c, err := codec.KeyOf[K]()
	switch {
	case err != nil:
		return keys[K]{}, err
	case c.AppendZones != nil:
		return keys[K]{Key: c, appendStored: c.Append, decode: c.DecodeWithZones, hasZones: true}, nil
	}
	return newSortKeys(c), nil
}

func (k *keys[K]) configure(x *engine.Exchange) { x.Describe, x.HasTrailers = k.describe, k.hasZones }

// part returns the partition in which Hadoop's HashPartitioner puts key.
func (k *keys[K]) part(key K, parts int) int {
	if parts == 1 {
		return 0
	}
	return int(uint32(k.Hash(key)&math.MaxInt32) % uint32(parts))
}

func (k *keys[K]) describe(stored []byte) string { return engine.Quote(k.decode(stored)) }

// encode returns key's stored form, in *buf unless that is the key's own bytes.
func (k *keys[K]) encode(key K, buf *[]byte) []byte {
	if k.IsString {
		return raw.Bytes(raw.AsString(&key))
	}
	*buf = k.appendStored((*buf)[:0], key)
	return *buf
}

// beginValue empties value, and starts it with key's trailer if there is one.
func (k *keys[K]) beginValue(value []byte, key K, scratch *[]byte) []byte {
	if !k.hasZones {
		return value[:0]
	}
	return k.appendTrailer(value[:0], key, scratch)
}

func (k *keys[K]) appendTrailer(dst []byte, key K, scratch *[]byte) []byte {
	*scratch = k.AppendZones((*scratch)[:0], key)
	return shuffle.AppendTrailer(dst, *scratch)
}
