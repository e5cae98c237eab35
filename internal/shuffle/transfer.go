package shuffle

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
)

// Records leave a process in parcels, each of which is one block of a run with
// all that is needed to put it back, whatever order the parcels arrive in:
//
//	checksum of header and fence | header | fence | the block as it is spilled
type parcelHeader struct {
	Shuffle uint32
	// Feed and Task are the run's order. A reader may get one bucket from a task
	// and the next from its retry, and Attempt keeps those in runs of their own.
	Feed, Task, Attempt, Sequence uint32

	Records, Size, Checksum, FenceLen uint32
}

// parcelSize keeps most blocks within 64 KiB, which compress faster.
const parcelSize = 62 << 10

var headerEnd = crc32.Size + binary.Size(parcelHeader{})

var errDamagedParcel = errors.New("shuffled data is damaged: its checksum does not match")

// An Export says how one task's records are to leave a shuffle.
type Export struct {
	ID     int      // under which [Import] will look for the shuffle
	Task   int      // the task's place in the order of the input
	Bounds [][]byte // the least key of each bucket after the first
	Memory int      // as for Seal
	// Send takes a parcel, which it may not keep. feed is the first number of
	// its records' Order.
	Send func(feed, bucket int, t Tally, parcel []byte) error
}

// A Tally is some records and their size, uncompressed.
type Tally struct{ Records, Bytes int64 }

// Add adds other to t.
func (t *Tally) Add(other Tally) { t.Records, t.Bytes = t.Records+other.Records, t.Bytes+other.Bytes }

// EndForExport is End for a writer's last stretch, if the shuffle is exported
// before anything else needs the writer's memory. A run can then stay there.
func (w *Writer) EndForExport() error { return w.flush(w.memory - w.buffer.resident()) }

// Export empties s into parcels. What was written under one feed must be one
// unbroken stretch of input, and leaves as a single run.
func (s *Shuffle) Export(ctx context.Context, e Export) error {
	s.retireFile()
	feeds := map[int64]*Shuffle{}
	s.mu.Lock()
	for _, r := range s.runs {
		if feeds[r.order[0]] == nil {
			feeds[r.order[0]] = New(s.cfg)
			defer feeds[r.order[0]].Close()
		}
		feeds[r.order[0]].add(r)
	}
	s.runs = nil
	s.mu.Unlock()
	for feed, part := range feeds {
		if err := part.Seal(ctx, 1, e.Memory); err != nil {
			return err
		}
		if err := part.export(ctx, int(feed), e); err != nil {
			return err
		}
	}
	return nil
}

func (s *Shuffle) export(ctx context.Context, feed int, e Export) error {
	var (
		h      = parcelHeader{Shuffle: uint32(e.ID), Feed: uint32(feed), Task: uint32(e.Task), Attempt: rand.Uint32()}
		w      = runWriter{shuffle: s, run: new(run), blockSize: math.MaxInt}
		size   = cmp.Or(s.cfg.BlockSize, parcelSize)
		packer packer
		parcel []byte
		bucket int
	)
	send := func() error {
		if len(w.buf) == 0 {
			return nil
		}
		fence, records := w.run.fences, w.run.records
		parcel = slices.Grow(parcel[:0], headerEnd)[:headerEnd]
		parcel = append(parcel, fence...)
		body := len(parcel)
		parcel = packer.pack(parcel, w.buf)
		h.Records, h.Size, h.FenceLen = uint32(records), uint32(len(w.buf)), uint32(len(fence))
		h.Checksum = crc32.ChecksumIEEE(parcel[body:])
		h.Sequence++
		_, _ = binary.Encode(parcel[crc32.Size:], binary.LittleEndian, &h) // it has room
		binary.LittleEndian.PutUint32(parcel, crc32.ChecksumIEEE(parcel[crc32.Size:body]))
		w.buf, *w.run = w.buf[:0], run{fences: fence[:0], blocks: w.run.blocks[:0]}
		return cmp.Or(context.Cause(ctx), e.Send(feed, bucket, Tally{records, int64(h.Size)}, parcel))
	}
	var m merger
	for m.seek(s.runs, Range{}); m.top != nil; m.next() {
		next := bucket
		for !m.repeat && next < len(e.Bounds) && bytes.Compare(m.top.key, e.Bounds[next]) >= 0 {
			next++
		}
		if next > bucket || len(w.buf) >= size {
			if err := send(); err != nil {
				return err
			}
			bucket = next
		}
		w.add(m.top.key, m.top.value)
	}
	if m.err != nil {
		return m.err
	}
	return send()
}

