package shuffle

import (
	"cmp"
	"context"
	"encoding/binary"

	"github.com/faro-mapreduce/faro/internal/mem"
)

const (
	memoryBlockSize = 16 << 10
	diskBlockSize   = 64 << 10
)

// A runWriter makes a run from records in sorted order.
type runWriter struct {
	shuffle   *Shuffle
	run       *run
	blockSize int
	buf       []byte // ends with the open block
	start     int    // of the open block in buf
	last      []byte // the previous key
	disk      *spillWriter
	err       error
}

// newMemoryRun starts a run of at most size bytes.
func (s *Shuffle) newMemoryRun(size int) *runWriter {
	// A small run gets small blocks, so that it can still be cut into ranges.
	blockSize := cmp.Or(s.cfg.BlockSize, min(max(size/128, 64), memoryBlockSize))
	return &runWriter{shuffle: s, run: new(run), blockSize: blockSize, buf: mem.Alloc(size)[:0]}
}

func (s *Shuffle) newDiskRun(ctx context.Context) (*runWriter, error) {
	file, err := s.spillFile(ctx)
	if err != nil {
		return nil, err
	}
	return &runWriter{
		shuffle:   s,
		run:       &run{file: file},
		blockSize: cmp.Or(s.cfg.BlockSize, diskBlockSize),
		disk:      &spillWriter{ctx: ctx, file: file},
	}, nil
}

func (w *runWriter) add(key, value []byte) { w.addSharing(key, value, commonPrefix(w.last, key)) }

// addSharing is add for a caller that knows what key has in common with the one before.
func (w *runWriter) addSharing(key, value []byte, shared int) {
	opening := len(w.buf) == w.start
	if opening {
		w.openBlock(key, shared)
	}
	buf := w.buf
	if shared == len(key) && !opening {
		buf = binary.AppendUvarint(append(buf, 0), uint64(len(value)))
	} else {
		if len(key)|len(value) < 0x7f {
			buf = append(buf, byte(shared+1), byte(len(key)), byte(len(value)))
		} else {
			buf = binary.AppendUvarint(buf, uint64(shared+1))
			buf = binary.AppendUvarint(buf, uint64(len(key)))
			buf = binary.AppendUvarint(buf, uint64(len(value)))
		}
		buf = appendBytes(buf, key)
		w.last = buf[len(buf)-len(key):]
	}
	w.buf = appendBytes(buf, value)
	w.run.records++
	if len(w.buf)-w.start >= w.blockSize {
		w.closeBlock()
	}
}

func (w *runWriter) openBlock(key []byte, shared int) {
	r := w.run
	r.fences = append(r.fences, key[:min(shared+1, w.shuffle.groupLen(key), maxFence)]...)
	r.blocks = append(r.blocks, block{offset: int64(w.start), rank: r.records, fenceEnd: len(r.fences)})
}

func (w *runWriter) closeBlock() {
	r, data := w.run, w.buf[w.start:]
	r.blocks[len(r.blocks)-1].size = uint32(len(data))
	r.size += int64(len(data))
	r.widest = max(r.widest, len(data))
	if w.disk != nil {
		w.err = cmp.Or(w.err, w.disk.add(r.blocks, data))
		w.buf = w.buf[:0] // last stays intact until the next add has compared it
	}
	w.start = len(w.buf)
}

// finish returns the run, or discards it if err is set or a write failed.
func (w *runWriter) finish(err error) (*run, error) {
	if len(w.buf) > w.start {
		w.closeBlock()
	}
	r := w.run
	if w.disk == nil {
		r.data = w.buf
	} else {
		err = cmp.Or(err, w.err, w.disk.flush(r.blocks))
		spilled := &w.shuffle.spilled
		spilled.runs.Add(1)
		spilled.records.Add(r.records)
		spilled.bytes.Add(w.disk.written)
	}
	if err != nil {
		freeRuns([]*run{r})
		return nil, err
	}
	return r, nil
}
