package engine

import (
	"cmp"
	"context"

	"github.com/faro-mapreduce/faro/internal/codec"
)

// A Split is a piece of a root's data. Splits are listed in the dataset's order,
// and their parts must not go down.
type Split[T any] struct {
	Size int64 // in bytes, or whatever weighs the root's splits against each other
	Part int   // the output part of its records, unless they are shuffled first

	// Read emits the split's records.
	Read Piece[T]
	// Open is set instead of Read if the split can only be read from its start.
	Open func(ctx context.Context) (Stream[T], error)
}

// A Piece emits some records. It calls [Task.Record] before each.
type Piece[T any] func(t *Task, emit func(T)) error

// A Stream cuts a split into pieces that any idle thread may take. Its methods
// are called one at a time.
type Stream[T any] interface {
	// Next returns the next piece and its share of the split's size, or io.EOF.
	Next() (piece Piece[T], size int64, err error)
	Close() error
}

// Source returns the records of the splits that list gives. list runs before any
// stage of a plan that needs them. Records must be fresh: nothing else may hold
// their slices, maps or pointers.
func Source[T any](j *Job, label Label, list func() ([]Split[T], error)) *Flow[T] {
	f := newFlow[T](j, label)
	f.fresh = true
	f.becomeSource(func() (splits []split, _ error) {
		typed, err := list()
		for _, s := range typed {
			splits = append(splits, untyped(s))
		}
		return splits, err
	})
	return (*Flow[T])(f)
}

// These are Split, Piece and Stream without their type.
type (
	split struct {
		size int64
		part int
		read reader
		open func(ctx context.Context) (*stream, error)
	}
	reader func(t *Task, emit emitter) error
	stream struct {
		next  func() (reader, int64, error)
		close func() error
	}
)

func untyped[T any](s Split[T]) split {
	readerOf := func(read Piece[T]) reader {
		return func(t *Task, emit emitter) error { return read(t, emit.(func(T))) }
	}
	if s.Open == nil {
		return split{size: s.Size, part: s.Part, read: readerOf(s.Read)}
	}
	return split{size: s.Size, part: s.Part, open: func(ctx context.Context) (*stream, error) {
		typed, err := s.Open(ctx)
		if err != nil {
			return nil, err
		}
		return &stream{close: typed.Close, next: func() (reader, int64, error) {
			piece, size, err := typed.Next()
			return readerOf(piece), size, err
		}}, nil
	}}
}

func (n *node) becomeSource(list func() ([]split, error)) {
	var splits []split
	n.role = sourceRole
	n.prepare = func() (err error) {
		splits, err = list()
		n.extents = make([]extent, len(splits))
		for i, split := range splits {
			n.extents[i] = extent{split.size, split.part}
		}
		return err
	}
	n.run = func() error {
		return runStage(n, func(sh share) ([]split, error) { return splits[sh.From:min(sh.To, len(splits))], nil })
	}
}

// Slice returns a deep copy of records as a flow.
func Slice[T any](j *Job, label Label, records []T) *Flow[T] {
	records = codec.Isolator[[]T]()(records)
	f := newFlow[T](j, label)
	f.becomeIndexed(len(records), func(emit emitter, i int) { emit.(func(T))(records[i]) })
	return (*Flow[T])(f)
}

// becomeIndexed makes n the source of what read emits for each index below count.
func (n *node) becomeIndexed(count int, read func(emit emitter, i int)) {
	j := n.job
	if j.Config.Sample > 0 {
		count = int(min(int64(count), j.Config.Sample))
	}
	n.becomeSource(func() (splits []split, _ error) {
		if j.Replays() {
			n.digest = digestOf(n, count, read)
		}
		size := cmp.Or(j.Tuning.SplitSize, int64(count/(32*cmp.Or(j.spread, j.Config.Threads))+1))
		j.cut(0, int64(count), int64(count), size, func(from, to int64, part int) {
			splits = append(splits, split{size: to - from, part: part, read: func(t *Task, emit emitter) error {
				for i := from; i < to; i++ {
					t.Record(i, "")
					read(emit, int(i))
				}
				return nil
			}})
		})
		return splits, nil
	})
}

// cut divides the span from start to end, of an input of total units, into spans
// of at most size. Parts take equal shares of the input, whatever the size.
func (j *Job) cut(start, end, total, size int64, add func(from, to int64, part int)) {
	perPart := j.perPart(total)
	for from := start; from < end; {
		part := from / perPart
		to := min(from+size, (part+1)*perPart, end)
		add(from-start, to-start, int(part))
		from = to
	}
}

func (j *Job) perPart(total int64) int64 {
	return max((total+int64(j.Config.Parts)-1)/int64(j.Config.Parts), 1)
}
