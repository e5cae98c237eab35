package csv

import (
	"bytes"
	"encoding"
	"fmt"
	"math"
	"reflect"
	"strconv"

	"github.com/faro-mapreduce/faro/internal/column"
	"github.com/faro-mapreduce/faro/internal/raw"
)

// A printer appends the field that it was made for as a cell.
type printer func(dst []byte) ([]byte, error)

// An encoder turns records into rows, on one goroutine.
type encoder[T any] struct {
	options
	record   T
	fields   []column.Field
	printers []printer
}

func newEncoder[T any](fields []column.Field, o options) (*encoder[T], error) {
	e := &encoder[T]{options: o, fields: fields}
	record := reflect.ValueOf(&e.record).Elem()
	for _, f := range fields {
		p := o.printer(record.FieldByIndex(f.Index))
		if p == nil {
			return nil, unsupported(f)
		}
		e.printers = append(e.printers, p)
	}
	return e, nil
}

func (e *encoder[T]) appendHeader(dst []byte) []byte {
	for _, f := range e.fields {
		dst = append(e.appendText(dst, f.Column), e.separator)
	}
	return append(dst[:len(dst)-1], '\n')
}

func (e *encoder[T]) appendRow(dst []byte, record T) (_ []byte, err error) {
	e.record = record
	start := len(dst)
	for i, p := range e.printers {
		if dst, err = p(dst); err != nil {
			return nil, fmt.Errorf("column %s: %w", e.fields[i].Column, err)
		}
		dst = append(dst, e.separator)
	}
	row := dst[start : len(dst)-1]
	if len(row) < len(e.printers) { // only separators, which would be read as no row at all
		return append(append(dst[:start], `""`+string(row)...), '\n'), nil
	}
	return append(dst[:len(dst)-1], '\n'), nil
}

// printer returns the printer for v, or nil if its type has no form as a cell.
func (o options) printer(v reflect.Value) printer {
	if v.Kind() == reflect.Pointer {
		scratch := reflect.New(v.Type().Elem()).Elem()
		p := o.valuePrinter(scratch)
		if p == nil {
			return nil
		}
		return func(dst []byte) ([]byte, error) {
			if v.IsNil() {
				return dst, nil
			}
			scratch.Set(v.Elem())
			return p(dst)
		}
	}
	return o.valuePrinter(v)
}

func (o options) valuePrinter(v reflect.Value) printer {
	if m, ok := v.Addr().Interface().(encoding.TextMarshaler); ok {
		return func(dst []byte) ([]byte, error) {
			text, err := m.MarshalText()
			return o.appendText(dst, raw.String(text)), err
		}
	}
	switch {
	case v.Kind() == reflect.String:
		return func(dst []byte) ([]byte, error) { return o.appendText(dst, v.String()), nil }
	case v.Kind() == reflect.Bool:
		return func(dst []byte) ([]byte, error) { return strconv.AppendBool(dst, v.Bool()), nil }
	case v.CanInt():
		return func(dst []byte) ([]byte, error) { return strconv.AppendInt(dst, v.Int(), 10), nil }
	case v.CanUint():
		return func(dst []byte) ([]byte, error) { return strconv.AppendUint(dst, v.Uint(), 10), nil }
	case v.CanFloat():
		bits := v.Type().Bits()
		return func(dst []byte) ([]byte, error) { return o.appendFloat(dst, v.Float(), bits), nil }
	}
	return nil
}

func (o options) appendFloat(dst []byte, f float64, bits int) []byte {
	format := byte('f')
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e21) {
		format = 'e'
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, format, -1, bits)
	point := bytes.IndexByte(dst[start:], '.')
	switch {
	case point < 0:
	case o.decimal == ",":
		dst[start+point] = ','
		if o.separator == ',' {
			return fmt.Appendf(dst[:start], "%q", string(dst[start:]))
		}
	case o.separator == ';' && len(dst)-(start+point) == len(".234"):
		return append(dst, '0') // between semicolons, 1.234 could be a thousand
	}
	return dst
}

func (o options) appendText(dst []byte, text string) []byte {
	if !o.verbatim && needsApostrophe(text) {
		text = "'" + text
	}
	if !o.needsQuotes(text) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range []byte(text) {
		if c == '"' {
			dst = append(dst, c)
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

func (o options) needsQuotes(text string) bool {
	for _, c := range []byte(text) {
		if c == o.separator || c <= '"' && (c == '"' || c == '\n' || c == '\r' || c == '\t') {
			return true
		}
	}
	return text != "" && (text[0] == ' ' || text[len(text)-1] == ' ')
}
