package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"
)

// A Fetch opens n bytes of a remote file, which has them all, from off. It also
// returns what the store now says of the whole file.
type Fetch func(ctx context.Context, off, n int64) (io.ReadCloser, File, error)

const (
	// overrun is how far past its expected end a section's first request goes.
	// The record that straddles the end seldom needs more.
	overrun = 64 << 10
	// resumes is how many times in a row a broken response is taken up again.
	// The store's own client retries a request that gets no response.
	resumes = 5
)

// Ranges returns the reader of a remote file. Every response is checked against
// f, so bytes of two versions never mix.
func Ranges(ctx context.Context, f File, fetch Fetch) Reader { return &ranges{ctx, f, fetch} }

type ranges struct {
	ctx    context.Context
	listed File
	fetch  Fetch
}

func (r *ranges) ReadAt(p []byte, off int64) (int, error) {
	want := int(min(int64(len(p)), max(0, r.listed.Size-off)))
	s := &section{ranges: r, off: off, end: off + int64(want)}
	defer s.hangUp()
	n, err := io.ReadFull(s, p[:want])
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (r *ranges) Section(off, end int64) io.ReadCloser {
	end = min(max(off, end), r.listed.Size)
	return &section{ranges: r, off: off, end: min(end+overrun, r.listed.Size), more: overrun}
}

func (*ranges) Close() error { return nil }

// A section reads on to the end of the file, in requests that double in size.
type section struct {
	*ranges
	off, end int64 // what is left of the current request
	more     int64 // how long the last request past the expected end was
	body     io.ReadCloser
}

func (s *section) Read(p []byte) (int, error) {
	if s.off >= s.listed.Size {
		return 0, io.EOF
	}
	if s.off == s.end {
		s.more *= 2
		s.end = min(s.off+s.more, s.listed.Size)
	}
	p = p[:min(int64(len(p)), s.end-s.off)]
	for try := 0; ; try++ {
		if err := s.connect(); err != nil {
			return 0, err
		}
		n, err := s.body.Read(p)
		if s.off += int64(n); err != nil || s.off == s.end {
			s.hangUp()
		}
		if n > 0 || err == nil {
			return n, nil
		}
		if try == resumes {
			return 0, notTheEnd(fmt.Errorf("read %s: the transfer keeps breaking off at byte %d: %w", s.listed.Path, s.off, err))
		}
		if err := Sleep(s.ctx, 20*time.Millisecond<<try); err != nil {
			return 0, err
		}
	}
}

func (s *section) connect() error {
	if err := context.Cause(s.ctx); err != nil || s.body != nil {
		return err
	}
	body, now, err := s.fetch(s.ctx, s.off, s.end-s.off)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s %w: it was removed", s.listed.Path, ErrChanged)
	case err != nil:
		return notTheEnd(err)
	}
	s.body = body
	if err = s.listed.Unchanged(now); err != nil {
		s.hangUp()
	}
	return err
}

// notTheEnd keeps a caller from taking the end of a connection for that of the file.
func notTheEnd(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New(err.Error())
	}
	return err
}

func (s *section) hangUp() {
	if s.body != nil {
		_ = s.body.Close() // nothing more is wanted from it
		s.body = nil
	}
}

func (s *section) Close() error {
	s.hangUp()
	return nil
}

// Sleep waits for d, or returns the cause if ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
