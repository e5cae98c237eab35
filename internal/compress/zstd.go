package compress

import (
	"bufio"

	"github.com/klauspost/compress/zstd"
)

const (
	zstdPiece = 1 << 20 // each piece is a frame of its own

	// A frame says how much history its reader has to keep. This is the most
	// that the zstd command grants by default.
	zstdMaxWindow = 128 << 20
)

func newZstdEncoder() encoder {
	e, err := zstd.NewWriter(nil,
		zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(zstdPiece), zstd.WithZeroFrames(true))
	return func(dst, piece []byte, _ bool) ([]byte, error) {
		if err != nil {
			return nil, err
		}
		return e.EncodeAll(piece, dst), nil
	}
}

type zstdDecoder struct{ *zstd.Decoder }

func newZstdDecoder() decoder { return new(zstdDecoder) }

func (d *zstdDecoder) reset(src *bufio.Reader) error {
	_, err := src.Peek(1) // the library would accept a stream with no frame
	if err != nil {
		return err
	}
	if d.Decoder != nil {
		return d.Reset(src)
	}
	d.Decoder, err = zstd.NewReader(src, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(zstdMaxWindow))
	return err
}
