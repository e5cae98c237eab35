package faro

import (
	"io"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/input"
)

// Lines returns the lines of text files, without their ends: LF, CRLF or CR.
//
// A path is a file, a folder, a glob, a store's URL, or "-" for standard input.
// Paths are read in the order given, and files by name; those that start with "_"
// or "." are skipped. A file is decompressed as its suffix says. Its bytes need
// not be UTF-8, and pass through as they are, less a byte order mark.
func Lines(job *Job, paths []string, options ...LinesOption) Dataset[string] {
	var o input.Options
	for _, option := range options {
		option.apply(&o)
	}
	return dataset(engine.Lines(job.engine, engine.Here("Lines"), paths, o))
}

// A LinesOption changes how [Lines] reads.
type LinesOption struct{ apply func(*input.Options) }

// Delimiter ends records with s, and not with line ends.
func Delimiter(s string) LinesOption {
	return LinesOption{func(o *input.Options) { o.Delimiter = s }}
}

// Encoding converts text to UTF-8 from the named encoding, such as "gbk",
// "utf-16" or "latin1".
func Encoding(name string) LinesOption {
	return LinesOption{func(o *input.Options) { o.Encoding = name }}
}

// Read returns the records of files in a format of your own. It calls read once
// for each file, with its decompressed bytes. Paths are as for [Lines].
func Read[T any, E Out[T, E]](job *Job, paths []string, read func(file io.Reader, out E) error) Dataset[T] {
	return dataset(engine.Read(job.engine, engine.Here("Read"), paths, func(s *engine.Step, emit func(T)) func(io.Reader) error {
		out := newOut[T, E](s, emit)
		return func(file io.Reader) error { return s.Dispatcher().Finish(read(file, out)) }
	}))
}

// FromSlice returns a deep copy of records as a dataset.
//
// It is also the start of a source that is not files: list its shards, and read
// each in a [Map].
func FromSlice[T any](job *Job, records []T) Dataset[T] {
	return dataset(engine.Slice(job.engine, engine.Here("FromSlice"), records))
}
