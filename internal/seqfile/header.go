// Package seqfile reads and writes Hadoop's SequenceFile, version 6, as bytes.
//
//	file    = header body
//	header  = "SEQ" 6 keyClass valueClass compressed inBlocks [codecClass] metadata sync
//	marker  = ff ff ff ff sync
//	body    = { [marker] record } | { marker block }
//	record  = i32(key+value length) i32(key length) key value
//	block   = vint(records) section(key lengths) section(keys) section(value lengths) section(values)
//	section = vint(length) compressed stream
//
// In a compressed file without blocks, each value is a compressed stream.
// Nothing marks the end and nothing but a codec has a checksum, so a file that
// was cut exactly between two records cannot be told from a shorter one.
package seqfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/faro-mapreduce/faro/internal/compress"
)

// Magic starts every SequenceFile that this package reads.
const Magic = "SEQ\x06"

const (
	escape     = "\xff\xff\xff\xff"
	syncSize   = 16
	markerSize = len(escape) + syncSize

	syncInterval = 100 << 10 // Hadoop's distance between markers
	blockSize    = 1_000_000 // Hadoop's amount of keys and values that closes a block

	maxHeader = 1 << 20
	maxRecord = 1 << 30 // leaves room in a length for compression to expand it
)

// A Header says what a file holds and how it is compressed.
type Header struct {
	KeyClass, ValueClass string
	Codec                *compress.Codec // nil for none
	Blocks               bool            // whether Codec applies to blocks of records, or to each value
}

// appendTo appends all of the header but its sync value.
func (h Header) appendTo(b []byte) []byte {
	b = append(b, Magic...)
	b = AppendText(b, h.KeyClass)
	b = AppendText(b, h.ValueClass)
	switch {
	case h.Codec == nil:
		b = append(b, 0, 0)
	case h.Blocks:
		b = AppendText(append(b, 1, 1), h.Codec.Class)
	default:
		b = AppendText(append(b, 1, 0), h.Codec.Class)
	}
	return binary.BigEndian.AppendUint32(b, 0) // no metadata
}

func readHeader(in *window) (h Header, marker []byte, err error) {
	switch start := string(in.peek(len(Magic))); {
	case in.failed() != nil:
		return h, nil, in.failed()
	case len(start) == len(Magic) && start[:3] == Magic[:3] && start != Magic:
		return h, nil, fmt.Errorf("this is version %d of SequenceFile, and faro reads version 6", start[3])
	case start != Magic:
		return h, nil, errors.New(`not a SequenceFile: it does not start with "SEQ"`)
	}
	// The header does not state its size, so try it on ever more bytes.
	for n := 256; ; n *= 4 {
		head := in.peek(n)
		d := Decoder{Rest: head[len(Magic):]}
		h.KeyClass, h.ValueClass = string(d.Text()), string(d.Text())
		compressed := d.Bool()
		h.Blocks = d.Bool()
		var codec string
		if compressed {
			codec = string(d.Text())
		}
		for i := 2 * int64(d.Uint32()); i > 0 && d.Err == nil; i-- {
			d.Text() // metadata
		}
		marker = append([]byte(escape), d.Take(syncSize)...)

		switch {
		case errors.Is(d.Err, io.ErrUnexpectedEOF) && len(head) < n:
			return h, nil, in.short("its header")
		case errors.Is(d.Err, io.ErrUnexpectedEOF) && n < maxHeader:
			continue
		case d.Err != nil || h.Blocks && !compressed:
			return h, nil, damaged("its header is malformed or over 1 MiB")
		case compressed:
			h.Codec, err = compress.ByClass(codec)
		}
		in.skip(len(head) - len(d.Rest))
		return h, marker, err
	}
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the file is damaged: "+format, args...)
}
