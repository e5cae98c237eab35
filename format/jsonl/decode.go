package jsonl

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	json "github.com/goccy/go-json"

	"github.com/faro-mapreduce/faro/internal/column"
	"github.com/faro-mapreduce/faro/internal/jsonscan"
	"github.com/faro-mapreduce/faro/internal/raw"
)

// A decoder turns lines into values, on one goroutine.
//
// JSON libraries pass over a null or missing number in silence. To notice, the
// decoder starts each line with an unlikely value in those fields.
type decoder[T any] struct {
	value    T
	unlikely T
	numbers  []number
	flat     *jsonscan.Decoder // nil if T is not
	hasAny   bool
}

// A number is a field that every line must set.
type number struct {
	name     string
	unlikely func() bool
}

func newDecoder[T any]() *decoder[T] {
	d := &decoder[T]{hasAny: holdsInterface(reflect.TypeFor[T](), map[reflect.Type]bool{})}
	v := reflect.ValueOf(&d.value).Elem()
	d.flat = jsonscan.New(v)
	if !jsonscan.DecodesItself(v.Type()) {
		// There are none unless T is a struct whose fields have different names.
		fields, _ := column.Fields(v.Type(), "json", func(f reflect.StructField) bool { return f.Anonymous && f.Tag.Get("json") == "" })
		for _, f := range fields {
			if !strings.Contains(f.Tag.Get("json"), ",omit") && !jsonscan.DecodesItself(f.Type) {
				d.require(f.Column, v.FieldByIndex(f.Index))
			}
		}
	}
	d.unlikely = d.value
	return d
}

func (d *decoder[T]) require(name string, v reflect.Value) {
	const unlikely = 0x7b5a_3c96_e1d2_87a5 // a smaller type keeps a part of it
	switch {
	case v.CanInt():
		v.SetInt(unlikely)
		mark := v.Int()
		d.numbers = append(d.numbers, number{name, func() bool { return v.Int() == mark }})
	case v.CanUint():
		v.SetUint(unlikely)
		mark := v.Uint()
		d.numbers = append(d.numbers, number{name, func() bool { return v.Uint() == mark }})
	case v.CanFloat():
		v.SetFloat(unlikely)
		mark := v.Float()
		d.numbers = append(d.numbers, number{name, func() bool { return v.Float() == mark }})
	}
}

// decode sets d.value.
func (d *decoder[T]) decode(line string) error {
	if err := d.decodeOver(&d.unlikely, line); err != nil {
		return err
	}
	for _, n := range d.numbers {
		if !n.unlikely() {
			continue
		}
		first := d.value
		if err := d.decodeOver(new(T), line); err != nil {
			return err
		}
		if !n.unlikely() { // so the line did not say that
			return fmt.Errorf(`%s is null or missing; to allow that, make the field a pointer or tag it ",omitempty"`, n.name)
		}
		d.value = first
	}
	return nil
}

func (d *decoder[T]) decodeOver(start *T, line string) error {
	if d.value = *start; d.flat != nil && d.flat.Decode(line) {
		return nil
	}
	if !utf8.ValidString(line) {
		return errReadUTF8
	}
	if d.value = *start; d.hasAny {
		return unmarshalKeepingNumbers(line, &d.value)
	}
	return json.UnmarshalWithOption(raw.Bytes(line), &d.value, noCopy...)
}

var noCopy = []json.DecodeOptionFunc{json.DecodeNoCopyString()}

// unmarshalKeepingNumbers is slower than Unmarshal, which would round them to float64.
func unmarshalKeepingNumbers(line string, v any) error {
	d := json.NewDecoder(strings.NewReader(line))
	d.UseNumber()
	if err := d.Decode(v); err != nil {
		return err
	}
	if _, err := d.Token(); !errors.Is(err, io.EOF) {
		return errors.New("text follows the line's JSON value")
	}
	return nil
}

func holdsInterface(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return holdsInterface(t.Elem(), seen)
	case reflect.Struct:
		for f := range t.Fields() {
			if holdsInterface(f.Type, seen) {
				return true
			}
		}
	}
	return t.Kind() == reflect.Interface
}
