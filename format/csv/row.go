package csv

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/faro-mapreduce/faro/format/internal/hidden"
	"github.com/faro-mapreduce/faro/internal/column"
	"github.com/faro-mapreduce/faro/internal/csvscan"
)

// fieldsOf lists the columns of T. A struct inside it gives its own fields,
// unless it has a form as text.
func fieldsOf[T any]() ([]column.Field, error) {
	t := reflect.TypeFor[T]()
	if err := hidden.Refuse(t, "csv", isText); err != nil {
		return nil, err
	}
	return column.Fields(t, "csv", func(f reflect.StructField) bool { return !isText(f.Type) })
}

// isText reports whether t has a text form of its own, and so makes one cell.
func isText(t reflect.Type) bool {
	switch reflect.New(t).Interface().(type) {
	case encoding.TextMarshaler, encoding.TextUnmarshaler:
		return true
	}
	return false
}

func unsupported(f column.Field) error {
	return fmt.Errorf("field %s is a %v, which has no form as a CSV cell: give it MarshalText and UnmarshalText, or tag it `csv:\"-\"`", f.Name, f.Type)
}

var errNotUTF8 = errors.New(`not UTF-8: name the file's encoding, as in csv.Encoding("windows-1252")`)

// A decoder turns rows into records, on one goroutine.
type decoder[T any] struct {
	*layout
	record    T
	bound     []boundCell
	checkText bool // the rows hold bytes that are not UTF-8
}

type boundCell struct {
	place int
	name  string
	parse parser
}

func newDecoder[T any](l *layout) *decoder[T] {
	d := &decoder[T]{layout: l}
	record := reflect.ValueOf(&d.record).Elem()
	for i, f := range l.fields {
		if place := l.places[i]; place >= 0 {
			d.bound = append(d.bound, boundCell{place, f.Column, newParser(record.FieldByIndex(f.Index), f.Optional, l.notation)})
		}
	}
	return d
}

// decode sets d.record to the scanner's current row.
func (d *decoder[T]) decode(row *csvscan.Scanner) error {
	if row.Err() != nil || row.Len() != d.cells {
		if err := d.checkShape(row); err != nil {
			return err
		}
	}
	for i := range d.bound {
		b := &d.bound[i]
		cell := row.Cell(b.place)
		err := b.parse(cell)
		if d.checkText && !utf8.ValidString(cell) {
			err = errNotUTF8
		}
		if err != nil {
			return fmt.Errorf("column %s: %.60q: %w", b.name, cell, err)
		}
	}
	return nil
}

func (l *layout) checkShape(row *csvscan.Scanner) error {
	if err := row.Err(); err != nil {
		return err
	}
	if row.Len() < l.width {
		return fmt.Errorf("the row has only %d of %d cells", row.Len(), l.width)
	}
	for i := l.cells; i < row.Len(); i++ {
		if strings.TrimSpace(row.Cell(i)) != "" {
			return fmt.Errorf("the row has %d cells instead of %d; a cell that holds %q needs quotes", row.Len(), l.cells, l.Separator)
		}
	}
	return nil
}

// looksLikeData reports whether a row fills every field, as no title does.
func (d *decoder[T]) looksLikeData(row *csvscan.Scanner) bool {
	if d.decode(row) != nil {
		return false
	}
	for _, b := range d.bound {
		if row.Cell(b.place) == "" {
			return false
		}
	}
	return true
}
