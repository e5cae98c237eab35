package csv

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/faro-mapreduce/faro/internal/column"
	"github.com/faro-mapreduce/faro/internal/csvscan"
)

// The header has to be among the first rows, and to end in the first bytes.
const (
	headRows  = 100
	headBytes = 1 << 20
)

// A layout is how the rows of one file map to a struct.
type layout struct {
	csvscan.Dialect
	notation
	fields []column.Field
	places []int // the cell of each field, or -1
	width  int   // up to the last named column
	cells  int   // in the header; later ones have to be empty
	utf8   bool  // no encoding was named, so text has to be UTF-8
	index  *csvscan.Index

	start, end int // of the header, in the text that it was found in
}

func (o options) layout(fields []column.Field, d csvscan.Dialect, names []string) (*layout, error) {
	places, err := column.Match(fields, names)
	if err != nil {
		return nil, err
	}
	if slices.Max(places) < 0 { // all are optional, but this may be a title
		return nil, &column.MissingError{Missing: columnNames(fields), Have: names}
	}
	l := &layout{Dialect: d, fields: fields, places: places, width: len(names), cells: len(names), utf8: o.encoding == ""}
	l.notation = notation{semicolons: d.Separator == ';', verbatim: o.verbatim}
	if o.decimal != "" {
		l.decimal = o.decimal[0]
	}
	for names[l.width-1] == "" {
		l.width--
	}
	return l, nil
}

// findHeader finds the first row of head that names every field, trying each
// of the separators. Since it knows the names, it has nothing to guess. It
// returns nil if head has no row at all; an error comes with the place of the
// row that it is about.
func (o options) findHeader(fields []column.Field, head string, separators []byte) (_ *layout, at int, _ error) {
	var (
		best    *layout
		closest *column.MissingError
		blank   bool
	)
	for _, separator := range separators {
		d := csvscan.Dialect{Separator: separator, Padded: separator != ' '}
		rows := csvscan.NewScanner(head, d)
		n := 0
		for ; n < headRows && rows.Next(); n++ {
			start, end := rows.Span()
			if best != nil && start >= best.start {
				n++
				break
			}
			d.Padded = separator != ' ' && padded(head[start:end], separator)
			l, err := o.layout(fields, d, cellsOf(rows))
			missing, ok := errors.AsType[*column.MissingError](err)
			switch {
			case err == nil && rows.Err() == nil:
				best, l.start, l.end = l, start, end
			case err != nil && !ok:
				return nil, start, err
			case ok && (closest == nil || likelier(missing, closest)):
				closest, at = missing, start
			}
		}
		blank = blank || n == 0
	}
	switch {
	case best != nil || blank:
		return best, 0, nil
	case closest == nil:
		return nil, 0, errors.New("the header's quotes are malformed")
	}
	return nil, at, fmt.Errorf("no header names all the columns; this row comes closest, but has %w (see csv.Separator and csv.NoHeader)", closest)
}

// likelier reports whether a is more likely than b to be about the real header.
func likelier(a, b *column.MissingError) bool {
	if len(a.Missing) != len(b.Missing) {
		return len(a.Missing) < len(b.Missing)
	}
	return len(a.Have) > len(b.Have)
}

// padded reports whether a header was typed with spaces around its separators,
// in which case the rows below it were too.
func padded(header string, separator byte) bool {
	cells := strings.Split(header, string(separator))
	if len(cells) < 2 {
		return false
	}
	after := !slices.ContainsFunc(cells[1:], func(c string) bool { return !strings.HasPrefix(c, " ") })
	before := !slices.ContainsFunc(cells[:len(cells)-1], func(c string) bool { return !strings.HasSuffix(c, " ") })
	return after || before
}

func cellsOf(row *csvscan.Scanner) []string {
	cells := make([]string, row.Len())
	for i := range cells {
		cells[i] = strings.Clone(row.Cell(i)) // names outlive the block
	}
	return cells
}

func columnNames(fields []column.Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Column
	}
	return names
}
