package seqfile

import (
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"
)

// A VLong is Hadoop's variable-length integer. From -112 to 127 it is one byte.
// Otherwise a lead byte gives the sign and the number of big-endian bytes that
// follow, which hold the complement of a negative number.
const (
	leadPositive = -112
	leadNegative = -120
	maxVLong     = 9
)

// AppendVLong appends v as a VIntWritable or VLongWritable.
func AppendVLong(b []byte, v int64) []byte {
	if leadPositive <= v && v <= 127 {
		return append(b, byte(v))
	}
	lead := leadPositive
	if v < 0 {
		lead, v = leadNegative, ^v
	}
	n := (bits.Len64(uint64(v)) + 7) / 8
	b = append(b, byte(lead-n))
	for n--; n >= 0; n-- {
		b = append(b, byte(v>>(8*n)))
	}
	return b
}

// AppendText appends s as a Text.
func AppendText[S string | []byte](b []byte, s S) []byte {
	return append(AppendVLong(b, int64(len(s))), s...)
}

// AppendBytes appends s as a BytesWritable.
func AppendBytes(b, s []byte) []byte {
	return append(binary.BigEndian.AppendUint32(b, uint32(len(s))), s...)
}

// A Decoder takes fields off the front of Rest. After the first error, which it
// keeps in Err, every field is zero. The slices that it returns are part of Rest.
type Decoder struct {
	Rest []byte
	Err  error
}

// Take returns the next n bytes.
func (d *Decoder) Take(n int64) []byte {
	if uint64(n) > uint64(len(d.Rest)) {
		d.fail(n)
		return nil
	}
	b := d.Rest[:n:n]
	d.Rest = d.Rest[n:]
	return b
}

func (d *Decoder) fail(n int64) {
	d.Rest = nil
	switch {
	case d.Err != nil:
	case n < 0:
		d.Err = fmt.Errorf("a length of %d", n)
	default:
		d.Err = io.ErrUnexpectedEOF
	}
}

// Uint returns a big-endian number of n bytes.
func (d *Decoder) Uint(n int64) (v uint64) {
	for _, b := range d.Take(n) {
		v = v<<8 | uint64(b)
	}
	return v
}

// Uint32 returns a big-endian number of four bytes.
func (d *Decoder) Uint32() uint32 { return uint32(d.Uint(4)) }

// Bool returns a BooleanWritable.
func (d *Decoder) Bool() bool { return d.Uint(1) != 0 }

// VLong returns a VIntWritable or VLongWritable.
func (d *Decoder) VLong() int64 {
	switch lead := int64(int8(d.Uint(1))); {
	case lead >= leadPositive:
		return lead
	case lead >= leadNegative:
		return int64(d.Uint(leadPositive - lead))
	default:
		return int64(^d.Uint(leadNegative - lead))
	}
}

// Text returns the content of a Text.
func (d *Decoder) Text() []byte { return d.Take(d.VLong()) }

// Bytes returns the content of a BytesWritable.
func (d *Decoder) Bytes() []byte { return d.Take(int64(int32(d.Uint32()))) }

// Finish returns an error unless the fields read were all of an object of the
// given class.
func (d *Decoder) Finish(class string) error {
	if d.Err != nil {
		return fmt.Errorf("malformed %s: %w", class, d.Err)
	}
	if len(d.Rest) > 0 {
		return fmt.Errorf("malformed %s: %d bytes are left over", class, len(d.Rest))
	}
	return nil
}
