package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/faro-mapreduce/faro/internal/disk"
)

// ErrChanged is the cause of an error about an input that is no longer what was
// listed.
var ErrChanged = errors.New("changed during the job")

// A Reader reads one file. ReadAt and separate sections may be used
// concurrently. Any method may report [ErrChanged], Close included.
type Reader interface {
	io.ReaderAt
	io.Closer

	// Section reads from off to the end of the file. end says where the caller
	// expects to stop, so that a remote store asks for no more than that at
	// first. A file of size -1 has one section, from 0, and no ReadAt.
	Section(off, end int64) io.ReadCloser
}

// Open opens a file that [List] returned.
func Open(ctx context.Context, f File) (Reader, error) {
	if f.Size < 0 {
		return openStream(ctx, f.Path), nil
	}
	backend, err := For(ctx, f.Path)
	if err != nil {
		return nil, err
	}
	return backend.Open(ctx, f)
}

// Unchanged returns an error if now describes other content than f does. A time
// or version that either lacks is not compared.
func (f File) Unchanged(now File) error {
	switch {
	case now.Size != f.Size:
		return fmt.Errorf("%s %w: it had %d bytes and now has %d", f.Path, ErrChanged, f.Size, now.Size)
	case f.Version != "" && now.Version != "" && f.Version != now.Version,
		!f.ModTime.IsZero() && !now.ModTime.IsZero() && !f.ModTime.Equal(now.ModTime):
		return fmt.Errorf("%s %w: it was rewritten", f.Path, ErrChanged)
	}
	return nil
}

// A stream reads standard input, a pipe or a device. Opening or reading one can
// block for ever and cannot always be interrupted, so a goroutine does both and
// is left behind if need be.
type stream struct {
	path   string
	pipe   *io.PipeReader
	cancel context.CancelCauseFunc
}

func openStream(ctx context.Context, path string) *stream {
	ctx, cancel := context.WithCancelCause(ctx)
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })
	go func() { w.CloseWithError(pump(ctx, w, path)) }()
	return &stream{path, r, cancel}
}

func pump(ctx context.Context, w io.Writer, path string) error {
	var source io.Reader = os.Stdin
	if path != Stdio {
		f, err := disk.Open(ctx, path)
		if err != nil {
			return err
		}
		// Closing interrupts a read where the system can. Every stream ends
		// with ctx, and by then nobody waits for an error.
		context.AfterFunc(ctx, func() { _ = f.Close() })
		source = f
	}
	// The wrapper hides os.File.WriteTo, which would use a smaller buffer.
	_, err := io.CopyBuffer(w, struct{ io.Reader }{source}, make([]byte, 256<<10))
	return err
}

func (s *stream) ReadAt([]byte, int64) (int, error) { return 0, s.cannotSeek() }

func (s *stream) Section(off, _ int64) io.ReadCloser {
	if off != 0 {
		r, w := io.Pipe()
		w.CloseWithError(s.cannotSeek())
		return r
	}
	return s.pipe
}

func (s *stream) Close() error {
	s.cancel(os.ErrClosed)
	return nil
}

func (s *stream) cannotSeek() error {
	return fmt.Errorf("%s can be read only from start to end; save it to a file first", s.path)
}
