// Package csv reads and writes CSV and TSV files as structs.
//
// Each exported field is a column, named by the field or by its tag:
//
//	type Sale struct {
//		Region   string
//		Amount   float64   `csv:"net amount"`
//		Discount *float64  // nil where the cell is empty
//		Day      time.Time `csv:",optional"` // zero if the cell is empty or the column missing
//		Note     string    `csv:"-"`
//	}
//
// A field may be a string, bool, number or [time.Time], a type that implements
// [encoding.TextUnmarshaler] and [encoding.TextMarshaler], or a pointer to one
// of these. Any other struct gives its own fields as columns.
package csv

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/input"
)

// Read returns the rows of the files that paths name, which may be compressed.
//
// The header is the first row that names every column of T, whatever the letter
// case and spacing. It also shows whether cells are separated by commas,
// semicolons, tabs or bars. Other columns, titles above the header and empty
// rows are passed over. A row that does not fit T is a bad record.
func Read[T any](job *faro.Job, paths []string, opts ...Option) faro.Dataset[T] {
	j, label := engine.JobOf(job.Context()), engine.Here("csv.Read")
	r, err := newReader[T](j, opts)
	j.Refuse(label, err)
	return faro.Dataset[T](engine.Files(j, label, paths, r.fileReader()).Handle())
}

// Write writes the records to the folder at path, as files that each start with a header.
//
// Text that a spreadsheet would run as a formula gets an apostrophe in front,
// which [Read] removes again; see [Verbatim].
func Write[T any](ds faro.Dataset[T], path string, opts ...Option) {
	in, label := engine.Handle[T](ds).Flow(), engine.Here("csv.Write")
	format, err := newFormat[T](in.Job(), opts)
	if !in.Job().Refuse(label, err) {
		engine.Write(in, label, path, format)
	}
}

func newFormat[T any](j *engine.Job, opts []Option) (format engine.Format[T], _ error) {
	o, optionErr := collect(opts)
	fields, err := fieldsOf[T]()
	if err = cmp.Or(optionErr, err); err != nil {
		return format, err
	}
	if o.encoding != "" {
		return format, fmt.Errorf("csv.Encoding(%q) is for reading; text is written as it is", o.encoding)
	}
	o.separator = cmp.Or(o.separator, ',')
	first, err := newEncoder[T](fields, o)
	if err != nil {
		return format, err
	}
	encoders := sync.Pool{New: func() any {
		e, _ := newEncoder[T](fields, o) // like first
		return e
	}}
	format.Append = func(dst []byte, v T) ([]byte, error) {
		e := encoders.Get().(*encoder[T])
		defer encoders.Put(e)
		return e.appendRow(dst, v)
	}

	suffix := ".csv"
	if o.separator == '\t' {
		suffix = ".tsv"
	}
	format.FileFormat = j.Compressed(suffix)
	if open, header := format.Open, first.appendHeader(nil); !o.noHeader {
		format.Open = func(w io.Writer) (io.WriteCloser, error) {
			file, err := open(w)
			if err == nil {
				_, err = file.Write(header)
			}
			return file, err
		}
	}
	return format, nil
}

// An Option changes how files are read or written.
type Option func(*options)

type options struct {
	separator          byte
	decimal, encoding  string
	skipLines          int
	noHeader, verbatim bool
}

// Separator sets the byte between cells. Without it, Write uses a comma.
func Separator(b byte) Option { return func(o *options) { o.separator = b } }

// DecimalMark says whether numbers have a decimal "." or ","; the other may
// group thousands. Without it, Read refuses a number such as 1,234 that could
// be meant either way.
func DecimalMark(mark string) Option { return func(o *options) { o.decimal = mark } }

// Encoding names the encoding of the files to read, as [faro.Encoding] does.
func Encoding(name string) Option { return func(o *options) { o.encoding = name } }

// SkipLines makes Read pass over the first n lines of each file, whatever they hold.
func SkipLines(n int) Option { return func(o *options) { o.skipLines = n } }

// NoHeader is for files without a header, whose columns are the fields in order.
// Read then expects commas, or tabs if a file's name has .tsv in it.
func NoHeader() Option { return func(o *options) { o.noHeader = true } }

// Verbatim turns off the apostrophe before formulas, in both directions. Use
// it for files that programs will read and no spreadsheet will open.
func Verbatim() Option { return func(o *options) { o.verbatim = true } }

func collect(opts []Option) (o options, _ error) {
	for _, set := range opts {
		set(&o)
	}
	c := rune(o.separator)
	switch {
	case c >= 0x80 || strings.ContainsRune("\"\r\n+-.", c) || unicode.IsLetter(c) || unicode.IsDigit(c):
		return o, fmt.Errorf("%q cannot be the separator", o.separator)
	case o.decimal != "" && o.decimal != "." && o.decimal != ",":
		return o, fmt.Errorf(`the decimal mark must be "." or ",", not %q`, o.decimal)
	}
	return o, input.Options{Encoding: o.encoding}.Check()
}
