package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/faro-mapreduce/faro/internal/input"
	"github.com/faro-mapreduce/faro/internal/raw"
	"github.com/faro-mapreduce/faro/internal/seqfile"
	"github.com/faro-mapreduce/faro/internal/store"
)

// An inputFormat is one of Hadoop's classes.
type inputFormat string

const (
	textInput           inputFormat = mapred + "TextInputFormat"
	keyValueInput       inputFormat = mapred + "KeyValueTextInputFormat"
	nLineInput          inputFormat = mapred + "lib.NLineInputFormat"
	sequenceInput       inputFormat = mapred + "SequenceFileInputFormat"
	sequenceAsTextInput inputFormat = mapred + "SequenceFileAsTextInputFormat"
)

// A source is the form of a job's input.
type source struct {
	format    inputFormat
	lines     input.Options
	keyValue  wire
	ignoreKey bool // a mapper gets the values alone
	textOnly  bool // Hadoop would keep the types of a SequenceFile's objects, which faro cannot

	maps, minSplit, blockSize, linesPerMap int64
}

func newSource(p *properties, class string, note func(error)) source {
	s := source{
		lines:       input.Options{Encoding: "utf-8"}, // which lets any bytes through
		keyValue:    wire{separator: p.separator("mapreduce.input.keyvaluelinerecordreader.key.value.separator"), keyFields: 1},
		maps:        max(1, p.number("mapreduce.job.maps", 1, 0)),
		minSplit:    max(1, p.number("mapreduce.input.fileinputformat.split.minsize", 1, 0)),
		blockSize:   p.number("fs.local.block.size", 32<<20, 1),
		linesPerMap: p.number("mapreduce.input.lineinputformat.linespermap", 1, 1),
	}
	class = cmp.Or(class, string(textInput))
	for _, format := range []inputFormat{textInput, keyValueInput, nLineInput, sequenceInput, sequenceAsTextInput} {
		if class == string(format) || strings.HasSuffix(string(format), "."+class) {
			s.format = format
		}
	}
	switch s.format {
	case "":
		note(fmt.Errorf("-inputformat %s: faro can honour only the TextInputFormat, KeyValueTextInputFormat, "+
			"lib.NLineInputFormat, SequenceFileInputFormat and SequenceFileAsTextInputFormat of %s*", class, mapred))
	case sequenceInput, sequenceAsTextInput:
		s.minSplit = max(s.minSplit, 100<<10) // Hadoop's distance between sync markers
	case textInput:
		s.lines.Delimiter = p.text("textinputformat.record.delimiter", "")
	}
	s.ignoreKey = p.flag("stream.map.input.ignoreKey", s.format == textInput)
	return s
}

func (s *source) keyIsOffset() bool { return s.format == textInput || s.format == nLineInput }
func (s *source) isSequence() bool {
	return s.format == sequenceInput || s.format == sequenceAsTextInput
}

// A reading is one pass over a split. It counts the records that it passes on.
type reading struct {
	*source
	split *split
	count int64
}

// feed writes the split to a mapper's input.
func (r *reading) feed(ctx context.Context, stdin io.Writer, w wire) error {
	if !r.ignoreKey {
		return w.feed(stdin, func(yield func(record) error) error { return r.records(ctx, yield) })
	}
	if w.keyOnly = true; !r.keyIsOffset() || r.lines.Delimiter != "" {
		return w.feed(stdin, func(yield func(record) error) error {
			return r.records(ctx, func(in record) error { return yield(record{key: in.value}) })
		})
	}
	// Most blocks are already what the mapper is to read.
	return r.blocks(ctx, func(b *input.Block) error {
		text := b.Text
		if strings.IndexByte(text, '\r') >= 0 {
			text = lineEnds.Replace(text)
		}
		if !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		r.count += int64(strings.Count(text, "\n"))
		_, err := stdin.Write(raw.Bytes(text))
		return err
	})
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (r *reading) blocks(ctx context.Context, use func(*input.Block) error) error {
	lines, err := input.Open(ctx, r.split.file, r.split.from, r.split.to, r.lines)
	if err != nil {
		return err
	}
	return errors.Join(eachBlock(lines, use), lines.Close())
}

// records yields the split's keys and values, as text.
func (r *reading) records(ctx context.Context, yield func(record) error) error {
	if r.isSequence() {
		return r.sequence(ctx, yield)
	}
	return r.blocks(ctx, func(b *input.Block) (err error) {
		for at := 0; at < len(b.Text) && err == nil; r.count++ {
			line, next := b.Cut(at)
			switch {
			case r.format == keyValueInput:
				err = yield(r.keyValue.cut(line))
			case r.count == 0 && r.split.from == 0: // also after a byte order mark
				err = yield(record{"0", line})
			default:
				err = yield(record{strconv.FormatInt(b.Offset+int64(at), 10), line})
			}
			at = next
		}
		return err
	})
}

func (r *reading) sequence(ctx context.Context, yield func(record) error) (err error) {
	file, err := store.Open(ctx, r.split.file)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	in, err := seqfile.NewReader(file, r.split.from, r.split.to, r.lines.MaxRecord)
	if err != nil {
		return fmt.Errorf("%s: %w", r.split.file.Path, err)
	}
	defer func() { err = errors.Join(err, in.Close()) }()
	keyText, keyErr := r.printer(in.KeyClass)
	valueText, valueErr := r.printer(in.ValueClass)
	if err := cmp.Or(keyErr, valueErr); err != nil {
		return fmt.Errorf("%s: %w", r.split.file.Path, err)
	}
	for ; ; r.count++ {
		key, value, err := in.Next()
		if err == io.EOF {
			return nil
		}
		if err == nil {
			key, keyErr = keyText(key)
			value, valueErr = valueText(value)
		}
		if err := cmp.Or(err, keyErr, valueErr); err != nil {
			return fmt.Errorf("%s, at byte %d: %w", r.split.file.Path, in.Offset(), err)
		}
		if err := yield(record{raw.String(key), raw.String(value)}); err != nil {
			return err
		}
	}
}

// printer returns the function that turns an object of class into text.
func (s *source) printer(class string) (func(object []byte) ([]byte, error), error) {
	switch {
	case class != seqfile.Text && s.textOnly:
		return nil, fmt.Errorf("it holds %s, and without a -mapper faro passes on only Text: use SequenceFileAsTextInputFormat, or add -mapper cat", class)
	case class == seqfile.Text:
		return content(class, (*seqfile.Decoder).Text), nil
	case class == seqfile.Bytes && s.format == sequenceInput:
		return content(class, (*seqfile.Decoder).Bytes), nil
	case seqfile.IntegerReader(class) == nil && !slices.Contains(printable, class):
		return nil, fmt.Errorf("it holds %s, which only that Java class can turn into text", class)
	}
	toString := seqfile.Printer(class)
	return func(object []byte) ([]byte, error) { return toString(nil, object) }, nil
}

var printable = []string{seqfile.Bytes, seqfile.Null, seqfile.Boolean, seqfile.Float, seqfile.Double}

func content(class string, read func(*seqfile.Decoder) []byte) func([]byte) ([]byte, error) {
	var d seqfile.Decoder
	return func(object []byte) ([]byte, error) {
		d.Rest = object
		return read(&d), d.Finish(class)
	}
}
