package csv

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"reflect"
	"sync"
	"unicode/utf8"

	"github.com/faro-mapreduce/faro/internal/column"
	"github.com/faro-mapreduce/faro/internal/csvscan"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/input"
	"github.com/faro-mapreduce/faro/internal/store"
)

const (
	blockSize = 128 << 10 // keeps the text in the cache between being read and being parsed
	slack     = 1 << 10   // is read past the end of a range, in the hope that it finishes the last row
)

type reader[T any] struct {
	options
	job    *engine.Job
	fields []column.Field
	heads  sync.Map // of store.File to func() (*layout, error), for files with several ranges
}

func newReader[T any](j *engine.Job, opts []Option) (*reader[T], error) {
	o, optionErr := collect(opts)
	fields, err := fieldsOf[T]()
	for _, f := range fields {
		if newParser(reflect.New(f.Type).Elem(), f.Optional, notation{}) == nil {
			err = unsupported(f)
		}
	}
	return &reader[T]{options: o, job: j, fields: fields}, cmp.Or(optionErr, err)
}

func (r *reader[T]) fileReader() engine.FileReader[T] {
	text := input.Options{Encoding: r.encoding}
	return engine.FileReader[T]{
		Splittable: func(f store.File) bool { return input.Splittable(f, text) },
		Range:      r.readRange,
		Stream:     func(ctx context.Context, f store.File) (engine.Stream[T], error) { return r.open(ctx, f) },
		Locate: func(ctx context.Context, f store.File, offsets []int64) ([]int64, error) {
			return input.LineNumbers(ctx, f, text, offsets)
		},
	}
}

// A stream is the rows of one file, from some row on.
type stream[T any] struct {
	io.Closer
	*layout  // nil if the file has no rows
	path     string
	cutter   *csvscan.Cutter
	size     int   // of a piece
	from, to int64 // the rows wanted start in between
}

// open returns all the rows of a file.
func (r *reader[T]) open(ctx context.Context, f store.File) (*stream[T], error) {
	text, err := input.Decoded(ctx, f, r.encoding)
	if err != nil {
		return nil, err
	}
	s := &stream[T]{Closer: text, path: f.Path, size: r.job.PieceSize(), to: math.MaxInt64}
	s.cutter = csvscan.NewCutter(text, 0, r.job.Limits.Record)
	if s.layout, err = r.readHead(s.cutter, f.Path); err != nil {
		return nil, errors.Join(err, text.Close())
	}
	if s.layout != nil {
		s.index = csvscan.NewIndex(s.Dialect, s.cutter.Offset(), r.job.Limits.Record)
	}
	return s, nil
}

// openRange returns the rows that start in a range of a file, or nil if it has none.
func (r *reader[T]) openRange(ctx context.Context, f store.File, from, to int64) (*stream[T], error) {
	if from == 0 && to == f.Size {
		return r.open(ctx, f)
	}
	head, _ := r.heads.LoadOrStore(f, sync.OnceValues(func() (*layout, error) {
		s, err := r.open(r.job.Context(), f) // not ctx, whose end a later stage would inherit
		if err != nil {
			return nil, err
		}
		return s.layout, s.Close()
	}))
	l, err := head.(func() (*layout, error))()
	if l == nil || err != nil {
		return nil, err
	}
	file, err := store.Open(ctx, f)
	if err != nil {
		return nil, err
	}
	start, err := l.index.Seek(file, from)
	if start >= to || err != nil {
		return nil, cmp.Or(err, file.Close())
	}
	text := file.Section(start, min(to+slack, f.Size))
	both := closer(func() error { return errors.Join(text.Close(), file.Close()) })
	return &stream[T]{both, l, f.Path, csvscan.NewCutter(text, start, r.job.Limits.Record), r.job.PieceSize(), from, to}, nil
}

type closer func() error

func (c closer) Close() error { return c() }

func (r *reader[T]) readRange(t *engine.Task, f store.File, from, to int64, emit func(T)) (err error) {
	s, err := r.openRange(t.Context(), f, from, to)
	if s == nil {
		return err
	}
	defer func() { err = cmp.Or(err, s.Close()) }()
	for s.size = min(s.size, blockSize); err == nil; {
		var piece engine.Piece[T]
		if piece, _, err = s.Next(); err == nil {
			err = piece(t, emit)
		} else if err == io.EOF {
			return nil
		}
	}
	return err
}

// Next cuts a piece, which any thread may then parse.
func (s *stream[T]) Next() (engine.Piece[T], int64, error) {
	if s.layout == nil {
		return nil, 0, io.EOF
	}
	left := s.to - s.cutter.Offset()
	if left <= 0 {
		s.index.Note(s.to, s.cutter.Offset()) // unless parse has found an earlier row
		return nil, 0, io.EOF
	}
	piece, err := s.cutter.Next(s.Dialect, int(min(int64(s.size)-slack, left)+slack))
	if long, ok := errors.AsType[*csvscan.LongRowError](err); ok {
		err = &engine.RecordError{File: s.path, Offset: long.Offset, Line: long.Line, Err: err}
	}
	return func(t *engine.Task, emit func(T)) error { return s.parse(t, piece, emit) }, 0, err
}

func (s *stream[T]) parse(t *engine.Task, piece csvscan.Piece, emit func(T)) error {
	t.SetFile(s.path)
	d := newDecoder[T](s.layout)
	d.checkText = s.utf8 && !utf8.ValidString(piece.Text)
	for rows := csvscan.NewScanner(piece.Text, s.Dialect); rows.Next(); {
		start, end := rows.Span()
		offset := piece.Offset + int64(start)
		if offset < s.from {
			continue
		} else if offset >= s.to {
			s.index.Note(s.to, offset)
			break
		}
		if piece.Line > 0 {
			t.SetLine(piece.Line + int64(rows.Line()))
		}
		t.Record(offset, piece.Text[start:end])
		switch err := d.decode(rows); {
		case err == nil:
			emit(d.record)
		case errors.Is(err, csvscan.ErrOpenQuote):
			// It has swallowed the rest of the file, which is too much to skip.
			return &engine.RecordError{File: s.path, Offset: offset, Line: piece.From(start).Line, Err: err}
		default:
			t.Reject(err)
		}
	}
	return nil
}
