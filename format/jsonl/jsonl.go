// Package jsonl reads and writes JSON Lines: one JSON value on each line.
//
// Values map to Go as in [encoding/json], with its tags. Integers of 64 bits
// are exact, and a number in a field of type any is a [encoding/json.Number].
package jsonl

import (
	"encoding"
	"errors"
	"reflect"
	"strings"
	"unicode/utf8"

	json "github.com/goccy/go-json"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/format/internal/hidden"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/jsonscan"
)

// JSON libraries replace bytes that are not UTF-8, which would make different keys equal.
var (
	errReadUTF8  = errors.New("the line is not UTF-8: name the file's encoding with faro.Encoding")
	errWriteUTF8 = errors.New("a string is not UTF-8, which JSON cannot hold: use []byte")
)

// Read returns the values in the files that paths name, which may be compressed.
// Blank lines are passed over. A line that does not fit T is a bad record. So is
// one where a number field of T itself is null or missing, unless that field is a
// pointer or is tagged omitempty or omitzero.
func Read[T any](job *faro.Job, paths []string, opts ...faro.LinesOption) faro.Dataset[T] {
	lines := engine.Handle[string](faro.Lines(job, paths, opts...)).Flow()
	label := engine.Here("jsonl.Read")
	lines.Job().Refuse(label, hidden.Refuse(reflect.TypeFor[T](), "json", jsonscan.DecodesItself))
	values := engine.Transform(lines, label, func(s *engine.Step, emit func(T)) func(string) {
		d := newDecoder[T]()
		return func(line string) {
			if (line == "" || line[0] <= ' ') && strings.TrimSpace(line) == "" {
				return
			}
			if err := d.decode(line); err != nil {
				s.Fail(explain(line, err))
			}
			emit(d.value)
		}
	})
	return faro.Dataset[T](values.Handle())
}

func explain(line string, err error) error {
	if line = strings.TrimSpace(line); line == "[" || line == "{" {
		return errors.New("this is JSON spread over lines, but JSON Lines has one whole value on each")
	}
	return err
}

// Write writes the records to the folder at path, one on each line.
func Write[T any](ds faro.Dataset[T], path string) {
	in, label := engine.Handle[T](ds).Flow(), engine.Here("jsonl.Write")
	if !in.Job().Refuse(label, hidden.Refuse(reflect.TypeFor[T](), "json", encodesItself)) {
		engine.Write(in, label, path, engine.Format[T]{Append: appendLine[T], FileFormat: in.Job().Compressed(".jsonl")})
	}
}

func encodesItself(t reflect.Type) bool {
	switch reflect.New(t).Interface().(type) {
	case json.Marshaler, encoding.TextMarshaler:
		return true
	}
	return false
}

var asItIs = []json.EncodeOptionFunc{json.DisableHTMLEscape(), json.DisableNormalizeUTF8()}

func appendLine[T any](dst []byte, v T) ([]byte, error) {
	line, err := json.MarshalOf(v, asItIs...)
	if err == nil && !utf8.Valid(line) {
		err = errWriteUTF8
	}
	return append(append(dst, line...), '\n'), err
}
