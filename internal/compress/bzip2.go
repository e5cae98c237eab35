package compress

import (
	"bufio"

	"github.com/dsnet/compress/bzip2"
)

// Each piece is a stream of its own, as pbzip2 writes them. It is a little
// smaller than a block of 900,000 bytes, since bzip2's first step can expand it.
const bzip2Piece = 880_000

func newBzip2Encoder() encoder {
	var out sink
	w, _ := bzip2.NewWriter(&out, &bzip2.WriterConfig{Level: bzip2.BestCompression}) // fails only for a bad level
	return func(dst, piece []byte, _ bool) ([]byte, error) {
		out.data = dst
		if err := w.Reset(&out); err != nil {
			return nil, err
		}
		if _, err := w.Write(piece); err != nil {
			return nil, err
		}
		err := w.Close()
		return out.data, err
	}
}

// The standard library's decoder cannot be reset, and takes 3.6 MB for each stream.
type bzip2Decoder struct{ bzip2.Reader }

func newBzip2Decoder() decoder { return new(bzip2Decoder) }

func (d *bzip2Decoder) reset(src *bufio.Reader) error { return d.Reset(src) }
