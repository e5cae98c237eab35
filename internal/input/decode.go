package input

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/faro-mapreduce/faro/internal/compress"
	"github.com/faro-mapreduce/faro/internal/raw"
	"github.com/faro-mapreduce/faro/internal/store"
)

// Decoded returns the whole of f, decompressed as its suffix says and
// transcoded to UTF-8. Where bytes pass through, so does a byte order mark.
// With no encoding named, UTF-16 and well-known binary files are refused; name
// "utf-8" to get any bytes.
func Decoded(ctx context.Context, f store.File, encoding string) (io.ReadCloser, error) {
	s, err := openStream(ctx, f, 0, f.Size, Options{Encoding: encoding})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// headSize is how much of a file's start is looked at to tell what it holds.
const headSize = 512

// A stream is the decoded text of a file, from some offset to its end.
type stream struct {
	ctx     context.Context
	path    string
	head    string // the start of the text, wherever the stream starts
	stored  meter
	text    io.Reader
	closers []io.Closer // innermost first
}

// A meter counts what is read through it.
type meter struct {
	io.ReadCloser
	n atomic.Int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.ReadCloser.Read(p)
	m.n.Add(int64(n))
	return n, err
}

// openStream reads f from the given offset, which must be 0 unless f is
// Splittable. It expects to be closed at about endHint.
func openStream(ctx context.Context, f store.File, from, endHint int64, o Options) (_ *stream, err error) {
	s := &stream{ctx: ctx, path: f.Path}
	defer func() {
		if err != nil {
			_ = s.Close()
			err = named(f.Path, err)
		}
	}()
	enc, err := findEncoding(o.Encoding)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	file, err := store.Open(ctx, f)
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, file)
	s.stored.ReadCloser = file.Section(from, endHint)
	s.stack(&s.stored)
	if codec := compress.ByPath(f.Path); codec != nil {
		plain, err := codec.NewReader(s.text)
		if err != nil {
			return nil, err
		}
		s.stack(plain)
	}
	if enc != nil {
		s.text = transform.NewReader(s.text, unicode.BOMOverride(enc.NewDecoder()))
	}

	// Every split checks the head: else a mapper's complaint about garbled
	// text could come before the error that gives the cause.
	head, n := make([]byte, headSize), 0
	if from > 0 {
		n, err = file.ReadAt(head, 0)
	} else {
		n, err = readFull(s.text, head)
		s.text = prepend(head[:n], s.text, err == io.EOF)
	}
	if err != nil && err != io.EOF {
		return nil, err
	}
	s.head = raw.String(head[:n])
	if o.Encoding == "" && !strings.Contains(o.Delimiter, "\x00") {
		if err := cmp.Or(refuseBinary(s.head), refuseUTF16(s.head)); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Path, err)
		}
	}
	return s, nil
}

func (s *stream) stack(r io.ReadCloser) {
	s.text, s.closers = r, append(s.closers, r)
}

func (s *stream) Read(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := s.text.Read(p)
	if err != nil && err != io.EOF {
		err = named(s.path, err)
	}
	return n, err
}

func (s *stream) Close() (err error) {
	for i := len(s.closers) - 1; i >= 0; i-- {
		err = errors.Join(err, s.closers[i].Close())
	}
	s.closers = nil
	return err
}

// prepend puts head back in front of r. An r that has ended is not read again,
// since a terminal would wait for more.
func prepend(head []byte, r io.Reader, ended bool) io.Reader {
	if ended {
		return bytes.NewReader(head)
	}
	return io.MultiReader(bytes.NewReader(head), r)
}

// readFull reads until p is full or r returns an error. Unlike io.ReadFull, it
// does not make the end of a file look like a stream that is cut off.
func readFull(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Read(p[n:])
		n += more
	}
	return n, err
}

// named puts the file's name in front of a decoder's error. A store's has it already.
func named(path string, err error) error {
	if _, ok := errors.AsType[*compress.DataError](err); ok {
		return fmt.Errorf("%s: %w", path, err)
	}
	return err
}
