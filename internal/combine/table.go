// Package combine shrinks map output in a hash table before it is sorted.
//
// The [Table] only numbers keys; its user keeps what has been made of each key's
// values. It works on a batch of keys at a time, so that their slots can be
// prefetched together.
package combine

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/faro-mapreduce/faro/internal/mem"
	"github.com/faro-mapreduce/faro/internal/raw"
)

// BatchSize is the most keys in a Batch.
const BatchSize = 256

// Cached is the size up to which an array is not worth prefetching from.
const Cached = 256 << 10

// A Batch is a queue of keys. Hash must run before a Table looks them up.
type Batch struct {
	Keys   [BatchSize]string
	Hashes [BatchSize]uint64
	IDs    [BatchSize]uint32

	// As a slot would hold a short key. A long key has a length that no slot has.
	words   [BatchSize][2]uint64
	lengths [BatchSize]uint32

	strays [BatchSize]uint8
	places [BatchSize]uint32 // of slots to prefetch
}

const shortKey = 16

// Hash hashes the first n keys, the same way in every process.
func (b *Batch) Hash(n int) {
	for i, key := range b.Keys[:n] {
		var lo, hi uint64
		switch {
		case raw.CanLoad16(key):
			lo, hi = raw.Load16(key)
		case len(key) <= shortKey:
			lo, hi = raw.Copy16(key)
		default:
			b.Hashes[i], b.lengths[i] = hashLong(raw.Bytes(key)), math.MaxUint32
			continue
		}
		b.words[i][0], b.words[i][1], b.lengths[i] = lo, hi, uint32(len(key)+1)
		b.Hashes[i] = hashShort(lo, hi, len(key))
	}
}

// Fractional bits of the square roots of 2, 3 and 5.
const seed0, seed1, seed2 = 0x6a09e667f3bcc909, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b

// mix adds its inputs to their folded product, so that neither can erase the
// other by being zero.
func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo + a + b
}

func hashLong(key []byte) uint64 {
	h, last := uint64(len(key))^seed2, key[len(key)-16:]
	for ; len(key) > 16; key = key[16:] {
		h = mix(binary.LittleEndian.Uint64(key)^seed0, binary.LittleEndian.Uint64(key[8:])^h)
	}
	return mix(mix(binary.LittleEndian.Uint64(last)^seed0, binary.LittleEndian.Uint64(last[8:])^h), seed1)
}

// A slot holds a short key itself, padded with zeros. For a long key it holds
// the hash, and the key's offset in the table's long keys.
type slot struct {
	words  [2]uint64
	length uint32 // of the key, plus one; zero in an empty slot
	id     uint32
}

const slotSize = 24

// A Table numbers keys from zero, in order of first appearance. It probes
// linearly, and is at most half full. The zero Table is empty.
type Table struct {
	slots    mem.Array[slot]
	long     mem.Array[byte]
	longUsed int
	n        int
}

// Len returns the number of keys.
func (t *Table) Len() int { return t.n }

// Size returns the memory that the table may need for another batch.
func (t *Table) Size() int {
	size := t.slots.Size()
	if t.crowded(BatchSize) {
		size *= 3 // the old slots and the new
	}
	return size + 2*t.longUsed
}

// crowded reports whether n more keys need more slots. A small table is kept
// sparser, which saves mispredicted branches and costs no cache.
func (t *Table) crowded(n int) bool {
	slots := len(t.slots.Items)
	return 2*(t.n+n) > slots || slots < 1<<16 && 8*t.n > slots
}

// Look sets the first n IDs of b, adding the keys that are new.
func (t *Table) Look(b *Batch, n int) {
	for t.crowded(n) {
		t.grow()
	}
	mask := uint32(len(t.slots.Items) - 1)
	large := t.slots.Size() > Cached
	if large {
		for i, h := range b.Hashes[:n] {
			b.places[i] = uint32(h) & mask
		}
		raw.PrefetchEach(t.slots.Items, b.places[:n], slotSize)
	}
	strays := t.lookAtHome(b, n)
	if large {
		for j, i := range strays {
			b.places[j] = (b.places[i] + 1) & mask
		}
		raw.PrefetchEach(t.slots.Items, b.places[:len(strays)], 2*slotSize)
	}
	for _, i := range strays {
		if key := b.Keys[i]; len(key) > shortKey {
			b.IDs[i] = t.lookLong(key, b.Hashes[i])
		} else {
			b.IDs[i] = t.lookShort(b.words[i][0], b.words[i][1], len(key), b.Hashes[i])
		}
	}
}

