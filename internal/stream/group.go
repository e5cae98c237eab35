package stream

import (
	"encoding/binary"

	"github.com/faro-mapreduce/faro/internal/combine"
	"github.com/faro-mapreduce/faro/internal/mem"
	"github.com/faro-mapreduce/faro/internal/raw"
)

// A grouper joins the values of each key, in order, so that a common key is sorted
// once and not once for each. It stands aside while keys seldom repeat.
//
// Values go to the end of one log, with their key's number. At a flush their sizes
// are known, so one pass puts each in its place.
type grouper struct {
	// put takes some of a key's values, as by appendValue. It may not keep either.
	put func(key string, values []byte)
	// watch, if set, sees all records, a batch at a time.
	watch func([]record)

	queue  []record
	queued int // the most that the queue can take in the log
	batch  combine.Batch
	gauge  combine.Gauge

	keys    combine.Table
	sizes   []uint32 // of each key's values
	log     []byte
	logSize int
	value   []byte
}

const (
	idBytes   = 4
	maxJoined = 16 << 10 // about the most that is put at once
)

func newGrouper(memory int, put func(key string, values []byte)) *grouper {
	// A flush takes as much again as the log, and the keys get the other half.
	return &grouper{put: put, logSize: min(memory/4, 64<<20)}
}

// batchRoom is the log's reserve for one batch.
func (g *grouper) batchRoom() int { return min(g.logSize/4, 128<<10) }

func (g *grouper) add(r record) {
	g.queue = append(g.queue, r)
	g.queued += idBytes + binary.MaxVarintLen32 + len(r.key) + len(r.value)
	if len(g.queue) == combine.BatchSize || g.queued > g.batchRoom()/2 {
		g.drain()
	}
}

func (g *grouper) drain() {
	if g.watch != nil {
		g.watch(g.queue)
	}
	if g.queued > g.batchRoom() || g.gauge.Bypass(len(g.queue)) {
		g.empty()
		for _, r := range g.queue {
			g.value = appendValue(g.value[:0], r.value)
			g.put(r.key, g.value)
		}
	} else {
		g.logQueue()
		size := max(g.keys.Size()+4*cap(g.sizes), 2*(len(g.log)+g.batchRoom()))
		if g.gauge.Note(len(g.queue), g.keys.Len(), size, 2*g.logSize) {
			g.empty()
		}
	}
	g.queue, g.queued = g.queue[:0], 0
}

func (g *grouper) logQueue() {
	if g.log == nil {
		g.log = mem.Alloc(g.logSize)[:0]
	}
	for i, r := range g.queue {
		g.batch.Keys[i] = r.key
	}
	g.batch.Hash(len(g.queue))
	g.keys.Look(&g.batch, len(g.queue))
	g.sizes = append(g.sizes, make([]uint32, g.keys.Len()-len(g.sizes))...)

	log := g.log
	for i, r := range g.queue {
		id, start := g.batch.IDs[i], len(log)+idBytes
		log = appendValue(binary.LittleEndian.AppendUint32(log, id), r.value)
		g.sizes[id] += uint32(len(log) - start)
	}
	g.log = log
}

// flush puts all that has been added.
func (g *grouper) flush() {
	if len(g.queue) > 0 {
		g.drain()
	}
	g.empty()
}

// empty puts all that is in the log.
func (g *grouper) empty() {
	if len(g.log) == 0 {
		return
	}
	ends, total := g.sizes, uint32(0) // each starts where the key's values will
	for id, size := range g.sizes {
		ends[id], total = total, total+size
	}
	joined := mem.Alloc(int(total))
	defer mem.Free(joined)
	for log := g.log; len(log) > 0; {
		id := binary.LittleEndian.Uint32(log)
		log = log[idBytes:]
		_, rest := cutValue(log)
		ends[id] += uint32(copy(joined[ends[id]:], log[:len(log)-len(rest)]))
		log = rest
	}
	g.keys.Each(func(key []byte, id uint32) {
		values := joined[:ends[id]]
		if id > 0 {
			values = values[ends[id-1]:]
		}
		for len(values) > maxJoined {
			rest := values
			for len(values)-len(rest) < maxJoined {
				_, rest = cutValue(rest)
			}
			g.put(raw.String(key), values[:len(values)-len(rest)])
			values = rest
		}
		if len(values) > 0 {
			g.put(raw.String(key), values)
		}
	})
	g.keys.Free()
	g.sizes, g.log = g.sizes[:0], g.log[:0]
	g.gauge.Restart()
}

func (g *grouper) free() {
	g.keys.Free()
	mem.Free(g.log)
	g.log = nil
}
