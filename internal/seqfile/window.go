package seqfile

import (
	"fmt"
	"io"
)

// A window moves forward over a stream. It never rewrites bytes that it has
// shown, so records can refer to them.
type window struct {
	src    io.Reader
	unread []byte
	offset int64 // in the file, of unread[0]
	err    error
}

// peek returns the next n bytes, or fewer if the stream ends or fails first.
// Memory grows with the bytes that arrive, whatever n is.
func (w *window) peek(n int) []byte {
	for len(w.unread) < n && w.err == nil {
		have := len(w.unread)
		if have == cap(w.unread) {
			w.unread = append(make([]byte, 0, max(128<<10, min(n, 2*have))), w.unread...)
		}
		var got int
		got, w.err = w.src.Read(w.unread[have:cap(w.unread)])
		w.unread = w.unread[:have+got]
	}
	n = min(n, len(w.unread))
	return w.unread[:n:n]
}

func (w *window) skip(n int) {
	w.unread = w.unread[n:]
	w.offset += int64(n)
}

// failed returns the stream's error, unless that is only its end.
func (w *window) failed() error {
	if w.err == io.EOF {
		return nil
	}
	return w.err
}

// short explains why peek returned too little.
func (w *window) short(inside string) error {
	if err := w.failed(); err != nil {
		return err
	}
	return fmt.Errorf("the file is cut off inside %s: %w", inside, io.ErrUnexpectedEOF)
}
