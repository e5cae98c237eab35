// Package jsonscan decodes JSON objects into flat structs, faster than a library
// can, because it sees many lines: each usually spells its keys as the last did,
// so that one comparison passes a comma, key and colon and names the field.
//
// It is only a short cut. It takes a line if that is valid JSON and plain to
// decode, and leaves every other, and so every error message, to a library.
package jsonscan

import (
	"cmp"
	"encoding/json"
	"reflect"
	"regexp"
	"strings"

	"github.com/faro-mapreduce/faro/field"
	"github.com/faro-mapreduce/faro/internal/column"
	"github.com/faro-mapreduce/faro/internal/raw"
)

// A Decoder fills one struct, on one goroutine.
type Decoder struct {
	fields []member
	last   []lead // of the last line's members
}

type member struct {
	name string
	set  setter
}

// A lead is the text between two values, such as ,"id": and the field that it stands for.
type lead struct {
	text []byte
	set  setter // nil if no field takes the value

	// For skim: the start of text, and a bit for each byte. One too long never matches.
	head [16]byte
	bits uint32
}

// A setter stores a valid JSON value other than null, and reports whether it could.
type setter func(value string) bool

// These bound what is remembered of a line.
const maxMembers, maxLead = 256, 256

// plainTag matches the tags that do nothing to decoding but give a name.
var plainTag = regexp.MustCompile(`^([\w@$. -]*)(,omitempty|,omitzero)*$`)

// New returns a decoder into v, or nil unless that is a struct of strings,
// bools, integers and float64s, none with a decoding of its own.
func New(v reflect.Value) *Decoder {
	if v.Kind() != reflect.Struct || DecodesItself(v.Type()) {
		return nil
	}
	d := new(Decoder)
	for f, value := range v.Fields() {
		tag := f.Tag.Get("json")
		if tag == "-" || !f.IsExported() && !f.Anonymous {
			continue
		}
		parts := plainTag.FindStringSubmatch(tag)
		if parts == nil || f.Anonymous || DecodesItself(f.Type) {
			return nil
		}
		m := member{cmp.Or(parts[1], f.Name), newSetter(value)}
		if m.set == nil || d.find(m.name) != nil {
			return nil
		}
		d.fields = append(d.fields, m)
	}
	return d
}

// DecodesItself reports whether a library would not treat t as its kind says.
func DecodesItself(t reflect.Type) bool {
	for m := range reflect.PointerTo(t).Methods() {
		if strings.HasPrefix(m.Name, "Unmarshal") {
			return true
		}
	}
	return t == reflect.TypeFor[json.Number]()
}

func newSetter(v reflect.Value) setter {
	switch {
	case v.Kind() == reflect.String:
		p := column.Pointer[string](v)
		return func(value string) bool {
			if value[0] != '"' || strings.IndexByte(value, '\\') >= 0 {
				return false
			}
			*p = value[1 : len(value)-1]
			return true
		}
	case v.Kind() == reflect.Bool:
		p := column.Pointer[bool](v)
		return func(value string) bool {
			*p = value == "true"
			return *p || value == "false"
		}
	case v.Kind() == reflect.Float64:
		p := column.Pointer[float64](v)
		return func(value string) bool {
			var err error
			*p, err = field.Float(value)
			return err == nil
		}
	case v.CanInt(), v.CanUint():
		set := column.IntSetter(v)
		return func(value string) bool {
			n, err := field.Int(value)
			return err == nil && value != "-0" && set(int64(n))
		}
	}
	return nil
}

func (d *Decoder) find(key string) setter {
	for _, f := range d.fields {
		if strings.EqualFold(f.name, key) {
			return f.set
		}
	}
	return nil
}

// Decode sets the fields that line has values for; strings are slices of it. If
// it returns false it may have set some.
func (d *Decoder) Decode(line string) bool {
	if len(line) < wordSize || len(line) >= invalid {
		return false
	}
	for i, at := 0, 0; ; i++ {
		passed, start, end := skim(d.last[min(i, len(d.last)):], line, at)
		var set setter
		if i, at = i+passed, end; start < end {
			set = d.last[i].set
		} else {
			if next := skipSpace(line, at); i > 0 && byteAt(line, next) == '}' {
				return skipSpace(line, next+1) == len(line)
			}
			set, start = d.lead(line, i, at)
			if at = skipValue(line, start, 0); at == invalid {
				return false
			}
		}
		if set != nil && line[start] != 'n' && !set(line[start:at]) {
			return false
		}
	}
}

// lead passes the lead of a line's ith member, and remembers it.
func (d *Decoder) lead(line string, i, at int) (_ setter, value int) {
	if i < len(d.last) && strings.HasPrefix(line[at:], raw.String(d.last[i].text)) {
		return d.last[i].set, skipSpace(line, at+len(d.last[i].text))
	}
	opener := ","
	if i == 0 {
		opener = "{"
	}
	key, value := skipKey(line, skipSpace(line, skipLiteral(line, skipSpace(line, at), opener)))
	if value == invalid {
		return nil, invalid
	}
	set := d.find(key)
	if i <= len(d.last) && i < maxMembers && value-at <= maxLead {
		if i == len(d.last) {
			d.last = append(d.last, lead{})
		}
		d.last[i].become(line[at:value], set)
	}
	return set, value
}

func (l *lead) become(text string, set setter) {
	*l = lead{text: append(l.text[:0], text...), set: set, bits: 1<<min(len(text), len(l.head)+1) - 1}
	copy(l.head[:], text)
}
