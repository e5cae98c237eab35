// Package seqfile reads and writes Hadoop's SequenceFiles as pairs.
//
// Keys and values have these types, or types defined as them:
//
//	string        Text
//	[]byte        BytesWritable
//	bool          BooleanWritable
//	int8, int16   ByteWritable, ShortWritable
//	int32         IntWritable
//	int64, int    LongWritable
//	VInt, VLong   VIntWritable, VLongWritable
//	float32       FloatWritable
//	float64       DoubleWritable
//	Null          NullWritable
//
// Any integer type reads any integer class whose values fit it, and float64
// reads FloatWritable too. For another class, implement [Writable].
package seqfile

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/seqfile"
	"github.com/faro-mapreduce/faro/internal/store"
)

// A record is a reused pair with its bindings, for one goroutine.
type record[K, V any] struct {
	pair       faro.Pair[K, V]
	key, value binding
	out        Output
}

func newRecord[K, V any]() (*record[K, V], error) {
	r := new(record[K, V])
	var keyErr, valueErr error
	r.key, keyErr = bind(&r.pair.Key)
	r.value, valueErr = bind(&r.pair.Value)
	return r, cmp.Or(keyErr, valueErr)
}

// Read returns the records of the files that paths name, however they are
// compressed. A file that is cut off or damaged is an error.
func Read[K, V any](job *faro.Job, paths []string) faro.Dataset[faro.Pair[K, V]] {
	j, label := engine.JobOf(job.Context()), engine.Here("seqfile.Read")
	_, err := newRecord[K, V]()
	j.Refuse(label, err)
	return faro.Dataset[faro.Pair[K, V]](engine.Files(j, label, paths, engine.FileReader[faro.Pair[K, V]]{
		Splittable: func(f store.File) bool { return f.Size >= 0 },
		Range:      readRange[K, V],
	}).Handle())
}

func readRange[K, V any](t *engine.Task, f store.File, from, to int64, emit func(faro.Pair[K, V])) (err error) {
	file, err := store.Open(t.Context(), f)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	r, err := seqfile.NewReader(file, from, to, t.Job().Limits.Record)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	defer func() { err = cmp.Or(err, r.Close()) }()

	rec, _ := newRecord[K, V]() // Read has checked the types
	setKey, keyErr := rec.key.decoder(r.KeyClass)
	setValue, valueErr := rec.value.decoder(r.ValueClass)
	if err := cmp.Or(keyErr, valueErr); err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	for {
		key, value, err := r.Next()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s, offset %d: %w", f.Path, r.Offset(), err)
		}
		t.Record(r.Offset(), "")
		if err := cmp.Or(setKey(key), setValue(value)); err != nil {
			t.Reject(err)
			continue
		}
		emit(rec.pair)
	}
}

// An Option changes how files are written.
type Option func(*seqfile.Header)

// CompressEachValue asks for Hadoop's RECORD mode, which suits only large values.
func CompressEachValue() Option { return func(h *seqfile.Header) { h.Blocks = false } }

// Write writes the pairs to the folder at path. If the job compresses its
// output, it does so inside the files, in Hadoop's BLOCK mode.
func Write[K, V any](ds faro.Dataset[faro.Pair[K, V]], path string, opts ...Option) {
	in, label := engine.Handle[faro.Pair[K, V]](ds).Flow(), engine.Here("seqfile.Write")
	j := in.Job()
	first, err := newRecord[K, V]()
	if j.Refuse(label, err) {
		return
	}
	header := seqfile.Header{KeyClass: first.key.class, ValueClass: first.value.class, Codec: j.Codec, Blocks: true}
	for _, set := range opts {
		set(&header)
	}
	records := sync.Pool{New: func() any {
		r, _ := newRecord[K, V]() // like first
		return r
	}}
	engine.Write(in, label, path, engine.Format[faro.Pair[K, V]]{
		Append: func(dst []byte, pair faro.Pair[K, V]) ([]byte, error) {
			r := records.Get().(*record[K, V])
			defer records.Put(r)
			r.pair = pair
			return r.appendField(r.appendField(dst, &r.key), &r.value), nil
		},
		FileFormat: engine.FileFormat{Open: func(w io.Writer) (io.WriteCloser, error) {
			return fileWriter{seqfile.NewWriter(w, header, j.Config.Threads)}, nil
		}},
	})
}

// On their way to the file, a key and a value each follow their length.
const lengthSize = 8

func (r *record[K, V]) appendField(dst []byte, field *binding) []byte {
	r.out.data = append(dst, make([]byte, lengthSize)...) //nolint:gocritic // dst is lent to out, and returned below
	field.write(&r.out)
	data := r.out.data
	r.out.data = nil
	binary.BigEndian.PutUint64(data[len(dst):], uint64(len(data)-len(dst)-lengthSize))
	return data
}

func cutField(batch []byte) (field, rest []byte) {
	end := lengthSize + binary.BigEndian.Uint64(batch)
	return batch[lengthSize:end], batch[end:]
}

type fileWriter struct{ *seqfile.Writer }

func (w fileWriter) Write(batch []byte) (int, error) {
	for rest := batch; len(rest) > 0; {
		var key, value []byte
		key, rest = cutField(rest)
		value, rest = cutField(rest)
		if err := w.Append(key, value); err != nil {
			return 0, err
		}
	}
	return len(batch), nil
}
