package stream

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/faro-mapreduce/faro/internal/compress"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/seqfile"
)

const (
	textOutput     = mapred + "TextOutputFormat"
	sequenceOutput = mapred + "SequenceFileOutputFormat"
	nullOutput     = mapred + "lib.NullOutputFormat"
)

// A sink is the form of a job's output.
type sink struct {
	class       string
	separator   string
	codec       *compress.Codec
	compression string // of a SequenceFile: NONE, RECORD or BLOCK
	lazy        bool
	offsetKeys  bool
	keyOnly     bool
}

func newSink(p *properties, class string, lazy bool, note func(error)) sink {
	const compression = "mapreduce.output.fileoutputformat.compress.type"
	s := sink{
		class:       cmp.Or(class, textOutput),
		separator:   p.text("mapreduce.output.textoutputformat.separator", "\t"),
		codec:       p.codec(),
		compression: strings.ToUpper(p.word(compression, "RECORD")),
		lazy:        lazy,
	}
	if s.class != textOutput && s.class != sequenceOutput && s.class != nullOutput {
		note(fmt.Errorf("-outputformat %s: faro can honour only %s, %s or %s", class, textOutput, sequenceOutput, nullOutput))
	}
	if s.compression != "NONE" && s.compression != "RECORD" && s.compression != "BLOCK" {
		p.refuse(compression, errors.New("it must be NONE, RECORD or BLOCK"))
	}
	return s
}

func (s *sink) format(job *engine.Job, parts int) (f engine.Format[record]) {
	codec := cmp.Or(job.Codec, s.codec)
	if s.class == sequenceOutput {
		f = s.sequenceFormat(codec, job.Config.Threads)
	} else {
		line := wire{separator: s.separator, keyOnly: s.keyOnly}
		f.FileFormat = job.CompressedWith(codec, "")
		f.Append = func(dst []byte, r record) ([]byte, error) { return line.appendLine(dst, r), nil }
	}
	f.Prefix, f.Parts, f.WholeParts, f.Lazy = "part-", parts, true, s.lazy || parts == 0
	if s.class == nullOutput {
		f.Append, f.Lazy = func(dst []byte, _ record) ([]byte, error) { return dst, nil }, true
	}
	return f
}

// sequenceFormat encodes a record as a Text key and a Text value, from which
// the file's writer takes them again.
func (s *sink) sequenceFormat(codec *compress.Codec, threads int) (f engine.Format[record]) {
	header := seqfile.Header{KeyClass: seqfile.Text, ValueClass: seqfile.Text, Blocks: s.compression == "BLOCK"}
	if s.compression != "NONE" {
		header.Codec = codec
	}
	if s.offsetKeys {
		header.KeyClass = seqfile.Long
	}
	if s.keyOnly {
		header.ValueClass = seqfile.Null
	}
	f.Append = func(dst []byte, r record) ([]byte, error) {
		return seqfile.AppendText(seqfile.AppendText(dst, r.key), r.value), nil
	}
	f.Open = func(w io.Writer) (io.WriteCloser, error) {
		return sequenceWriter{seqfile.NewWriter(w, header, threads), s}, nil
	}
	return f
}

type sequenceWriter struct {
	*seqfile.Writer
	sink *sink
}

func (w sequenceWriter) Write(batch []byte) (int, error) {
	d := seqfile.Decoder{Rest: batch}
	next := func() (object, text []byte) {
		object = d.Rest
		text = d.Text()
		return object[:len(object)-len(d.Rest)], text
	}
	for len(d.Rest) > 0 {
		key, text := next()
		value, _ := next()
		if w.sink.offsetKeys {
			offset, _ := strconv.ParseUint(string(text), 10, 64) // faro wrote it
			key = binary.BigEndian.AppendUint64(nil, offset)
		}
		if w.sink.keyOnly {
			value = nil
		}
		if err := w.Append(key, value); err != nil {
			return 0, err
		}
	}
	return len(batch), nil
}
