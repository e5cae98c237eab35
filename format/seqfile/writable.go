package seqfile

import (
	"encoding/binary"
	"math"

	"github.com/faro-mapreduce/faro/internal/raw"
	"github.com/faro-mapreduce/faro/internal/seqfile"
)

// A Writable is the Go twin of a Java class that implements Hadoop's Writable.
// A pointer to the type has the methods; the type itself is what a dataset holds.
type Writable interface {
	// JavaClass returns the full name of the class. It is called on a zero value.
	JavaClass() string

	// WriteFields and ReadFields mirror the class's write and readFields.
	WriteFields(*Output)
	ReadFields(*Input) error
}

// VInt is an integer that is written as a VIntWritable.
type VInt int32

// VLong is an integer that is written as a VLongWritable.
type VLong int64

// Null stands for NullWritable.
type Null = struct{}

// An Output is what a Writable writes itself to, like Java's DataOutput.
type Output struct{ data []byte }

// Bool writes what writeBoolean does.
func (o *Output) Bool(v bool) {
	var b byte
	if v {
		b = 1
	}
	o.data = append(o.data, b)
}

// Byte writes what writeByte does.
func (o *Output) Byte(v int8) { o.data = append(o.data, byte(v)) }

// Short writes what writeShort does.
func (o *Output) Short(v int16) { o.data = binary.BigEndian.AppendUint16(o.data, uint16(v)) }

// Int writes what writeInt does.
func (o *Output) Int(v int32) { o.data = binary.BigEndian.AppendUint32(o.data, uint32(v)) }

// Long writes what writeLong does.
func (o *Output) Long(v int64) { o.data = binary.BigEndian.AppendUint64(o.data, uint64(v)) }

// Float writes what writeFloat does.
func (o *Output) Float(v float32) { o.Int(int32(math.Float32bits(v))) }

// Double writes what writeDouble does.
func (o *Output) Double(v float64) { o.Long(int64(math.Float64bits(v))) }

// VLong writes what WritableUtils.writeVLong and writeVInt do.
func (o *Output) VLong(v int64) { o.data = seqfile.AppendVLong(o.data, v) }

// Text writes a Text, as Text.writeString does.
func (o *Output) Text(v string) { o.data = seqfile.AppendText(o.data, v) }

// Bytes writes a BytesWritable.
func (o *Output) Bytes(v []byte) { o.data = seqfile.AppendBytes(o.data, v) }

// Raw writes bytes as they are.
func (o *Output) Raw(v []byte) { o.data = append(o.data, v...) }

// An Input is what a Writable reads itself from, like Java's DataInput. Each
// method reads what the Output method of the same name writes.
//
// Past the end of the data every method returns zero, and the record is
// refused, as it is if data is left over. So ReadFields need not check for either.
type Input struct{ d seqfile.Decoder }

// Bool reads what readBoolean does.
func (in *Input) Bool() bool { return in.d.Bool() }

// Byte reads what readByte does.
func (in *Input) Byte() int8 { return int8(in.d.Uint(1)) }

// Short reads what readShort does.
func (in *Input) Short() int16 { return int16(in.d.Uint(2)) }

// Int reads what readInt does.
func (in *Input) Int() int32 { return int32(in.d.Uint(4)) }

// Long reads what readLong does.
func (in *Input) Long() int64 { return int64(in.d.Uint(8)) }

// Float reads what readFloat does.
func (in *Input) Float() float32 { return math.Float32frombits(in.d.Uint32()) }

// Double reads what readDouble does.
func (in *Input) Double() float64 { return math.Float64frombits(in.d.Uint(8)) }

// VLong reads what WritableUtils.readVLong and readVInt do.
func (in *Input) VLong() int64 { return in.d.VLong() }

// Text reads a Text.
func (in *Input) Text() string { return raw.String(in.d.Text()) }

// Bytes reads a BytesWritable.
func (in *Input) Bytes() []byte { return in.d.Bytes() }

// Raw reads n bytes.
func (in *Input) Raw(n int) []byte { return in.d.Take(int64(n)) }

// Count reads an int that says how many elements follow, as at the start of an
// ArrayWritable. It refuses more than there are bytes left, so the result is
// safe to allocate and to loop by.
func (in *Input) Count() int {
	n := in.Int()
	ahead := in.d
	if ahead.Take(int64(n)); ahead.Err != nil {
		in.d = ahead
		return 0
	}
	return int(n)
}
