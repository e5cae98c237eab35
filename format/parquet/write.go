package parquet

import (
	"cmp"
	"fmt"
	"io"
	"reflect"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/parquet"
)

// A row group is held in memory until it is complete. Its size is fixed, so
// that the file does not depend on the budget, and has to suit the smallest.
const (
	groupBytes = 4 << 20
	groupRows  = 1 << 20
	batchRows  = 64
)

var codecs = map[string]compress.Codec{"gzip": &pq.Gzip, "zstd": &pq.Zstd, "snappy": &pq.Snappy, "lz4": &pq.Lz4Raw}

// Write writes the records to the folder at path. If the job compresses its
// output, it does so inside the files, with snappy, zstd, gzip or lz4.
func Write[T any](ds faro.Dataset[T], path string) {
	in, label := engine.Handle[T](ds).Flow(), engine.Here("parquet.Write")
	format, err := newFormat[T](in.Job())
	if !in.Job().Refuse(label, err) {
		engine.Write(in, label, path, format)
	}
}

func newFormat[T any](j *engine.Job) (format engine.Format[T], _ error) {
	// The library's own defaults are newer than some readers.
	options := []pq.WriterOption{
		pq.DataPageVersion(1),
		pq.DefaultEncodingFor(pq.ByteArray, &pq.RLEDictionary),
		pq.DictionaryMaxBytes(256 << 10),
		pq.MaxRowsPerRowGroup(groupRows),
	}
	if j.Codec != nil {
		codec, ok := codecs[j.Codec.Name]
		if !ok {
			return format, fmt.Errorf("%s is not among Parquet's codecs: compress with snappy, zstd, gzip or lz4", j.Codec.Name)
		}
		options = append(options, pq.Compression(codec))
	}
	_, err := fieldsOf[T]()
	if err = cmp.Or(err, parquet.Guard(func() error { return pq.NewGenericWriter[T](io.Discard, options...).Close() })); err != nil {
		return format, err
	}
	format, err = engine.RecordFormat(".parquet", func(w io.Writer) (engine.RecordWriter[T], error) {
		return &writer[T]{file: pq.NewGenericWriter[T](w, options...)}, nil
	})
	if pack, check := format.Append, timeCheck(reflect.StructField{Type: reflect.TypeFor[T]()}); check != nil {
		format.Append = func(dst []byte, v T) ([]byte, error) {
			if err := check(reflect.ValueOf(&v).Elem()); err != nil {
				return nil, err
			}
			return pack(dst, v)
		}
	}
	return format, err
}

type writer[T any] struct {
	file    *pq.GenericWriter[T]
	batch   []T
	flushed int64 // the file's size after its last row group
}

func (w *writer[T]) Write(v T) error {
	if w.batch = append(w.batch, v); len(w.batch) < batchRows {
		return nil
	}
	if err := w.writeBatch(); err != nil || w.file.Size()-w.flushed < groupBytes {
		return err
	}
	err := w.file.Flush()
	w.flushed = w.file.Size()
	return err
}

func (w *writer[T]) writeBatch() error {
	_, err := w.file.Write(w.batch)
	w.batch = w.batch[:0]
	return err
}

func (w *writer[T]) Close() error { return cmp.Or(w.writeBatch(), w.file.Close()) }