// lookAtHome numbers the short keys that are in the first slot that they try,
// with no branch to mispredict, and returns the places in b of all others.
func (t *Table) lookAtHome(b *Batch, n int) []uint8 {
	slots := t.slots.Items
	mask, strays := uint64(len(slots)-1), uint(0)
	for i, h := range b.Hashes[:n] {
		s, w := &slots[h&mask], &b.words[i]
		differ := (s.words[0] ^ w[0]) | (s.words[1] ^ w[1]) | uint64(s.length^b.lengths[i])
		b.IDs[i], b.strays[uint8(strays)] = s.id, uint8(i)
		strays += uint((differ | -differ) >> 63)
	}
	return b.strays[:strays]
}

func (t *Table) lookShort(lo, hi uint64, length int, hash uint64) uint32 {
	slots := t.slots.Items
	for at := hash; ; at++ {
		s := &slots[at&uint64(len(slots)-1)]
		if s.length == 0 {
			*s = slot{[2]uint64{lo, hi}, uint32(length + 1), uint32(t.n)}
			t.n++
			return s.id
		}
		if (s.words[0]^lo)|(s.words[1]^hi)|uint64(s.length^uint32(length+1)) == 0 {
			return s.id
		}
	}
}

func (t *Table) lookLong(key string, hash uint64) uint32 {
	slots := t.slots.Items
	for at := hash; ; at++ {
		s := &slots[at&uint64(len(slots)-1)]
		if s.length == 0 {
			if need := t.longUsed + len(key); need > len(t.long.Items) {
				t.long.Resize(2*need, t.longUsed)
			}
			*s = slot{[2]uint64{hash, uint64(t.longUsed)}, uint32(len(key) + 1), uint32(t.n)}
			t.longUsed += copy(t.long.Items[t.longUsed:], key)
			t.n++
			return s.id
		}
		if s.words[0] == hash && int(s.length) == len(key)+1 && string(t.longKey(s)) == key {
			return s.id
		}
	}
}

func (t *Table) longKey(s *slot) []byte { return t.long.Items[s.words[1]:][:s.length-1] }

func (t *Table) grow() {
	old := t.slots
	t.slots = mem.NewArray[slot](max(2*len(old.Items), 64))
	slots := t.slots.Items
	mask := uint64(len(slots) - 1)
	for _, s := range old.Items {
		if s.length == 0 {
			continue
		}
		at := s.words[0]
		if s.length-1 <= shortKey {
			at = hashShort(s.words[0], s.words[1], int(s.length-1))
		}
		// The older key gets the slot, since frequent keys tend to appear early.
		for ; slots[at&mask].length != 0; at++ {
			if other := &slots[at&mask]; other.id > s.id {
				s, *other = *other, s
			}
		}
		slots[at&mask] = s
	}
	old.Free()
}

func hashShort(lo, hi uint64, length int) uint64 {
	return mix(lo^seed0, hi^seed1+uint64(length))
}

// Each calls f for every key, in no order. key is valid only during the call.
func (t *Table) Each(f func(key []byte, id uint32)) {
	short := make([]byte, shortKey)
	for i := range t.slots.Items {
		switch s := &t.slots.Items[i]; {
		case s.length == 0:
		case s.length-1 > shortKey:
			f(t.longKey(s), s.id)
		default:
			binary.LittleEndian.PutUint64(short, s.words[0])
			binary.LittleEndian.PutUint64(short[8:], s.words[1])
			f(short[:s.length-1], s.id)
		}
	}
}

// Free empties the table.
func (t *Table) Free() {
	t.slots.Free()
	t.long.Free()
	*t = Table{}
}
