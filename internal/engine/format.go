package engine

import (
	"io"

	"github.com/faro-mapreduce/faro/internal/compress"
)

// A Format turns records into files, in two steps: each record into bytes, on any
// thread, and those bytes into a file, in order.
type Format[T any] struct {
	// Append encodes one record. It is called concurrently, and may not keep v.
	Append func(dst []byte, v T) ([]byte, error)
	FileFormat
}

// A FileFormat is the second step of a Format.
type FileFormat struct {
	Suffix string // of the files' names
	// Open starts a file. Each Write holds whole records, and where they are cut
	// must not show in the file. Close must not close w.
	Open func(w io.Writer) (io.WriteCloser, error)

	// Prefix comes before the part's number; by default "part-r-" or "part-m-".
	Prefix string
	// Parts, if set, replaces the job's.
	Parts int
	// Lazy leaves out the parts that have no records.
	Lazy bool
	// WholeParts promises that no two splits of the flow's root have the same part.
	WholeParts bool
}

// Compressed returns the format that is just the records' bytes, under the
// job's codec. suffix comes before the codec's own.
func (j *Job) Compressed(suffix string) FileFormat { return j.CompressedWith(j.Codec, suffix) }

// CompressedWith is Compressed for any codec, or nil.
func (j *Job) CompressedWith(codec *compress.Codec, suffix string) FileFormat {
	if codec == nil {
		return FileFormat{Suffix: suffix, Open: func(w io.Writer) (io.WriteCloser, error) { return nopCloser{w}, nil }}
	}
	return FileFormat{Suffix: suffix + codec.Suffix, Open: func(w io.Writer) (io.WriteCloser, error) {
		return codec.NewWriter(w, j.Config.Threads), nil
	}}
}

// A RecordWriter writes one file's records, which it owns.
type RecordWriter[T any] interface {
	Write(v T) error
	Close() error
}

// RecordFormat returns the format of a writer that needs the records themselves.
func RecordFormat[T any](suffix string, open func(w io.Writer) (RecordWriter[T], error)) (Format[T], error) {
	encode, each, err := packed[T]()
	return Format[T]{encode, FileFormat{Suffix: suffix, Open: func(w io.Writer) (io.WriteCloser, error) {
		records, err := open(w)
		return unpacker[T]{each, records}, err
	}}}, err
}

type unpacker[T any] struct {
	each    func(batch []byte, yield func(T) bool) bool
	records RecordWriter[T]
}

func (u unpacker[T]) Write(batch []byte) (n int, err error) {
	u.each(batch, func(v T) bool {
		err = u.records.Write(v)
		return err == nil
	})
	return len(batch), err
}

func (u unpacker[T]) Close() error { return u.records.Close() }
