package shuffle

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync/atomic"

	"github.com/klauspost/compress/s2"

	"github.com/faro-mapreduce/faro/internal/disk"
)

// ErrDamaged means that a block did not come back from disk as it was written.
var ErrDamaged = errors.New("spilled data is damaged: its checksum does not match")

// A spillFile holds the blocks of many runs, so that the number of open files
// does not grow with the data. It goes away with the last of them.
type spillFile struct {
	*disk.File
	end  atomic.Int64
	refs atomic.Int64
}

// spillFile returns a reference to the file that takes new runs.
func (s *Shuffle) spillFile(ctx context.Context) (*spillFile, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		f, err := disk.Scratch(ctx, s.cfg.TempDir)
		if err != nil {
			return nil, fmt.Errorf("spill: %w", err)
		}
		s.file = &spillFile{File: f}
		s.file.refs.Add(1)
	}
	s.file.refs.Add(1)
	return s.file, nil
}

// retireFile sends later runs to a new file.
func (s *Shuffle) retireFile() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		s.file.release()
		s.file = nil
	}
}

func (f *spillFile) release() {
	if f.refs.Add(-1) == 0 {
		_ = f.Close() // nothing in it is wanted any more
	}
}

// read returns block b in buf's memory. scratch takes the compressed bytes.
func (f *spillFile) read(b block, buf []byte, scratch *[]byte) ([]byte, error) {
	buf = slices.Grow(buf[:0], int(b.size))[:b.size]
	stored := buf
	if b.stored < b.size {
		*scratch = slices.Grow((*scratch)[:0], int(b.stored))
		stored = (*scratch)[:b.stored]
	}
	if _, err := f.ReadAt(stored, b.offset); err != nil {
		return nil, fmt.Errorf("read spill: %w", err)
	}
	if crc32.ChecksumIEEE(stored) != b.checksum {
		return nil, ErrDamaged
	}
	if b.stored < b.size {
		return s2.Decode(buf, stored)
	}
	return buf, nil
}

// reserve returns the offset of n bytes that nobody else will write.
func (f *spillFile) reserve(n int) int64 { return f.end.Add(int64(n)) - int64(n) }

// A packer compresses blocks for as long as that pays.
type packer struct {
	plain int // blocks to store as they are before trying again
}

// pack appends data to dst, compressed if that is any shorter.
func (p *packer) pack(dst, data []byte) []byte {
	if p.plain > 0 {
		p.plain--
		return append(dst, data...)
	}
	dst = slices.Grow(dst, s2.MaxEncodedLen(len(data)))
	//nolint:staticcheck // its successor is no faster on runs, and Snappy links this one anyway
	if packed := s2.Encode(dst[len(dst):cap(dst)], data); len(packed) < len(data)*7/8 {
		return dst[:len(dst)+len(packed)]
	}
	p.plain = 15
	return append(dst, data...)
}

// A spillWriter compresses one run's blocks and writes them a few at a time.
type spillWriter struct {
	ctx     context.Context
	file    *spillFile
	buf     []byte
	queued  int // blocks in buf
	packer  packer
	written int64
}

// add queues data as the last of blocks.
func (w *spillWriter) add(blocks []block, data []byte) error {
	start := len(w.buf)
	w.buf = w.packer.pack(w.buf, data)
	stored := w.buf[start:]
	b := &blocks[len(blocks)-1]
	b.offset, b.stored, b.checksum = int64(start), uint32(len(stored)), crc32.ChecksumIEEE(stored)
	w.queued++
	if len(w.buf) < 256<<10 {
		return nil
	}
	return w.flush(blocks)
}

// flush writes the queued blocks, which are the last of blocks.
func (w *spillWriter) flush(blocks []block) error {
	data := w.buf
	offset := w.file.reserve(len(data))
	for i := len(blocks) - w.queued; i < len(blocks); i++ {
		blocks[i].offset += offset
	}
	w.buf, w.queued = w.buf[:0], 0
	w.written += int64(len(data))
	if _, err := w.file.WriteAt(data, offset); err != nil {
		return fmt.Errorf("spill: %w", err)
	}
	return context.Cause(w.ctx)
}
