package shuffle

import (
	"bytes"
	"encoding/binary"
)

// A cursor reads the records of one run that fall in a range. Its key and value
// are valid until it moves.
type cursor struct {
	key, value []byte
	shared     int // with the previous key

	data []byte // the current block
	pos  int

	run        *run
	block, end int    // the blocks still to load
	limit      []byte // where the range ends, in the last of them
	buf        []byte
	scratch    *[]byte
	err        error
}

// seek moves to the first record of run in r, if there is one, and returns how
// many records come before the range.
func (c *cursor) seek(run *run, r Range) (rank int64, ok bool) {
	*c = cursor{run: run, end: len(run.blocks), limit: r.To, buf: c.buf, scratch: c.scratch}
	if r.To != nil {
		c.end = run.blocksBelow(r.To)
	}
	c.block = max(run.blocksBelow(r.From[:min(len(r.From), maxFence)])-1, 0)
	rank = run.blocks[c.block].rank
	for c.next() {
		if bytes.Compare(c.key, r.From) >= 0 {
			return rank, true
		}
		rank++
	}
	return rank, false
}

// next moves to the next record. It returns false at the end, or on an error.
func (c *cursor) next() bool {
	for c.pos == len(c.data) {
		if !c.load() {
			return false
		}
	}
	data := c.data
	tag, pos := uvarint(data, c.pos)
	var keyLen, valueLen int
	if tag == 0 {
		valueLen, pos = uvarint(data, pos)
		c.shared = len(c.key)
	} else {
		keyLen, pos = uvarint(data, pos)
		valueLen, pos = uvarint(data, pos)
		c.key, c.shared = data[pos:pos+keyLen], tag-1
		pos += keyLen
	}
	c.value, c.pos = data[pos:pos+valueLen], pos+valueLen
	return true
}

func (c *cursor) load() bool {
	if c.block >= c.end {
		return false
	}
	b := c.run.blocks[c.block]
	c.block++
	if c.run.file == nil {
		c.data = c.run.data[b.offset:][:b.size]
	} else {
		if c.buf, c.err = c.run.file.read(b, c.buf, c.scratch); c.err != nil {
			return false
		}
		c.data = c.buf
	}
	c.pos = 0
	if c.limit != nil && (c.block == c.end || len(c.limit) > maxFence) {
		c.data = below(c.data, c.limit)
	}
	return true
}

// below returns the records of a block whose keys are less than limit.
func below(block, limit []byte) []byte {
	c, end := cursor{data: block}, 0
	for c.next() && bytes.Compare(c.key, limit) < 0 {
		end = c.pos
	}
	return block[:end]
}

// uvarint is binary.Uvarint for trusted bytes, in a form that inlines.
func uvarint(data []byte, pos int) (v, next int) {
	for shift := 0; ; shift += 7 {
		b := data[pos]
		pos++
		v |= int(b&0x7f) << (shift & 63)
		if b < 0x80 {
			return v, pos
		}
	}
}

// word returns the first 8 bytes of b as a number. Bytes past b's end are arbitrary.
func word(b []byte) uint64 {
	if cap(b) >= 8 {
		return binary.BigEndian.Uint64(b[:8])
	}
	var padded [8]byte
	copy(padded[:], b)
	return binary.BigEndian.Uint64(padded[:])
}
