package seqfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

// A File gives streams that run from off to its end, as a store's Reader does.
type File interface {
	Section(off, expectedEnd int64) io.ReadCloser
}

// A Reader reads the records of one range of a file.
//
// Markers divide a file into stretches, and a range owns those whose marker
// begins inside it; the stretch after the header belongs to the range at 0.
// So a reader goes on past its end, up to the marker where the next one
// starts, and every byte of the file is checked by some reader.
type Reader struct {
	Header

	section io.ReadCloser
	in      window
	marker  []byte
	end     int64
	limit   int
	offset  int64

	// What is left of the current block.
	left                                   int64
	keyLengths, keys, valueLengths, values Decoder

	packed   bytes.Reader
	unpacked bytes.Buffer
}

// NewReader returns a reader of the range from start to end; an end of -1 is
// the end of the file. A record of more than limit bytes is an error.
func NewReader(f File, start, end int64, limit int) (*Reader, error) {
	r := &Reader{end: end, limit: limit}
	if end < 0 {
		r.end = math.MaxInt64
	}
	if err := r.open(f, start); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Reader) open(f File, start int64) (err error) {
	expectedEnd := r.end
	if start > 0 {
		expectedEnd = 4 << 10
	}
	r.section = f.Section(0, expectedEnd)
	r.in = window{src: r.section}
	if r.Header, r.marker, err = readHeader(&r.in); err != nil || start == 0 {
		return err
	}
	start = max(start, r.in.offset)
	err = r.section.Close()
	r.section = f.Section(start, max(start, r.end))
	r.in = window{src: r.section, offset: start}
	return errors.Join(err, r.findMarker())
}

// findMarker moves to the first marker of the range. If there is none, it
// leaves nothing to read.
func (r *Reader) findMarker() error {
	const step = 16 << 10
	for r.in.offset < r.end {
		ahead := r.in.peek(step + markerSize - 1)
		if i := bytes.Index(ahead, r.marker); i >= 0 {
			r.in.skip(i)
			return nil
		}
		if len(ahead) < step {
			break
		}
		r.in.skip(step)
	}
	err := r.in.failed()
	r.in = window{err: io.EOF}
	return err
}

// Close ends the reading. It does not close the file.
func (r *Reader) Close() error { return r.section.Close() }

// Offset returns where the record that Next last read or failed on begins, or
// where its block does.
func (r *Reader) Offset() int64 { return r.offset }

// Next returns the next key and value, serialized but not compressed, or
// io.EOF after the last. The caller owns both.
func (r *Reader) Next() (key, value []byte, err error) {
	for r.left == 0 {
		r.offset = r.in.offset
		head := r.in.peek(markerSize)
		switch {
		case len(head) == 0:
			return nil, nil, r.in.err
		case bytes.Equal(head, r.marker):
			err = r.passMarker()
		case len(head) < markerSize && bytes.HasPrefix(r.marker, head):
			err = r.in.short("a sync marker")
		case r.Blocks || bytes.HasPrefix(head, []byte(escape)):
			err = damaged("a sync marker is missing or differs from the header's")
		default:
			return r.record(head)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return r.blockRecord()
}

// passMarker moves past a marker, and past the block that it starts.
func (r *Reader) passMarker() error {
	if r.in.offset >= r.end {
		return io.EOF
	}
	r.in.skip(markerSize)
	if !r.Blocks {
		return nil
	}
	return r.readBlock()
}

func (r *Reader) record(head []byte) (key, value []byte, err error) {
	if len(head) < 8 {
		return nil, nil, r.in.short("a record")
	}
	size, keySize := binary.BigEndian.Uint32(head), binary.BigEndian.Uint32(head[4:])
	if size > math.MaxInt32 || keySize > size {
		return nil, nil, damaged("a record of %d bytes has a key of %d", int32(size), int32(keySize))
	}
	if int(size) > r.limit {
		return nil, nil, r.tooLarge()
	}
	record, err := r.take(8+int(size), "a record")
	if err != nil {
		return nil, nil, err
	}
	key, value = record[8:8+keySize:8+keySize], record[8+keySize:]
	if r.Codec != nil {
		value, err = r.unpack(value, r.limit-len(key))
	}
	return key, value, err
}

func (r *Reader) readBlock() error {
	count, err := r.length()
	if err != nil {
		return err
	}
	// A block closes at blockSize, so its last record may be of any size. The
	// rest of the room is for lengths, and for writers that close later.
	room := r.limit + 16*blockSize
	for _, section := range []*Decoder{&r.keyLengths, &r.keys, &r.valueLengths, &r.values} {
		size, err := r.length()
		if err != nil {
			return err
		}
		if size > int64(room) {
			return r.tooLarge()
		}
		packed, err := r.take(int(size), "a block")
		if err != nil {
			return err
		}
		if section.Rest, err = r.unpack(packed, room); err != nil {
			return err
		}
		room -= len(section.Rest)
	}
	r.left = count
	return r.checkBlock()
}

func (r *Reader) blockRecord() (key, value []byte, err error) {
	key = r.keys.Take(r.keyLengths.VLong())
	value = r.values.Take(r.valueLengths.VLong())
	r.left--
	if len(key)+len(value) > r.limit {
		return nil, nil, r.tooLarge()
	}
	return key, value, r.checkBlock()
}

// checkBlock makes sure that the four sections last as long as the count of
// records, and no longer.
func (r *Reader) checkBlock() error {
	for _, section := range [...]*Decoder{&r.keyLengths, &r.keys, &r.valueLengths, &r.values} {
		if section.Err != nil || r.left == 0 && len(section.Rest) > 0 {
			return damaged("the lengths in a block do not match its contents")
		}
	}
	return nil
}

// length reads a count or size in a block.
func (r *Reader) length() (int64, error) {
	head := r.in.peek(maxVLong)
	d := Decoder{Rest: head}
	n := d.VLong()
	if d.Err != nil {
		return 0, r.in.short("a block")
	}
	if n < 0 {
		return 0, damaged("a block states a length of %d", n)
	}
	_, err := r.take(len(head)-len(d.Rest), "a block")
	return n, err
}

// take consumes n bytes that are not a marker.
func (r *Reader) take(n int, inside string) ([]byte, error) {
	data := r.in.peek(n)
	if len(data) < n {
		return nil, r.in.short(inside)
	}
	// Past the end of the range, bytes that only look like a marker would have
	// misled the next range's reader.
	if before := r.end - r.in.offset; before < int64(n) {
		if bytes.Contains(r.in.peek(n + markerSize - 1)[max(before, 0):], r.marker) {
			return nil, damaged("there is a sync marker inside %s", inside)
		}
	}
	r.in.skip(n)
	return data, nil
}

// unpack decompresses one stream of at most limit bytes.
func (r *Reader) unpack(packed []byte, limit int) ([]byte, error) {
	r.packed.Reset(packed)
	z, err := r.Codec.NewReader(&r.packed)
	if err != nil {
		return nil, err
	}
	r.unpacked.Reset()
	_, err = r.unpacked.ReadFrom(io.LimitReader(z, int64(limit)+1))
	if err = errors.Join(err, z.Close()); err != nil {
		return nil, err
	}
	if r.unpacked.Len() > limit {
		return nil, r.tooLarge()
	}
	return bytes.Clone(r.unpacked.Bytes()), nil
}

func (r *Reader) tooLarge() error {
	return fmt.Errorf("a record or block is over the limit of %d bytes: either the file is damaged or it needs more -memory", r.limit)
}
