package seqfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
)

// A Writer writes one file. Its bytes depend on the header and records alone.
//
// Hadoop draws the sync value at random. Here it is a hash of the header and
// the first record, which makes output repeatable, and still gives different
// values to a file and to another that is stored inside it.
type Writer struct {
	header  Header
	w       io.Writer
	threads int

	out      bytes.Buffer // not yet written
	marker   []byte       // nil until the header is in out
	unmarked int          // bytes since the last marker

	// The open block.
	count                                  int64
	keyLengths, keys, valueLengths, values []byte

	packed bytes.Buffer
}

// NewWriter returns a writer to w that compresses on up to the given number of threads.
func NewWriter(w io.Writer, h Header, threads int) *Writer {
	h.Blocks = h.Blocks && h.Codec != nil
	return &Writer{header: h, w: w, threads: threads}
}

// Append adds a serialized key and value. It keeps neither.
func (w *Writer) Append(key, value []byte) error {
	if len(key)+len(value) > maxRecord {
		return errors.New("a SequenceFile's record may have at most 1 GiB")
	}
	if w.marker == nil {
		w.start(key, value)
	}
	var err error
	if w.header.Blocks {
		err = w.addToBlock(key, value)
	} else {
		err = w.addRecord(key, value)
	}
	if err == nil && w.out.Len() >= 256<<10 {
		_, err = w.out.WriteTo(w.w)
	}
	return err
}

// Close writes what is left. It does not close the underlying writer.
func (w *Writer) Close() error {
	if w.marker == nil {
		w.start(nil, nil)
	}
	if w.count > 0 {
		if err := w.closeBlock(); err != nil {
			return err
		}
	}
	_, err := w.out.WriteTo(w.w)
	return err
}

func (w *Writer) start(key, value []byte) {
	header := w.header.appendTo(nil)
	hash := sha256.New()
	hash.Write(header)
	hash.Write(key)
	hash.Write(value)
	w.marker = hash.Sum([]byte(escape))[:markerSize]
	w.out.Write(header)
	w.out.Write(w.marker[len(escape):])
}

func (w *Writer) addRecord(key, value []byte) (err error) {
	if w.header.Codec != nil {
		if value, err = w.pack(value); err != nil {
			return err
		}
	}
	if w.unmarked >= syncInterval {
		w.out.Write(w.marker)
		w.unmarked = 0
	}
	size := len(key) + len(value)
	w.out.Write(binary.BigEndian.AppendUint64(w.out.AvailableBuffer(), uint64(size)<<32|uint64(len(key))))
	w.out.Write(key)
	w.out.Write(value)
	w.unmarked += 8 + size
	return nil
}

func (w *Writer) addToBlock(key, value []byte) error {
	w.count++
	w.keyLengths = AppendVLong(w.keyLengths, int64(len(key)))
	w.keys = append(w.keys, key...)
	w.valueLengths = AppendVLong(w.valueLengths, int64(len(value)))
	w.values = append(w.values, value...)
	if len(w.keys)+len(w.values) < blockSize && w.count < blockSize { // records may be empty
		return nil
	}
	return w.closeBlock()
}

func (w *Writer) closeBlock() error {
	w.out.Write(w.marker)
	w.out.Write(AppendVLong(nil, w.count))
	w.count = 0
	for _, section := range []*[]byte{&w.keyLengths, &w.keys, &w.valueLengths, &w.values} {
		packed, err := w.pack(*section)
		if err != nil {
			return err
		}
		w.out.Write(AppendVLong(nil, int64(len(packed))))
		w.out.Write(packed)
		*section = (*section)[:0]
	}
	return nil
}

// pack compresses data as one stream, which is valid until the next call.
func (w *Writer) pack(data []byte) ([]byte, error) {
	w.packed.Reset()
	z := w.header.Codec.NewWriter(&w.packed, w.threads)
	_, err := z.Write(data)
	err = errors.Join(err, z.Close())
	return w.packed.Bytes(), err
}
