package stream

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/faro-mapreduce/faro/internal/input"
)

// A record's strings lie in memory that is never rewritten.
type record struct{ key, value string }

// A wire is the form of records in one pipe: a line each, the key first.
type wire struct {
	separator string
	keyFields int  // of a script's output
	keyOnly   bool // the line is the key, and there is no value
}

// inputWire returns the form of what the scripts of a side, "map" or "reduce", read.
func inputWire(p *properties, side string) wire {
	name := "stream." + side + ".input"
	return wire{separator: p.text(name+".field.separator", "\t"), keyOnly: keyOnly(p, name)}
}

func outputWire(p *properties, side string) wire {
	name := "stream." + side + ".output"
	return wire{
		separator: p.separator(name + ".field.separator"),
		keyFields: int(max(1, p.number("stream.num."+side+".output.key.fields", 1, 0))),
		keyOnly:   keyOnly(p, name),
	}
}

func keyOnly(p *properties, name string) bool {
	form := strings.ToLower(p.word(name, "text"))
	if form != "text" && form != "keyonlytext" {
		p.refuse(name, errors.New("faro can honour only text or keyonlytext"))
	}
	return form == "keyonlytext"
}

// cut divides a line at the separator after its key fields. With too few
// fields, the whole line is the key.
func (w *wire) cut(line string) record {
	if w.keyOnly {
		return record{key: line}
	}
	at := 0
	for range w.keyFields {
		i := strings.Index(line[at:], w.separator)
		if i < 0 {
			return record{key: line}
		}
		at += i + len(w.separator)
	}
	return record{line[:at-len(w.separator)], line[at:]}
}

func (w *wire) appendLine(dst []byte, r record) []byte {
	dst = append(dst, r.key...)
	if !w.keyOnly {
		dst = append(append(dst, w.separator...), r.value...)
	}
	return append(dst, '\n')
}

// eachLine passes on the lines of a script's output, which may have limit bytes each.
func eachLine(ctx context.Context, stdout io.Reader, limit int, use func(line string) error) error {
	return eachBlock(input.Pipe(ctx, "standard output", stdout, limit), func(b *input.Block) error {
		for _, line := range b.All() {
			if err := use(line); err != nil {
				return err
			}
		}
		return nil
	})
}

func eachBlock(r *input.Reader, use func(*input.Block) error) error {
	for {
		block, err := r.Next()
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = use(&block)
		}
		if err != nil {
			return err
		}
	}
}

// records calls yield with each record of some sequence, and stops at the first error.
type records func(yield func(record) error) error

// feed writes records to a script's input, many at a time.
func (w *wire) feed(stdin io.Writer, each records) error {
	var buf []byte
	err := each(func(r record) (err error) {
		if buf = w.appendLine(buf, r); len(buf) >= 64<<10 {
			_, err = stdin.Write(buf)
			buf = buf[:0]
		}
		return err
	})
	if err == nil {
		_, err = stdin.Write(buf)
	}
	return err
}
