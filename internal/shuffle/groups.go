package shuffle

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
)

// Groups reads a sealed shuffle group by group. It is for one goroutine.
//
// Keys and values are copied to heap slabs that are never rewritten, so strings
// may point into them. The first Config.ChunkSize bytes of a group's values are read
// ahead, and for most groups that is all. The rest of a larger group streams from
// the merge, and is merged again from the runs for each later pass.
type Groups struct {
	Key   []byte // the group's part of the key, and then the trailer of its first record
	Part  int
	First Chunk
	More  bool // the group goes on after First

	// HasTrailers says that each value starts with what [AppendTrailer] wrote. Set it before Next.
	HasTrailers bool

	// Hot holds the largest groups that the reader has left behind, largest first.
	Hot [HotGroups]HotGroup

	shuffle   *Shuffle
	merger    merger
	limit     []byte
	stored    []byte // Key, after its partition number if any
	read      int64  // records that the merger has left behind
	rank      int64
	readAhead []Chunk // the chunks after First
	overflows bool    // the group goes on after readAhead
	streamed  bool    // a pass over the group has taken the merger
	slab      []byte
}

// A Chunk is some values, end to end.
type Chunk struct {
	Data []byte
	N    int
}

// HotGroups is how many of its largest groups a reader remembers.
const HotGroups = 5

// A HotGroup is a key and the number of its values.
type HotGroup struct {
	Key []byte
	N   int64
}

// slabSize bounds the memory that user code retains by keeping one short string.
const slabSize = 1 << 10

// AppendTrailer starts a value with a trailer: a part of the key that affects
// neither its order nor its group.
func AppendTrailer(value, trailer []byte) []byte {
	return append(binary.AppendUvarint(value, uint64(len(trailer))), trailer...)
}

func cutTrailer(stored []byte) (trailer, value []byte) {
	size, start := uvarint(stored, 0)
	return stored[start : start+size], stored[start+size:]
}

// NewGroups returns a reader, which Seek must position.
func (s *Shuffle) NewGroups() *Groups { return &Groups{shuffle: s} }

// Seek moves to just before the first group in r.
func (g *Groups) Seek(r Range) {
	g.merger.seek(g.shuffle.runs, r)
	g.limit, g.overflows, g.read, g.rank = r.To, false, 0, g.merger.rank
}

// Next moves to the next group. It returns false at the end, or on an error.
func (g *Groups) Next() bool {
	m := &g.merger
	for g.overflows && g.inGroup() {
		m.next()
		g.read++
	}
	if n := m.rank + g.read - g.rank; n > g.Hot[HotGroups-1].N {
		g.Hot[HotGroups-1] = HotGroup{g.Key, n}
		slices.SortStableFunc(g.Hot[:], func(a, b HotGroup) int { return cmp.Compare(b.N, a.N) })
	}
	g.rank = m.rank + g.read
	if m.top == nil {
		return false
	}
	key := m.top.key[:g.shuffle.groupLen(m.top.key)]
	var trailer []byte
	if g.HasTrailers {
		trailer, _ = cutTrailer(m.top.value)
	}
	g.reserve(len(key) + len(trailer))
	start := len(g.slab)
	if g.slab = appendBytes(g.slab, key); len(trailer) > 0 {
		g.slab = append(g.slab, trailer...)
	}
	g.stored, g.Key = g.slab[start:start+len(key)], g.slab[start:]
	if g.shuffle.cfg.Partitioned {
		g.Part, g.Key = int(binary.BigEndian.Uint16(key)), g.Key[partBytes:]
	}
	limit := g.shuffle.cfg.ChunkSize
	g.First.Data, g.First.N, g.More = g.readChunk(limit)
	if g.overflows, g.streamed = g.More, false; g.More {
		g.fillReadAhead(limit - len(g.First.Data) - g.First.N)
	}
	return m.err == nil
}

func (g *Groups) fillReadAhead(limit int) {
	clear(g.readAhead)
	for g.readAhead = g.readAhead[:0]; g.overflows && limit > 0; {
		var c Chunk
		c.Data, c.N, g.overflows = g.readChunk(limit)
		g.readAhead, limit = append(g.readAhead, c), limit-len(c.Data)-c.N
	}
}

// Rank returns the number of records in the shuffle before the current group.
func (g *Groups) Rank() int64 { return g.rank }

// Records returns the number of records read since Seek.
func (g *Groups) Records() int64 { return g.read }

// Err returns the error that ended the reading, if any.
func (g *Groups) Err() error { return g.merger.err }

// Compare orders the current groups of two shuffles that are partitioned alike.
func (g *Groups) Compare(other *Groups) int { return bytes.Compare(g.stored, other.stored) }

// A Pass reads the chunks of a group that follow its first.
type Pass struct {
	groups *Groups
	index  int     // in groups.readAhead
	stream *Groups // whose merger has the rest, once that is needed
}

// Rest starts a pass over the current group. Passes may be repeated, and nested.
func (g *Groups) Rest() Pass {
	if !g.More {
		return Pass{}
	}
	return Pass{groups: g}
}

// Next returns the next chunk, which is empty after the last.
func (p *Pass) Next() (c Chunk, err error) {
	g := p.groups
	switch {
	case g == nil:
		return c, nil
	case p.index < len(g.readAhead):
		p.index++
		return g.readAhead[p.index-1], nil
	case !g.overflows:
		return c, nil
	case p.stream == nil:
		p.stream = g.openStream()
	}
	if p.stream.inGroup() {
		c.Data, c.N, _ = p.stream.readChunk(g.shuffle.cfg.ChunkSize)
	}
	return c, p.stream.Err()
}

// openStream returns a reader whose merger is just past the current group's read-ahead.
func (g *Groups) openStream() *Groups {
	if !g.streamed {
		g.streamed = true
		return g
	}
	again := &Groups{shuffle: g.shuffle, HasTrailers: g.HasTrailers}
	again.Seek(Range{From: g.stored, To: g.limit})
	again.Next()
	return again
}

// inGroup reports whether the merger, having moved on, is still in the group.
func (g *Groups) inGroup() bool {
	m := &g.merger
	return m.top != nil && (m.repeat || g.shuffle.cfg.GroupLen != nil && bytes.HasPrefix(m.top.key, g.stored))
}

// readChunk reads one or more values, until the slab is full or their bytes and
// their number add up to limit.
func (g *Groups) readChunk(limit int) (data []byte, n int, more bool) {
	m, start := &g.merger, len(g.slab)
	for more = true; more && len(g.slab)-start+n < limit; more = g.inGroup() {
		value := m.top.value
		if g.HasTrailers {
			_, value = cutTrailer(value)
		}
		if len(value) > cap(g.slab)-len(g.slab) {
			if n > 0 {
				break
			}
			g.reserve(len(value))
			start = 0
		}
		if len(value) > 0 {
			g.slab = appendBytes(g.slab, value)
		}
		n++
		m.next()
	}
	g.read += int64(n)
	return g.slab[start:], n, more
}

// reserve starts a new slab unless the current one has size bytes of capacity left.
func (g *Groups) reserve(size int) {
	if size > cap(g.slab)-len(g.slab) {
		g.slab = make([]byte, 0, max(size, slabSize))
	}
}
