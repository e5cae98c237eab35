package seqfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
)

// The classes of Hadoop's common Writables.
const (
	Text    = "org.apache.hadoop.io.Text"
	Bytes   = "org.apache.hadoop.io.BytesWritable"
	Null    = "org.apache.hadoop.io.NullWritable"
	Boolean = "org.apache.hadoop.io.BooleanWritable"
	Byte    = "org.apache.hadoop.io.ByteWritable"
	Short   = "org.apache.hadoop.io.ShortWritable"
	Int     = "org.apache.hadoop.io.IntWritable"
	Long    = "org.apache.hadoop.io.LongWritable"
	VInt    = "org.apache.hadoop.io.VIntWritable"
	VLong   = "org.apache.hadoop.io.VLongWritable"
	Float   = "org.apache.hadoop.io.FloatWritable"
	Double  = "org.apache.hadoop.io.DoubleWritable"
)

// IntegerReader returns the function that decodes class, or nil if that is no
// integer class.
func IntegerReader(class string) func(*Decoder) int64 {
	switch class {
	case Byte:
		return func(d *Decoder) int64 { return int64(int8(d.Uint(1))) }
	case Short:
		return func(d *Decoder) int64 { return int64(int16(d.Uint(2))) }
	case Int:
		return func(d *Decoder) int64 { return int64(int32(d.Uint(4))) }
	case Long:
		return func(d *Decoder) int64 { return int64(d.Uint(8)) }
	case VInt, VLong:
		return (*Decoder).VLong
	}
	return nil
}

// Print writes the file that src holds as lines of key, tab and value.
func Print(w io.Writer, src io.Reader) error {
	r, err := NewReader(whole{src}, 0, -1, maxRecord)
	if err != nil {
		return err
	}
	printKey, printValue := Printer(r.KeyClass), Printer(r.ValueClass)
	var line []byte
	for {
		key, value, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			line, err = printKey(line[:0], key)
		}
		if err == nil {
			line, err = printValue(append(line, '\t'), value)
		}
		if err != nil {
			return fmt.Errorf("offset %d: %w", r.Offset(), err)
		}
		line = append(line, '\n')
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
}

// whole is a File for one reader of all of it.
type whole struct{ io.Reader }

func (w whole) Section(_, _ int64) io.ReadCloser { return io.NopCloser(w) }

// Printer returns a function that appends what Java's toString gives for a
// serialized object of class. A class that is not among the common ones is
// shown as its bytes in hex.
func Printer(class string) func(dst, object []byte) ([]byte, error) {
	integer := IntegerReader(class)
	return func(dst, object []byte) ([]byte, error) {
		d := Decoder{Rest: object}
		switch {
		case class == Text:
			dst = append(dst, d.Text()...)
		case integer != nil:
			dst = strconv.AppendInt(dst, integer(&d), 10)
		case class == Null:
			dst = append(dst, "(null)"...)
		case class == Boolean:
			dst = strconv.AppendBool(dst, d.Bool())
		case class == Float:
			dst = AppendJavaFloat(dst, float64(math.Float32frombits(d.Uint32())), 32)
		case class == Double:
			dst = AppendJavaFloat(dst, math.Float64frombits(d.Uint(8)), 64)
		case class == Bytes:
			dst = appendHex(dst, d.Bytes())
		default:
			return appendHex(dst, object), nil
		}
		return dst, d.Finish(class)
	}
}

func appendHex(dst, data []byte) []byte {
	const digits = "0123456789abcdef"
	for i, b := range data {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = append(dst, digits[b>>4], digits[b&15])
	}
	return dst
}

// AppendJavaFloat appends the shortest digits that identify f as a number of 32
// or 64 bits, laid out as Java does: 1.0, 1.0E7, 1.0E-4, Infinity.
func AppendJavaFloat(dst []byte, f float64, bitSize int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || 1e-3 <= size && size < 1e7:
		return appendWithPoint(dst, strconv.AppendFloat(nil, f, 'f', -1, bitSize))
	}
	digits, exponent, _ := bytes.Cut(strconv.AppendFloat(nil, f, 'e', -1, bitSize), []byte("e"))
	dst = append(appendWithPoint(dst, digits), 'E')
	if exponent[0] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimLeft(exponent, "+-0")...)
}

func appendWithPoint(dst, digits []byte) []byte {
	dst = append(dst, digits...)
	if bytes.IndexByte(digits, '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}
