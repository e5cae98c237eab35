package compress

import (
	"bufio"
	"encoding/binary"
	"hash"
	"hash/adler32"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
)

// An envelope is what gzip (RFC 1952) or zlib (RFC 1950) puts around a DEFLATE
// stream. All pieces share one. A member for each would be simpler, but many
// programs stop silently after the first, and a cut between two cannot be seen.
type envelope struct {
	header  string
	newSum  func() hash.Hash32
	trailer func(dst []byte, sum uint32, size int64) []byte
}

var gzipEnvelope = envelope{
	header: "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00", // no name and no time, like Hadoop's
	newSum: crc32.NewIEEE,
	trailer: func(dst []byte, sum uint32, size int64) []byte {
		dst = binary.LittleEndian.AppendUint32(dst, sum)
		return binary.LittleEndian.AppendUint32(dst, uint32(size))
	},
}

var zlibEnvelope = envelope{
	header: "\x78\x9c",
	newSum: adler32.New,
	trailer: func(dst []byte, sum uint32, _ int64) []byte {
		return binary.BigEndian.AppendUint32(dst, sum)
	},
}

func newFlateEncoder() encoder {
	var out sink
	w, _ := flate.NewWriter(&out, flate.DefaultCompression) // fails only for a bad level
	return func(dst, piece []byte, last bool) ([]byte, error) {
		out.data = dst
		w.Reset(&out)
		_, err := w.Write(piece)
		if err != nil {
			return nil, err
		}
		if last {
			err = w.Close()
		} else {
			err = w.Flush() // ends on a byte boundary, where the next piece can follow
		}
		return out.data, err
	}
}

type gzipDecoder struct{ gzip.Reader }

func newGzipDecoder() decoder { return new(gzipDecoder) }

func (d *gzipDecoder) reset(src *bufio.Reader) error { return d.Reset(src) }

// A zlibDecoder goes on to the next member, where the library stops.
type zlibDecoder struct {
	src    *bufio.Reader
	member io.Reader
}

func newZlibDecoder() decoder { return new(zlibDecoder) }

func (d *zlibDecoder) reset(src *bufio.Reader) (err error) {
	d.src = src
	if used, ok := d.member.(zlib.Resetter); ok {
		return used.Reset(src, nil)
	}
	d.member, err = zlib.NewReader(src)
	return err
}

func (d *zlibDecoder) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil {
		if n, err = d.member.Read(p); err != io.EOF {
			break
		}
		if _, err = d.src.Peek(1); err == nil {
			err = d.reset(d.src)
		}
	}
	return n, err
}
