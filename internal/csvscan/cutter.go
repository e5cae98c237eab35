package csvscan

import (
	"fmt"
	"io"
	"strings"

	"github.com/faro-mapreduce/faro/internal/raw"
)

// A Piece is a run of whole rows. Its memory is never rewritten.
type Piece struct {
	Text   string
	Offset int64 // of Text in the stream
	Line   int64 // that Text starts on, from 1; 0 if that is not known
}

// From returns the piece without its first n bytes, which must not end inside a CRLF.
func (p Piece) From(n int) Piece {
	if p.Line > 0 {
		p.Line += int64(lineEnds(p.Text[:n]))
	}
	return Piece{p.Text[n:], p.Offset + int64(n), p.Line}
}

func lineEnds(text string) int {
	n := strings.Count(text, "\n")
	if strings.IndexByte(text, '\r') >= 0 {
		n += strings.Count(text, "\r") - strings.Count(text, "\r\n")
	}
	return n
}

// A Cutter divides a stream into pieces that can be scanned independently.
type Cutter struct {
	src      io.Reader
	maxRow   int
	unread   Piece
	finished bool
}

// NewCutter returns a cutter of src, which starts with a row at the given offset
// of its file. A row of more than maxRow bytes is an error.
func NewCutter(src io.Reader, offset int64, maxRow int) *Cutter {
	c := &Cutter{src: src, maxRow: maxRow, unread: Piece{Offset: offset}}
	if offset == 0 {
		c.unread.Line = 1
	}
	return c
}

// Offset returns where the next piece starts.
func (c *Cutter) Offset() int64 { return c.unread.Offset }

// Peek returns at least n bytes of what is ahead, or else all of it.
func (c *Cutter) Peek(n int) (ahead Piece, all bool, err error) {
	for len(c.unread.Text) < n && !c.finished && err == nil {
		err = c.read(min(n, max(16<<10, 4*len(c.unread.Text))))
	}
	return c.unread, c.finished, err
}

// Skip drops n bytes that Peek has shown.
func (c *Cutter) Skip(n int) { c.unread = c.unread.From(n) }

// Next returns the next piece, of about the given size, or io.EOF after the last.
func (c *Cutter) Next(d Dialect, size int) (Piece, error) {
	longest := c.maxRow + len("\r\n")
	for !c.finished {
		if err := c.read(min(max(size, 2*len(c.unread.Text)), longest)); err != nil {
			return Piece{}, err
		}
		if c.finished {
			break
		}
		rows := tracker{Dialect: d}
		if rows.feed(strings.TrimSuffix(c.unread.Text, "\r")); rows.row > 0 { // an LF may follow
			return c.take(int(rows.row)), nil
		}
		if len(c.unread.Text) >= longest {
			return Piece{}, &LongRowError{c.unread.Offset, c.unread.Line, c.maxRow}
		}
	}
	if c.unread.Text == "" {
		return Piece{}, io.EOF
	}
	return c.take(len(c.unread.Text)), nil
}

// A LongRowError reports a row that is past the limit.
type LongRowError struct {
	Offset, Line int64
	Limit        int
}

func (e *LongRowError) Error() string {
	return fmt.Sprintf("the row is over the limit of %d bytes: either a quote is never closed or it needs more -memory", e.Limit)
}

func (c *Cutter) take(n int) Piece {
	p := c.unread
	c.Skip(n)
	p.Text = p.Text[:n]
	return p
}

// read moves what is unread to a new block of the given size, and fills that.
func (c *Cutter) read(size int) error {
	size = max(size, len(c.unread.Text))
	block := make([]byte, size)
	n := copy(block, c.unread.Text)
	var err error
	for n < size && err == nil {
		var more int
		more, err = c.src.Read(block[n:])
		n += more
	}
	c.unread.Text = raw.String(block[:n])
	if c.finished = err == io.EOF; c.finished {
		return nil
	}
	return err
}
