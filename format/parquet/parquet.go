// Package parquet reads and writes Parquet files as structs, through
// github.com/parquet-go/parquet-go, whose struct tags apply:
//
//	type Sale struct {
//		Region   string    `parquet:"region"`
//		Amount   float64   `parquet:"amount"`
//		Discount *float64  `parquet:"discount"` // nil for null
//		Time     time.Time `parquet:"time,timestamp(microsecond)"`
//		Tags     []string  `parquet:"tags,list"`
//	}
package parquet

import (
	"cmp"
	"fmt"
	"reflect"
	"sync"
	"time"

	pq "github.com/parquet-go/parquet-go"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/format/internal/hidden"
	"github.com/faro-mapreduce/faro/internal/column"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/parquet"
	"github.com/faro-mapreduce/faro/internal/store"
)

// Read returns the rows of the files that paths name. Row groups are read in
// parallel, and only the columns that T has a field for.
//
// Fields find their columns whatever the letter case and spacing. A missing
// column, or one whose type does not go with its field, is an error. A row is
// a bad record if a number does not fit its field, or if it has a null for a
// number, bool or time that is not a pointer. The tag option "optional" allows
// both a missing column and a null, and gives zero for them.
func Read[T any](job *faro.Job, paths []string) faro.Dataset[T] {
	j, label := engine.JobOf(job.Context()), engine.Here("parquet.Read")
	fields, err := fieldsOf[T]()
	j.Refuse(label, err)
	r := &reader[T]{fields: fields}
	return faro.Dataset[T](engine.Files(j, label, paths, engine.FileReader[T]{
		Splittable: func(f store.File) bool { return f.Size >= 0 },
		Range: func(t *engine.Task, f store.File, from, to int64, emit func(T)) error {
			if err := r.readRange(t, f, from, to, emit); err != nil {
				return fmt.Errorf("%s: %w", f.Path, err)
			}
			return nil
		},
	}).Handle())
}

func fieldsOf[T any]() ([]column.Field, error) {
	fields, err := parquet.Fields[T]()
	isTime := func(t reflect.Type) bool { return t == reflect.TypeFor[time.Time]() }
	return fields, cmp.Or(hidden.Refuse(reflect.TypeFor[T](), "parquet", isTime), err)
}

type reader[T any] struct {
	fields []column.Field
	last   sync.Map // of *engine.Task to the *parquet.File that it has open
}

// readRange reads the row groups that belong to a range of the file's bytes.
// Each counts as being as far into the file as its first row is into the rows.
func (r *reader[T]) readRange(t *engine.Task, f store.File, from, to int64, emit func(T)) error {
	file, err := r.open(t, f)
	if err != nil {
		return err
	}
	var before int64
	for _, group := range file.RowGroups() {
		at := min(int64(float64(before)/float64(file.NumRows()+1)*float64(f.Size)), f.Size-1)
		if from <= at && at < to {
			t.SetLine(before + 1)
			if err := readGroup(t, r.fields, group, at, emit); err != nil {
				return err
			}
		}
		before += group.NumRows()
	}
	return nil
}

// open keeps a file open until its task needs another. The next range is usually
// of the same one, and a footer can take longer to parse than a row group.
func (r *reader[T]) open(t *engine.Task, f store.File) (*parquet.File, error) {
	entry, known := r.last.LoadOrStore(t, new(parquet.File))
	file := entry.(*parquet.File)
	if !known {
		t.Cleanup(func() error {
			r.last.Delete(t)
			return file.Close()
		})
	}
	if file.Listed == f {
		return file, nil
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	return file, file.Open(t.Context(), f)
}

func readGroup[T any](t *engine.Task, fields []column.Field, group pq.RowGroup, offset int64, emit func(T)) (err error) {
	var r parquet.GroupReader[T]
	defer func() { err = cmp.Or(err, r.Close()) }()
	if err := parquet.Guard(func() error { return r.Open(fields, group) }); err != nil {
		return err
	}
	for {
		records, bad, err := r.Next()
		if len(records) == 0 {
			return err
		}
		for i := range records {
			if t.Record(offset, ""); bad[i] != nil {
				t.Reject(bad[i])
			} else {
				emit(records[i])
			}
		}
	}
}
