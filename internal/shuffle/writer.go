package shuffle

import (
	"context"
	"encoding/binary"
)

// A larger buffer makes fewer runs to merge, but falls out of the CPU's cache.
const maxBufferSize = 32 << 20

// A Writer adds records to a shuffle, one stretch of input after another. It is
// for one goroutine.
type Writer struct {
	ctx     context.Context
	shuffle *Shuffle
	memory  int
	buffer  buffer
	order   Order
}

// NewWriter returns a writer that uses about memory bytes besides the pool.
func (s *Shuffle) NewWriter(ctx context.Context, memory int) *Writer {
	return &Writer{ctx: ctx, shuffle: s, memory: memory, buffer: buffer{limit: min(memory/8, maxBufferSize)}}
}

// Begin starts the stretch at order.
func (w *Writer) Begin(order Order) { w.order = order }

// Add copies a record in. part is ignored unless the shuffle is partitioned.
func (w *Writer) Add(part int, key, value []byte) error {
	lead := 0
	if w.shuffle.cfg.Partitioned {
		lead = partBytes
	}
	if size := lead + len(key) + len(value); !w.buffer.fits(size) && !w.buffer.grow(size) {
		if err := w.makeRoom(size); err != nil {
			return err
		}
	}
	room := w.buffer.add(lead+len(key), len(value))
	if lead > 0 {
		binary.BigEndian.PutUint16(room, uint16(part))
	}
	copy(room[lead:], key)
	copy(room[lead+len(key):], value)
	return nil
}

// makeRoom serves a full buffer. Once the pool is empty the buffer takes all of the
// writer's memory, since few and long runs are what matters on a disk.
func (w *Writer) makeRoom(size int) error {
	if w.shuffle.cfg.Pool.Free() < int64(w.buffer.runSize()) {
		// The limit holds twice, for records and for entries; the rest is for writing.
		if w.buffer.limit = w.memory * 7 / 16; w.buffer.grow(size) {
			return nil
		}
	}
	err := w.flush(0)
	w.buffer.grow(size)
	return err
}

// End finishes the stretch.
func (w *Writer) End() error { return w.flush(0) }

// Close frees the writer, and discards the records that are in no run yet.
func (w *Writer) Close() { w.buffer.free() }

// flush turns the buffer into a run. That stays in memory if the pool can pay for
// it, or if it takes no more than spare bytes.
func (w *Writer) flush(spare int) (err error) {
	if w.buffer.n == 0 {
		return nil
	}
	s, size := w.shuffle, w.buffer.runSize()
	paid := s.cfg.Pool.TryTake(int64(size))
	var rw *runWriter
	if paid || size <= spare {
		rw = s.newMemoryRun(size)
	} else if rw, err = s.newDiskRun(w.ctx); err != nil {
		return err
	}
	w.buffer.drain(rw)
	r, err := rw.finish(nil) // which fails only on a disk
	if err != nil {
		return err
	}
	if r.order = w.order; paid {
		r.pool = s.cfg.Pool
		r.pool.Give(int64(size) - r.resident())
	}
	s.add(r)
	return context.Cause(w.ctx)
}
