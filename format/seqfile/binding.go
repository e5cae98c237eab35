package seqfile

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/faro-mapreduce/faro/internal/column"
	"github.com/faro-mapreduce/faro/internal/seqfile"
)

// A binding ties one variable, the key or value of a reused record, to its Java class.
type binding struct {
	v     reflect.Value
	class string
	write func(*Output)
	read  func(*Input) error
}

var errRange = errors.New("the number does not fit the Go type")

// bind returns the binding of *p, or an error if Hadoop has no class for it.
func bind[T any](p *T) (binding, error) {
	b := binding{v: reflect.ValueOf(p).Elem()}
	switch p := any(p).(type) {
	case Writable:
		b.class, b.write = p.JavaClass(), p.WriteFields
		b.read = func(in *Input) error {
			b.v.SetZero() // or it might reuse memory that the last record still has
			return p.ReadFields(in)
		}
		return b, nil
	case *VInt:
		b.class, b.write = seqfile.VInt, func(out *Output) { out.VLong(int64(*p)) }
		return b, nil
	case *VLong:
		b.class, b.write = seqfile.VLong, func(out *Output) { out.VLong(int64(*p)) }
		return b, nil
	}
	switch t := b.v.Type(); {
	case t.Kind() == reflect.String:
		return as(b, seqfile.Text, (*Output).Text, (*Input).Text), nil
	case t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]():
		return as(b, seqfile.Bytes, (*Output).Bytes, (*Input).Bytes), nil
	case t.Kind() == reflect.Bool:
		return as(b, seqfile.Boolean, (*Output).Bool, (*Input).Bool), nil
	case t.Kind() == reflect.Int8:
		return as(b, seqfile.Byte, (*Output).Byte, (*Input).Byte), nil
	case t.Kind() == reflect.Int16:
		return as(b, seqfile.Short, (*Output).Short, (*Input).Short), nil
	case t.Kind() == reflect.Int32:
		return as(b, seqfile.Int, (*Output).Int, (*Input).Int), nil
	case t.Kind() == reflect.Int64:
		return as(b, seqfile.Long, (*Output).Long, (*Input).Long), nil
	case t.Kind() == reflect.Int:
		return as(b, seqfile.Long, func(out *Output, n int) { out.Long(int64(n)) }, nil), nil
	case t.Kind() == reflect.Float32:
		return as(b, seqfile.Float, (*Output).Float, (*Input).Float), nil
	case t.Kind() == reflect.Float64:
		return as(b, seqfile.Double, (*Output).Double, (*Input).Double), nil
	case t.Kind() == reflect.Struct && t.NumField() == 0:
		return as(b, seqfile.Null, func(*Output, Null) {}, func(*Input) Null { return Null{} }), nil
	default:
		return b, fmt.Errorf("no Writable stands for %v: use a string, []byte, bool, signed integer or float, or implement seqfile.Writable", t)
	}
}

func as[P any](b binding, class string, write func(*Output, P), read func(*Input) P) binding {
	p := column.Pointer[P](b.v)
	b.class = class
	b.write = func(out *Output) { write(out, *p) }
	b.read = func(in *Input) error { *p = read(in); return nil }
	return b
}

// decoder returns a function that sets the variable to an object of a file's
// class. Beside its own class, a number takes any of the same kind.
func (b binding) decoder(class string) (func(object []byte) error, error) {
	read := b.read
	switch integer := seqfile.IntegerReader(class); {
	case integer != nil && seqfile.IntegerReader(b.class) != nil && b.v.CanInt():
		set := column.IntSetter(b.v)
		read = func(in *Input) error {
			if !set(integer(&in.d)) {
				return errRange
			}
			return nil
		}
	case class == seqfile.Float && b.v.Kind() == reflect.Float64:
		read = as(b, class, nil, func(in *Input) float64 { return float64(in.Float()) }).read
	case class != b.class:
		return nil, fmt.Errorf("the file holds %s, but %v stands for %s", class, b.v.Type(), b.class)
	}
	var in Input
	return func(object []byte) error {
		in.d = seqfile.Decoder{Rest: object}
		if err := read(&in); err != nil && in.d.Err == nil {
			return err
		}
		return in.d.Finish(class)
	}, nil
}