// An Import puts parcels back into shuffles. From each export it must get all
// the parcels of some consecutive buckets.
type Import struct {
	ctx      context.Context
	shuffles map[int]*Shuffle
	arrivals map[*Shuffle][]arrival
}

type arrival struct {
	parcelHeader
	fence []byte
	block block
}

// NewImport returns an import into shuffles, by ID, that nothing else is writing.
func NewImport(ctx context.Context, shuffles map[int]*Shuffle) *Import {
	return &Import{ctx, shuffles, map[*Shuffle][]arrival{}}
}

// Add copies a parcel in. It passes over those of other shuffles.
func (im *Import) Add(parcel []byte) error {
	var a arrival
	if len(parcel) < headerEnd {
		return errDamagedParcel
	}
	_, _ = binary.Decode(parcel[crc32.Size:], binary.LittleEndian, &a.parcelHeader) // it is long enough
	body := int(min(int64(headerEnd)+int64(a.FenceLen), int64(len(parcel))))
	if crc32.ChecksumIEEE(parcel[crc32.Size:body]) != binary.LittleEndian.Uint32(parcel) {
		return errDamagedParcel
	}
	s := im.shuffles[int(a.Shuffle)]
	if s == nil {
		return nil
	}
	file, err := s.spillFile(im.ctx)
	if err != nil {
		return err
	}
	defer file.release() // the shuffle holds it too
	stored := parcel[body:]
	a.fence = bytes.Clone(parcel[headerEnd:body])
	a.block = block{offset: file.reserve(len(stored)), size: a.Size, stored: uint32(len(stored)), checksum: a.Checksum}
	if _, err := file.WriteAt(stored, a.block.offset); err != nil {
		return fmt.Errorf("spill: %w", err)
	}
	im.arrivals[s] = append(im.arrivals[s], a)
	return context.Cause(im.ctx)
}

// Finish makes the parcels part of their shuffles, which then need sealing.
func (im *Import) Finish() {
	for s, arrivals := range im.arrivals {
		slices.SortFunc(arrivals, func(a, b arrival) int {
			return cmp.Or(compareRuns(a, b), cmp.Compare(a.Sequence, b.Sequence))
		})
		var r *run
		var runs []*run
		for i, a := range arrivals {
			if i == 0 || compareRuns(a, arrivals[i-1]) != 0 || a.Sequence != arrivals[i-1].Sequence+1 {
				r = &run{order: Order{int64(a.Feed), int64(a.Task)}, file: s.file}
				runs = append(runs, r)
				s.file.refs.Add(1)
			}
			r.fences = append(r.fences, a.fence...)
			a.block.rank, a.block.fenceEnd = r.records, len(r.fences)
			r.blocks = append(r.blocks, a.block)
			r.records += int64(a.Records)
			r.size += int64(a.Size)
			r.widest = max(r.widest, int(a.Size))
		}
		s.add(runs...)
	}
	clear(im.arrivals)
}

func compareRuns(a, b arrival) int {
	return cmp.Or(cmp.Compare(a.Feed, b.Feed), cmp.Compare(a.Task, b.Task), cmp.Compare(a.Attempt, b.Attempt))
}

// PartBounds returns the bounds that give each partition a bucket of its own.
func PartBounds(parts int) (bounds [][]byte) {
	for part := 1; part < parts; part++ {
		bounds = append(bounds, Partition(nil, part).From)
	}
	return bounds
}

// Clip returns the part of r that is inside limits, if there is any.
func (r Range) Clip(limits Range) (_ Range, ok bool) {
	if bytes.Compare(r.From, limits.From) < 0 {
		r.From = limits.From
	}
	if r.To == nil || limits.To != nil && bytes.Compare(limits.To, r.To) < 0 {
		r.To = limits.To
	}
	return r, r.To == nil || bytes.Compare(r.From, r.To) < 0
}
