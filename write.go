package faro

import (
	"context"
	"fmt"
	"iter"
	"reflect"

	"github.com/faro-mapreduce/faro/internal/codec"
	"github.com/faro-mapreduce/faro/internal/engine"
)

// WriteText writes d to a new folder of part files, a line for each record. A
// job's outputs are published when it succeeds, [Job.Output] last. The folder may be a store's
// URL, a folder inside the job's output, or "-" for standard output.
//
// A pair or other struct is written as its fields, with tabs between them. So a
// tab or line end inside a field is an error, unless the field is [Raw]. A record
// that is one string may hold tabs.
func WriteText[T any](d Dataset[T], folder string) {
	flow, label := d.flow(), engine.Here("WriteText")
	appendText, err := codec.TextOf[T](reflect.TypeFor[Raw]())
	if flow.Job().Refuse(label, err) {
		return
	}
	engine.Write(flow, label, folder, engine.Format[T]{
		FileFormat: flow.Job().Compressed(""),
		Append: func(dst []byte, record T) ([]byte, error) {
			dst, err := appendText(dst, record)
			return append(dst, '\n'), err
		},
	})
}

// Raw is text that [WriteText] writes as it is, even if it holds tabs or line ends.
type Raw string

// A Sink is an output of your own, such as a database table. It is the place for
// a job's effects on the outside world.
type Sink[T any] interface {
	// WritePart stages the records of one part, which come in order. It is not
	// called for an empty part. Calls for different parts run at once. On a cluster
	// they run in other processes, and one may be killed, or repeated while it still
	// runs, so stage each part atomically.
	//
	// Any goroutine may read records, until WritePart returns. They may end early
	// if the job fails, and ctx is then done.
	WritePart(ctx context.Context, part int, records iter.Seq[T]) error
	// Commit makes the staged parts visible. It runs when all work has succeeded,
	// just before the job's files are published.
	Commit(ctx context.Context) error
	// Abort discards the staged parts, if the job or Commit fails.
	Abort() error
}

// WriteTo writes d to sink.
func WriteTo[T any](d Dataset[T], sink Sink[T]) {
	engine.WriteTo(d.flow(), engine.Here("WriteTo"), sink)
}

// Partition chooses each record's part in the outputs that d is written to. part
// returns a number from 0 to parts-1, and must only read the key.
//
// Without it, a reduced key goes where Hadoop's HashPartitioner puts it.
func Partition[K, V any](d Dataset[Pair[K, V]], part func(key K, parts int) int) Dataset[Pair[K, V]] {
	return dataset(engine.Partition(d.flow(), engine.Here("Partition"), func(p Pair[K, V], parts int) (int, error) {
		i := part(p.Key, parts)
		if i < 0 || i >= parts {
			return 0, fmt.Errorf("key %s was given part %d, but the parts go from 0 to %d", engine.Quote(p.Key), i, parts-1)
		}
		return i, nil
	}))
}

// InFolders puts each record in a subfolder of the outputs that d is written to,
// named as Hive and Spark do it: column=value, such as year=1950. Characters that
// mean something in a path are escaped. Use it again to nest folders.
func InFolders[T any](d Dataset[T], column string, value func(record T) string) Dataset[T] {
	return dataset(engine.InFolders(d.flow(), engine.Here("InFolders"), column, value))
}
