package shuffle

import (
	"encoding/binary"
	"math/bits"
	"sort"

	"github.com/faro-mapreduce/faro/internal/raw"
)

// An entry stands for a buffered record while it is sorted.
type entry struct {
	// prefix is the next prefixBytes of the key, padded with zeros, and then a byte
	// that counts them, or is prefixBytes+1 if the key goes on. Prefixes order as
	// keys do, and "a" stays apart from "a\x00".
	prefix uint64
	offset uint32 // of the key in the buffer
	keyLen uint32
}

const (
	prefixBytes   = 7
	maxDigitBits  = 11
	insertionSize = 24
	windowSize    = 16
	cachedSize    = 256
)

// A sorter sorts entries stably, by radix from the most significant end. It
// looks at the keys themselves only to load the prefixes of entries that tie.
type sorter struct {
	data       []byte  // readable for slackBytes past every record
	spare      []entry // at least as long as what is sorted
	counts     [1 << maxDigitBits]uint32
	recordSize int // the mean
}

// drain writes to w, in order, the records of entries, whose keys agree in their
// first depth bytes. shared is how many they have in common with w's last key.
//
// Sorted entries point all over the buffer. So their records are prefetched a
// window or two ahead, and each tie is broken and written while its records are
// still at hand.
func (s *sorter) drain(entries []entry, depth, shared int, w *runWriter) {
	if s.load(entries, depth) == 0 && byte(entries[0].prefix) > prefixBytes {
		depth += s.sharedLen(entries, depth)
		s.load(entries, depth)
	}
	s.sort(entries)
	fetched, previous := 0, uint64(0)
	if len(entries) <= cachedSize {
		fetched = len(entries) // as it was part of a window, or by load
	}
	for i := 0; i < len(entries) && w.err == nil; {
		if fetched < min(i+2*windowSize, len(entries)) {
			fetched = max(fetched, i)
			fetched += s.prefetch(entries[fetched:])
		}
		first, end := entries[i], i+1
		if i > 0 {
			shared = depth + prefixShared(previous, first.prefix)
		}
		previous = first.prefix
		for byte(first.prefix) > prefixBytes && end < len(entries) && entries[end].prefix == first.prefix {
			end++
		}
		if end > i+1 {
			s.drain(entries[i:end], depth+prefixBytes, shared, w)
		} else {
			valueLen := binary.LittleEndian.Uint32(s.data[first.offset-lengthBytes:])
			keyEnd := first.offset + first.keyLen
			w.addSharing(s.data[first.offset:keyEnd], s.data[keyEnd:keyEnd+valueLen], shared)
		}
		i = end
	}
}

// prefixShared returns how many key bytes two prefixes, in order, have in common.
func prefixShared(a, b uint64) int {
	return min(bits.LeadingZeros64(a^b|1)/8, int(byte(a)))
}

// prefetch asks for the records of the first few entries, and returns their number.
func (s *sorter) prefetch(entries []entry) int {
	var places [windowSize]uint32
	n := min(len(entries), windowSize)
	for i, e := range entries[:n] {
		places[i] = e.offset - lengthBytes
	}
	raw.PrefetchEach(s.data, places[:n], s.recordSize+slackBytes)
	return n
}

// load sets the prefixes, and returns the bits in which they differ.
func (s *sorter) load(entries []entry, depth int) uint64 {
	some, all := uint64(0), ^uint64(0)
	for i := range entries {
		e := &entries[i]
		left := uint64(e.keyLen) - uint64(depth)
		word := binary.BigEndian.Uint64(s.data[int(e.offset)+depth:])
		e.prefix = word&^(^uint64(0)>>(8*min(left, prefixBytes))) | min(left, prefixBytes+1)
		some, all = some|e.prefix, all&e.prefix
	}
	return some ^ all
}

// sharedLen returns how many more bytes all the keys agree in.
func (s *sorter) sharedLen(entries []entry, depth int) int {
	shared := s.key(entries[0])[depth:]
	for _, e := range entries[1:] {
		shared = shared[:commonPrefix(shared, s.key(e)[depth:])]
	}
	return len(shared)
}

func (s *sorter) key(e entry) []byte { return s.data[e.offset : e.offset+e.keyLen] }

// sort orders entries by prefix.
func (s *sorter) sort(entries []entry) {
	if len(entries) <= insertionSize {
		insertionSort(entries)
		return
	}
	shift := s.scatter(entries)
	if shift == 0 {
		return
	}
	// Sort the large buckets. One insertion sort then finishes each stretch of small ones.
	done := 0
	for i := 0; i+insertionSize < len(entries); i += insertionSize / 2 {
		digit := entries[i].prefix >> shift
		if entries[i+insertionSize/2].prefix>>shift != digit {
			continue
		}
		for i > done && entries[i-1].prefix>>shift == digit {
			i--
		}
		end := i + sort.Search(len(entries)-i, func(n int) bool { return entries[i+n].prefix>>shift != digit })
		insertionSort(entries[done:i])
		s.sort(entries[i:end])
		done, i = end, end-insertionSize/2
	}
	insertionSort(entries[done:])
}

// scatter orders entries by the highest bits in which their prefixes differ,
// and returns the number of lower bits that remain unsorted.
func (s *sorter) scatter(entries []entry) uint {
	var differ uint64
	for i := range entries {
		differ |= entries[i].prefix ^ entries[0].prefix
	}
	if differ == 0 {
		return 0
	}
	width := min(bits.Len(uint(len(entries)))+1, maxDigitBits)
	shift := uint(max(bits.Len64(differ)-width, 0)) & 63
	mask := uint64(1<<width-1) & (1<<maxDigitBits - 1)

	counts := &s.counts
	clear(counts[:mask+1])
	for i := range entries {
		counts[entries[i].prefix>>shift&mask]++
	}
	var sum uint32
	for digit, n := range counts[:mask+1] {
		counts[digit] = sum
		sum += n
	}
	spare := s.spare
	for _, e := range entries {
		next := &counts[e.prefix>>shift&mask]
		spare[*next] = e
		*next++
	}
	copy(entries, spare)
	return shift
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].prefix > e.prefix; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}
