package parquet

import (
	"errors"
	"fmt"
	"reflect"

	pq "github.com/parquet-go/parquet-go"

	"github.com/faro-mapreduce/faro/internal/column"
)

// Fields lists the columns of T.
func Fields[T any]() ([]column.Field, error) {
	return column.Fields(reflect.TypeFor[T](), "parquet", func(f reflect.StructField) bool { return f.Anonymous })
}

// batchRows spreads the cost of turning to a column, and keeps a batch in the cache.
const batchRows = 128

// A GroupReader reads the rows of one row group. It touches only the columns
// that have a field.
type GroupReader[T any] struct {
	records []T
	bad     []error
	left    int64
	fillers []filler
	names   []string
}

// Open prepares the reading. Close must follow, also after an error.
func (r *GroupReader[T]) Open(fields []column.Field, group pq.RowGroup) error {
	schema := group.Schema()
	places, err := column.Match(fields, names(schema))
	if err != nil {
		return err
	}
	r.left = group.NumRows()
	r.records = make([]T, max(min(r.left, batchRows), 1))
	r.bad = make([]error, len(r.records))
	for i, f := range fields {
		if places[i] < 0 {
			continue
		}
		targets := make([]reflect.Value, len(r.records))
		for row := range targets {
			targets[row] = reflect.ValueOf(&r.records[row]).Elem().FieldByIndex(f.Index)
		}
		from := schema.Fields()[places[i]]
		var fill filler
		if leaf, ok := schema.Lookup(from.Name()); ok && from.Leaf() && !from.Repeated() {
			fill = scalar{group.ColumnChunks()[leaf.ColumnIndex], targets, f.Optional}.filler()
		}
		if fill == nil {
			if fill, err = nestedFiller(targets, f, from, group); err != nil {
				return fmt.Errorf("column %s: %w", from.Name(), err)
			}
		}
		r.fillers, r.names = append(r.fillers, fill), append(r.names, from.Name())
	}
	return nil
}

// Next returns the next few rows, or none at the end, and for each the reason
// why it does not fit T, if any. Both slices are valid until the next call.
func (r *GroupReader[T]) Next() (records []T, bad []error, _ error) {
	n := int(min(max(r.left, 0), batchRows))
	r.left -= int64(n)
	clear(r.bad)
	for i, f := range r.fillers {
		named := func(err error) error { return fmt.Errorf("column %s: %w", r.names[i], err) }
		spoil := func(row int, err error) { r.bad[row] = named(err) }
		if err := Guard(func() error { return f.fill(n, spoil) }); err != nil {
			return nil, nil, named(err)
		}
	}
	return r.records[:n], r.bad[:n], nil
}

// Close releases the pages.
func (r *GroupReader[T]) Close() (err error) {
	for _, f := range r.fillers {
		err = errors.Join(err, f.Close())
	}
	return err
}
