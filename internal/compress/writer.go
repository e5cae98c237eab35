package compress

import (
	"hash"
	"io"
	"io/fs"
	"sync"
)

// NewWriter returns a writer that compresses to w on up to the given number
// of threads. It calls w only from within Write and Close. Close must be
// called, also after an error, and does not close w.
func (c *Codec) NewWriter(w io.Writer, threads int) io.WriteCloser {
	z := &writer{codec: c, w: w, threads: threads, open: newPiece()}
	if e := c.envelope; e != nil {
		z.open.out = append(z.open.out, e.header...)
		z.sum = e.newSum()
	}
	return z
}

// A writer cuts its input into pieces of a fixed size, compresses each on its
// own, and writes them in order. That is why neither the sizes of the writes
// nor the number of threads shows in the output.
type writer struct {
	codec   *Codec
	w       io.Writer
	threads int

	open *piece   // being filled; nil once closed
	busy []*piece // being compressed, oldest first
	err  error

	sum  hash.Hash32 // of the input, for the envelope
	size int64
}

type piece struct {
	in, out []byte
	err     error
	done    sync.WaitGroup
}

var pieces = sync.Pool{New: func() any { return new(piece) }}

func newPiece() *piece {
	p := pieces.Get().(*piece)
	p.in, p.out = p.in[:0], p.out[:0]
	return p
}

func (z *writer) Write(data []byte) (int, error) {
	if z.open == nil {
		return 0, fs.ErrClosed
	}
	written := 0
	for written < len(data) && z.err == nil {
		// A full piece waits for one more byte: until then it may be the last.
		room := z.codec.pieceSize - len(z.open.in)
		if room == 0 {
			z.submit(false)
			z.open = newPiece()
			continue
		}
		n := min(room, len(data)-written)
		z.open.in = append(z.open.in, data[written:written+n]...)
		written += n
	}
	return written, z.err
}

func (z *writer) Close() error {
	if z.open != nil {
		z.submit(true)
		z.open = nil
	}
	return z.err
}

// submit compresses the open piece, in the background if that can gain time.
func (z *writer) submit(last bool) {
	p := z.open
	if z.sum != nil {
		z.sum.Write(p.in)
		z.size += int64(len(p.in))
	}
	if z.threads > 1 && !last {
		z.drain(z.threads - 1)
		p.done.Go(func() { z.codec.encode(p, false) })
		z.busy = append(z.busy, p)
		return
	}
	z.codec.encode(p, last)
	if last && z.sum != nil {
		p.out = z.codec.envelope.trailer(p.out, z.sum.Sum32(), z.size)
	}
	z.drain(0)
	z.emit(p)
}

// drain writes the oldest pieces until no more than keep are busy.
func (z *writer) drain(keep int) {
	for len(z.busy) > keep {
		z.busy[0].done.Wait()
		z.emit(z.busy[0])
		z.busy = z.busy[1:]
	}
}

func (z *writer) emit(p *piece) {
	if z.err == nil {
		z.err = p.err
	}
	if z.err == nil {
		_, z.err = z.w.Write(p.out)
	}
	pieces.Put(p)
}

func (c *Codec) encode(p *piece, last bool) {
	encode, ok := c.encoders.Get().(encoder)
	if !ok {
		encode = c.newEncoder()
	}
	p.out, p.err = encode(p.out, p.in, last)
	c.encoders.Put(encode)
}

// A sink lets a library that wants an io.Writer append to a slice.
type sink struct{ data []byte }

func (s *sink) Write(p []byte) (int, error) {
	s.data = append(s.data, p...)
	return len(p), nil
}
