package compress

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// NewReader returns a reader of the data that r holds compressed. Only
// reading to io.EOF checks the whole stream, and lets the next reader reuse
// this one's memory. Close does not close r.
func (c *Codec) NewReader(r io.Reader) (io.ReadCloser, error) {
	s, ok := c.streams.Get().(*stream)
	if !ok {
		s = &stream{decoder: c.newDecoder()}
		s.buffer = bufio.NewReaderSize(&s.source, 64<<10)
	}
	s.source = source{r: r}
	s.buffer.Reset(&s.source)
	z := &reader{codec: c, stream: s}
	if err := s.decoder.reset(s.buffer); err != nil {
		return nil, z.explain(noEOF(err))
	}
	return z, nil
}

// A stream is the part of a reader that is worth reusing.
type stream struct {
	source  source
	buffer  *bufio.Reader
	decoder decoder
}

// A source remembers that its reader failed. A decoder might take the failure
// for damage, or between two members for the end of the stream.
type source struct {
	r   io.Reader
	err error
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.r.Read(p)
	if err != nil && err != io.EOF {
		s.err = err
	}
	return n, err
}

type reader struct {
	codec  *Codec
	stream *stream
	err    error
}

func (z *reader) Read(p []byte) (int, error) {
	if z.err != nil || len(p) == 0 {
		return 0, z.err
	}
	n, err := z.stream.decoder.Read(p)
	if err != nil {
		z.err = z.explain(err)
	}
	return n, z.err
}

func (z *reader) Close() error {
	// Not every decoder can be reset in the middle of a stream.
	if z.err == io.EOF {
		z.stream.source = source{}
		z.codec.streams.Put(z.stream)
	}
	z.stream, z.err = nil, fs.ErrClosed
	return nil
}

// explain tells the reasons apart for which a decoder stops.
func (z *reader) explain(err error) error {
	switch {
	case z.stream.source.err != nil:
		return z.stream.source.err
	case err == io.EOF:
		return err
	}
	return &DataError{z.codec.Name, err}
}

// A DataError says that the bytes of a stream are wrong. When they cannot be
// read at all, a reader returns its source's error as it is.
type DataError struct {
	Codec string
	Err   error
}

func (e *DataError) Error() string {
	if errors.Is(e.Err, io.ErrUnexpectedEOF) {
		return fmt.Sprintf("the %s data is cut off: %v", e.Codec, e.Err)
	}
	return fmt.Sprintf("the data is damaged or is not %s: %v", e.Codec, e.Err)
}

func (e *DataError) Unwrap() error { return e.Err }

// noEOF is for places where a stream must not end.
func noEOF(err error) error {
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}
