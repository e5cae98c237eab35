package compress

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/pierrec/lz4/v4"
)

// Hadoop wraps raw Snappy and LZ4 in a framing of its own. A stream is a row
// of blocks, and a block has as many chunks as it takes to yield its length:
//
//	block:  uncompressed length (4 bytes, big-endian) | chunk | chunk | ...
//	chunk:  compressed length (4 bytes, big-endian) | raw Snappy or LZ4
//
// An empty stream is one block of length 0. Hadoop stops at such a block, and
// we read on, so that joined files lose nothing. With no checksum and no end
// mark, a changed literal or a cut between two blocks cannot be seen.
const (
	// The largest chunks that are sure to fit the buffer of Hadoop's reader.
	snappyPiece = 218_422
	lz4Piece    = 261_100

	// maxChunk bounds the chunks that we read, compressed or not. It is 64
	// times the size of that buffer, which a cluster may have raised.
	maxChunk = 16 << 20
)

func newSnappyEncoder() encoder {
	return blockEncoder(s2.MaxEncodedLen, func(piece, chunk []byte) (int, error) {
		return len(s2.EncodeSnappy(chunk, piece)), nil
	})
}

func newLZ4Encoder() encoder {
	return blockEncoder(lz4.CompressBlockBound, new(lz4.Compressor).CompressBlock)
}

// blockEncoder writes each piece as a block of one chunk.
func blockEncoder(bound func(int) int, compress func(piece, chunk []byte) (int, error)) encoder {
	return func(dst, piece []byte, _ bool) ([]byte, error) {
		dst = binary.BigEndian.AppendUint32(dst, uint32(len(piece)))
		if len(piece) == 0 {
			return dst, nil
		}
		dst = slices.Grow(dst, 4+bound(len(piece)))
		n, err := compress(piece, dst[len(dst)+4:cap(dst)])
		dst = binary.BigEndian.AppendUint32(dst, uint32(n))
		return dst[:len(dst)+n], err
	}
}

func newSnappyDecoder() decoder {
	return &blockDecoder{
		maxRatio: 22,
		ownMagic: "\xff\x06\x00\x00",
		expand: func(chunk, out []byte) (int, error) {
			if n, err := s2.DecodedLen(chunk); err != nil || n > len(out) {
				return 0, s2.ErrCorrupt
			}
			out, err := s2.Decode(out, chunk)
			return len(out), err
		},
	}
}

func newLZ4Decoder() decoder {
	return &blockDecoder{maxRatio: 255, ownMagic: "\x04\x22\x4d\x18", expand: lz4.UncompressBlock}
}

type blockDecoder struct {
	expand   func(chunk, out []byte) (int, error) // fails if out is too short
	maxRatio int64                                // the most that one byte of a chunk can yield
	ownMagic string                               // starts the algorithm's own file format, which has the same suffix

	src        *bufio.Reader
	owed       int64 // what the current block has yet to yield
	chunk, out []byte
	unread     []byte // the tail of out
}

func (d *blockDecoder) reset(src *bufio.Reader) error {
	d.src, d.owed, d.unread = src, 0, nil
	if head, _ := src.Peek(4); string(head) == d.ownMagic {
		return errors.New("it is in the frame format of the command-line tool, and faro reads Hadoop's block format")
	}
	return nil
}

func (d *blockDecoder) Read(p []byte) (n int, err error) {
	for len(d.unread) == 0 {
		if d.owed == 0 {
			d.owed, err = d.readLength()
		} else {
			err = noEOF(d.readChunk())
		}
		if err != nil {
			return 0, err
		}
	}
	n = copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}

func (d *blockDecoder) readChunk() error {
	size, err := d.readLength()
	if err != nil {
		return err
	}
	if size > maxChunk {
		return fmt.Errorf("a chunk of %d bytes is past the limit of %d", size, maxChunk)
	}
	d.chunk = resize(d.chunk, size)
	if _, err := io.ReadFull(d.src, d.chunk); err != nil {
		return err
	}
	d.out = resize(d.out, min(d.owed, size*d.maxRatio, maxChunk))
	n, err := d.expand(d.chunk, d.out)
	if err != nil {
		return err
	}
	d.unread = d.out[:n]
	d.owed -= int64(n)
	return nil
}

func (d *blockDecoder) readLength() (int64, error) {
	d.chunk = resize(d.chunk, 4)
	_, err := io.ReadFull(d.src, d.chunk)
	return int64(binary.BigEndian.Uint32(d.chunk)), err
}

func resize(b []byte, n int64) []byte { return slices.Grow(b[:0], int(n))[:n] }
