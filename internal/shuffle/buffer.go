package shuffle

import (
	"encoding/binary"

	"github.com/faro-mapreduce/faro/internal/mem"
)

// A buffer collects unsorted records. Each is a 4-byte value length, the key
// and the value.
type buffer struct {
	limit   int // on the records' bytes, and again on their entries'
	data    mem.Array[byte]
	used    int
	entries mem.Array[entry] // the second half is the sorter's spare room
	n       int
	peak    int // the most memory that was in use at a drain
	sorter  *sorter
}

const (
	lengthBytes = 4
	slackBytes  = 32 // short keys and values are read in whole words
	entryBytes  = 32 // an entry and its spare
)

// fits reports whether there is room for a record with size bytes of key and value.
func (b *buffer) fits(size int) bool {
	return b.used+lengthBytes+size+slackBytes <= len(b.data.Items) && 2*b.n < len(b.entries.Items)
}

// grow makes room for such a record, unless the buffer is full. An empty buffer
// takes a record of any size.
func (b *buffer) grow(size int) bool {
	need := b.used + lengthBytes + size + slackBytes
	if b.n > 0 && (need > b.limit || (b.n+1)*entryBytes > b.limit) {
		return false
	}
	if need > len(b.data.Items) {
		b.data.Resize(max(need, min(max(8*need, 1<<10), b.limit)), b.used)
	}
	if 2*b.n == len(b.entries.Items) {
		b.entries.Resize(2*max(1, min(max(8*b.n, 32), b.limit/entryBytes)), b.n)
	}
	return true
}

// add appends a record that fits, and returns the room for its key and value.
func (b *buffer) add(keyLen, valueLen int) []byte {
	data := b.data.Items[b.used:]
	binary.LittleEndian.PutUint32(data, uint32(valueLen))
	b.entries.Items[b.n] = entry{offset: uint32(b.used + lengthBytes), keyLen: uint32(keyLen)}
	b.n++
	b.used += lengthBytes + keyLen + valueLen
	return data[lengthBytes:]
}

// runSize returns the most that the records can take as a run.
func (b *buffer) runSize() int { return b.used + b.n*(maxRecordHeader-lengthBytes) }

// resident returns about the most memory that the buffer has touched.
func (b *buffer) resident() int { return max(b.peak, b.used+b.n*entryBytes) }

// drain empties the buffer into w, in order.
func (b *buffer) drain(w *runWriter) {
	data, entries := b.data.Items, b.entries.Items[:b.n]
	if b.sorter == nil {
		b.sorter = new(sorter)
	}
	b.sorter.data, b.sorter.spare, b.sorter.recordSize = data, b.entries.Items[b.n:], b.used/b.n
	b.sorter.drain(entries, 0, 0, w)
	b.peak, b.used, b.n = b.resident(), 0, 0
	if len(data) > b.limit {
		b.data.Free()
	}
}

func (b *buffer) free() {
	b.data.Free()
	b.entries.Free()
}
