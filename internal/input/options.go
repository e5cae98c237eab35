// Package input turns a file, or a range of its bytes, into blocks of whole records.
//
// A record belongs to the range in which it starts, so ranges that tile a file
// yield each of its records once, wherever they are cut.
package input

import (
	"github.com/faro-mapreduce/faro/internal/compress"
	"github.com/faro-mapreduce/faro/internal/store"
)

const (
	defaultBlockSize = 128 << 10
	defaultMaxRecord = 64 << 20
)

// Options say how a file is cut into records.
type Options struct {
	Delimiter string // ends a record; "" means LF, CRLF or a lone CR
	Encoding  string // a WHATWG name; with "" or "utf-8", bytes pass through
	MaxRecord int    // in bytes, without the delimiter; 0 means 64 MiB
	BlockSize int    // how much to read at a time; 0 means 128 KiB
}

// Check reports an unknown encoding.
func (o Options) Check() error {
	_, err := findEncoding(o.Encoding)
	return err
}

// Splittable reports whether the records of f can be found from any offset.
// It does no I/O.
func Splittable(f store.File, o Options) bool {
	enc, err := findEncoding(o.Encoding)
	return err == nil && enc == nil && f.Size >= 0 && compress.ByPath(f.Path) == nil && !overlapsItself(o.Delimiter)
}
