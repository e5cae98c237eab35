// Package compress reads and writes the compressed streams that Hadoop knows.
//
// A reader takes every member of a joined stream, and reports one that is cut
// off or damaged as far as its format can tell. A writer's bytes depend on the
// content alone.
package compress

import (
	"bufio"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"
)

// A Codec is one kind of compression. It is safe for concurrent use.
type Codec struct {
	Name   string // as users write it: "gzip"
	Suffix string // of a file name: ".gz"
	Class  string // Hadoop's full class name

	pieceSize  int       // how many bytes are compressed at a time
	envelope   *envelope // nil where pieces are complete streams
	newEncoder func() encoder
	newDecoder func() decoder

	encoders sync.Pool // of encoder
	streams  sync.Pool // of *stream
}

// An encoder appends the compressed form of one piece to dst. The result does
// not depend on the pieces that it has seen before.
type encoder func(dst, piece []byte, last bool) ([]byte, error)

// A decoder reads the stream that it was last reset to, and starts no goroutine.
type decoder interface {
	io.Reader
	reset(src *bufio.Reader) error
}

const hadoop = "org.apache.hadoop.io.compress."

var codecs = []*Codec{
	{
		Name: "gzip", Suffix: ".gz", Class: hadoop + "GzipCodec",
		pieceSize: 512 << 10, envelope: &gzipEnvelope, newEncoder: newFlateEncoder, newDecoder: newGzipDecoder,
	},
	{
		Name: "bzip2", Suffix: ".bz2", Class: hadoop + "BZip2Codec",
		pieceSize: bzip2Piece, newEncoder: newBzip2Encoder, newDecoder: newBzip2Decoder,
	},
	{
		Name: "zstd", Suffix: ".zst", Class: hadoop + "ZStandardCodec",
		pieceSize: zstdPiece, newEncoder: newZstdEncoder, newDecoder: newZstdDecoder,
	},
	{
		Name: "deflate", Suffix: ".deflate", Class: hadoop + "DefaultCodec",
		pieceSize: 512 << 10, envelope: &zlibEnvelope, newEncoder: newFlateEncoder, newDecoder: newZlibDecoder,
	},
	{
		Name: "snappy", Suffix: ".snappy", Class: hadoop + "SnappyCodec",
		pieceSize: snappyPiece, newEncoder: newSnappyEncoder, newDecoder: newSnappyDecoder,
	},
	{
		Name: "lz4", Suffix: ".lz4", Class: hadoop + "Lz4Codec",
		pieceSize: lz4Piece, newEncoder: newLZ4Encoder, newDecoder: newLZ4Decoder,
	},
}

// ByName returns the codec with the given name, or nil for "" and "none".
func ByName(name string) (*Codec, error) {
	if name == "" || name == "none" {
		return nil, nil
	}
	for _, c := range codecs {
		if c.Name == name {
			return c, nil
		}
	}
	return nil, fmt.Errorf("unknown compression %q: choose from none, %s", name, names())
}

// ByPath returns the codec that a file's suffix stands for, in any letter
// case, or nil for a plain file.
func ByPath(name string) *Codec {
	suffix := path.Ext(name)
	for _, c := range codecs {
		if strings.EqualFold(c.Suffix, suffix) {
			return c
		}
	}
	return nil
}

// ByClass returns the codec that Hadoop knows by the given full class name.
func ByClass(class string) (*Codec, error) {
	if class == hadoop+"DeflateCodec" { // Hadoop's second name for it
		class = hadoop + "DefaultCodec"
	}
	for _, c := range codecs {
		if c.Class == class {
			return c, nil
		}
	}
	return nil, fmt.Errorf("unknown compression class %q: faro knows Hadoop's codecs for %s", class, names())
}

func names() string {
	all := make([]string, len(codecs))
	for i, c := range codecs {
		all[i] = c.Name
	}
	return strings.Join(all, ", ")
}
