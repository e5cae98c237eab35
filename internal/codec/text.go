package codec

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"
)

// TextOf returns a function that appends one record as a line of text, without the line end.
//
//   - A struct is its fields, flattened and separated by tabs. Empty structs are left out.
//   - A nil pointer is as many empty fields as its target has, so that columns stay in line.
//   - Slices and arrays are their elements, and maps their key=value entries in key order, joined
//     by commas. Each element must be a single field. A []byte is its bytes.
//   - A type with an AppendText, MarshalText or String method of its own is what the first gives.
//   - Times follow RFC 3339. Floats are written as in JSON, or as NaN, Infinity or -Infinity.
//
// The function fails, and appends nothing, if a field holds a tab, a line end or the separator of
// its list. A record that is one piece of text may hold tabs, and a field of type raw anything.
// It may write to the spare capacity of dst.
func TextOf[T any](raw reflect.Type) (func(dst []byte, v T) ([]byte, error), error) {
	t, compiler := reflect.TypeFor[T](), textCompiler{raw: raw, open: map[reflect.Type]bool{}}
	plan, err := compiler.plan(t, "", inLine)
	if err != nil {
		return nil, fmt.Errorf("cannot write %v as text: %w", t, err)
	}
	if !compiler.callsMethods {
		return func(dst []byte, v T) ([]byte, error) { return plan.appendRecord(dst, unsafe.Pointer(&v), nil) }, nil
	}
	var pool heapPool[T]
	return func(dst []byte, v T) ([]byte, error) {
		p := pool.copyIn(v)
		defer pool.release(p)
		return plan.appendRecord(dst, p, p)
	}, nil
}

// appendRecord appends a whole record, or nothing.
func (plan textPlan) appendRecord(dst []byte, base, heapBase unsafe.Pointer) ([]byte, error) {
	line, fault := plan.append(dst, base, heapBase)
	if fault != nil {
		return dst, fault.explain(line[len(dst):])
	}
	return line, nil
}

// A textFault is a field that cannot be written.
type textFault struct {
	op      *textOp
	text    string // of the field
	pastKey bool   // it is not in the first column
	err     error  // from the field's own method; otherwise text holds a separator
}

var separatorNames = map[byte]string{
	'\t': "a tab", '\n': "a line feed", '\r': "a carriage return", ',': "a comma", '=': "an equals sign",
}

// explain returns the error for f. written is the part of the line before the field.
func (f *textFault) explain(written []byte) error {
	const quoted = "%.80q"
	where := describe(f.op.path)
	if f.pastKey {
		key, _, _ := strings.Cut(string(written), "\t")
		where += fmt.Sprintf(" of the record with key "+quoted, key)
	}
	if f.err != nil {
		return fmt.Errorf("cannot write %s as text: %w", where, f.err)
	}
	separator := f.text[strings.IndexAny(f.text, f.op.banned)]
	return fmt.Errorf("cannot write %s as text: "+quoted+" holds %s, which would split it in two",
		where, f.text, separatorNames[separator])
}
