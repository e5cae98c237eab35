package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/faro-mapreduce/faro/internal/raw"
	"github.com/faro-mapreduce/faro/internal/store"
)

// ErrTooLong is wrapped by the error for a record past Options.MaxRecord.
var ErrTooLong = errors.New("the record is longer than the limit")

const (
	byteOrderMark = "\xef\xbb\xbf"

	// slack is read past the end of a range, in the hope that it finishes the last record.
	slack = 1 << 10
)

// On fewer than four cores the collector has no thread of its own. Unless readers
// yield, it is then marking for a third of the time, and slows every pointer store.
var fewCores = runtime.GOMAXPROCS(0) < 4

// A Reader reads the records that start in a range of a file.
type Reader struct {
	src       *stream
	opts      Options
	width     int   // of the longest delimiter
	from, to  int64 // the range
	expectEnd int64 // where reading will probably stop, which sizes the blocks

	text   string // read, and not yet handed out
	offset int64  // of text[0]
	line   int64  // of the record at text[0]; 0 if records are not counted
	ended  bool   // nothing follows text
	err    error
}

// Open returns a reader of the records of f that start in [from, to). If f is
// not Splittable, from must be 0 and to is ignored. A UTF-8 byte order mark at
// the start of the file is no part of any record.
func Open(ctx context.Context, f store.File, from, to int64, o Options) (*Reader, error) {
	o.BlockSize = cmp.Or(o.BlockSize, defaultBlockSize)
	o.MaxRecord = min(cmp.Or(o.MaxRecord, defaultMaxRecord), math.MaxInt/2)
	r := &Reader{opts: o, width: cmp.Or(len(o.Delimiter), len("\r\n"))}
	endHint := f.Size
	if Splittable(f, o) {
		// Start early enough to see a delimiter that ends just before from.
		r.from, r.to, r.offset = from, to, max(0, from-int64(max(1, len(o.Delimiter))))
		endHint = min(min(to, f.Size)+slack, f.Size)
	} else {
		r.to, r.line = math.MaxInt64, 1
	}
	r.expectEnd = endHint + 1 // room to meet the end of the file

	var err error
	if r.src, err = openStream(ctx, f, r.offset, endHint, o); err != nil {
		return nil, err
	}
	if err := r.seekFirst(); err != nil {
		_ = r.Close()
		return nil, err
	}
	return r, nil
}

// Close releases the file. The blocks stay valid.
func (r *Reader) Close() error { return r.src.Close() }

// Stored returns how much of the file has been read, before decompression.
func (r *Reader) Stored() int64 { return r.src.stored.n.Load() }

// Next returns the next block, or io.EOF after the last.
func (r *Reader) Next() (Block, error) {
	var b Block
	if r.err == nil {
		b, r.err = r.next()
	}
	return b, r.err
}

func (r *Reader) next() (Block, error) {
	if r.offset >= r.to {
		return Block{}, io.EOF
	}
	n, err := r.gather()
	if err != nil {
		return Block{}, err
	}
	b := Block{Text: r.text[:n], Offset: r.offset, Line: r.line, delimiter: r.opts.Delimiter}
	if left := r.to - r.offset; left < int64(n) {
		// End with the first delimiter that reaches the end of the range.
		_, n = b.Cut(max(0, int(left)-max(1, len(b.delimiter))))
		b.Text = b.Text[:n]
	}
	if err := r.checkLengths(&b); err != nil {
		return Block{}, err
	}
	if r.line > 0 {
		r.line += b.ends(0, n)
	}
	r.drop(n)
	return b, nil
}

// gather reads until the text holds whole records, and returns their length.
func (r *Reader) gather() (int, error) {
	for !r.ended {
		if n := wholeRecords(r.text, r.opts.Delimiter); n > 0 {
			return n, nil
		}
		if len(r.text) >= r.opts.MaxRecord+r.width {
			return 0, r.tooLong(r.offset, r.line)
		}
		if err := r.fill(); err != nil {
			return 0, err
		}
	}
	if r.text == "" {
		return 0, io.EOF
	}
	return len(r.text), nil
}

// seekFirst drops what comes before the first record of the range.
func (r *Reader) seekFirst() error {
	first := int64(0) // where the file's first record starts
	if strings.HasPrefix(r.src.head, byteOrderMark) {
		first = int64(len(byteOrderMark))
	}
	if r.offset < first {
		if _, err := io.CopyN(io.Discard, r.src, first-r.offset); err != nil {
			return err
		}
		r.offset = first
	}
	if r.from <= first {
		return nil
	}
	// Giving up at the end of the range keeps the splits of a huge line from each reading it all.
	for r.offset < r.to {
		if err := r.fill(); err != nil {
			return err
		}
		at, width := indexDelimiter(r.text, r.opts.Delimiter)
		switch {
		case at >= 0 && (r.ended || at+r.width <= len(r.text)):
			r.drop(at + width)
			return nil
		case r.ended:
			r.drop(len(r.text))
			return nil
		}
		r.drop(max(0, len(r.text)-r.width+1)) // all but what may start a delimiter
	}
	return nil
}

// fill moves the text to fresh memory and reads more behind it. The text at
// least doubles, so a long record costs linear time.
func (r *Reader) fill() error {
	if fewCores {
		runtime.Gosched()
	}
	held := len(r.text)
	size := min(int64(r.opts.BlockSize), r.expected())
	buffer := make([]byte, max(int(size), min(2*held, r.opts.MaxRecord+r.width), held+1))
	copy(buffer, r.text)
	n, err := readFull(r.src, buffer[held:])
	r.text = raw.String(buffer[:held+n])
	if r.ended = err == io.EOF; r.ended {
		return nil
	}
	return err
}

// expected guesses how much is left to read, from the start of the text.
func (r *Reader) expected() int64 {
	if left := r.expectEnd - r.offset; left > int64(len(r.text)) {
		return left
	}
	return max(r.offset, slack) // a stream is longer than its file: grow as it proves to be
}

func (r *Reader) drop(n int) {
	r.text = r.text[n:]
	r.offset += int64(n)
}

// checkLengths finds a record past the limit that arrived in one piece.
func (r *Reader) checkLengths(b *Block) error {
	for at := 0; len(b.Text)-at > r.opts.MaxRecord; {
		record, next := b.Cut(at)
		if len(record) > r.opts.MaxRecord {
			return r.tooLong(b.Offset+int64(at), b.Line+b.ends(0, at))
		}
		at = next
	}
	return nil
}

func (r *Reader) tooLong(offset, line int64) error {
	place := fmt.Sprintf("%s:%d", r.src.path, line)
	if r.line == 0 {
		place = fmt.Sprintf("%s, at byte %d", r.src.path, offset)
	}
	return fmt.Errorf("%s: %w of %s", place, ErrTooLong, humanize.IBytes(uint64(r.opts.MaxRecord)))
}
