package shuffle

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"sort"

	"github.com/faro-mapreduce/faro/internal/mem"
)

// A run is a sorted sequence of records, in blocks that can be read on their
// own. A record is one of
//
//	shared+1 | key length | value length | key | value
//	0        |              value length |       value    (the same key again)
//
// where the numbers are uvarints and shared is the length of the prefix that the
// key has in common with the one before. A block starts with the first form.
type run struct {
	order   Order
	blocks  []block
	fences  []byte // the blocks' fences, end to end
	records int64
	size    int64 // of all blocks, uncompressed
	widest  int   // size of the largest block

	data []byte     // the blocks, if in memory
	pool *mem.Pool  // that paid for data, if any
	file *spillFile // the blocks, if on disk
}

const maxRecordHeader = 3 * binary.MaxVarintLen32

type block struct {
	offset   int64  // in the run's data or file
	rank     int64  // the number of records in earlier blocks
	fenceEnd int    // in the run's fences
	size     uint32 // uncompressed
	stored   uint32 // on disk; less than size if compressed
	checksum uint32 // of the stored bytes
}

// maxFence keeps the fences, which stay in memory, a small part of a run whose
// keys are long and alike.
const maxFence = 256

// fence returns a short key that is at most the first group in block i, and at
// least the first maxFence bytes of every group in earlier blocks.
func (r *run) fence(i int) []byte {
	start := 0
	if i > 0 {
		start = r.blocks[i-1].fenceEnd
	}
	return r.fences[start:r.blocks[i].fenceEnd]
}

// blocksBelow returns the number of blocks that may hold a key less than key.
func (r *run) blocksBelow(key []byte) int {
	return sort.Search(len(r.blocks), func(i int) bool { return bytes.Compare(r.fence(i), key) >= 0 })
}

// readCost returns the memory that a cursor on the run needs.
func (r *run) readCost() int {
	if r.file == nil {
		return 0
	}
	return r.widest
}

// resident returns the memory that data occupies. Its unwritten tail takes
// none, apart from the rest of a huge page.
func (r *run) resident() int64 { return int64(min(cap(r.data), len(r.data)+2<<20)) }

func freeRuns(runs []*run) {
	for _, r := range runs {
		if r.pool != nil {
			r.pool.Give(r.resident())
		}
		if r.file != nil {
			r.file.release()
		}
		mem.Free(r.data)
		*r = run{}
	}
}

// commonPrefix returns the length of the longest prefix of both a and b. It
// compares whole words, past their ends where there is capacity.
func commonPrefix(a, b []byte) int {
	n, i := min(len(a), len(b)), 0
	a, b = a[:cap(a)], b[:cap(b)]
	for room := min(len(a), len(b)); i < n && i+8 <= room; i += 8 {
		if x := binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:]); x != 0 {
			return min(i+bits.TrailingZeros64(x)/8, n)
		}
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return min(i, n)
}

// appendBytes is append, but may overwrite dst's spare capacity. Copying a fixed
// size is much faster than a call that has to branch on the length.
func appendBytes(dst, src []byte) []byte {
	n := len(dst)
	if len(src) > 32 || cap(src) < 32 || cap(dst)-n < 32 {
		return append(dst, src...)
	}
	*(*[16]byte)(dst[n : n+16]) = [16]byte(src[:16])
	*(*[16]byte)(dst[n+16 : n+32]) = [16]byte(src[16:32])
	return dst[:n+len(src)]
}
