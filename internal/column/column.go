// Package column ties the fields of a struct to the named columns of a file.
package column

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// A Field is a struct field that stands for a column.
type Field struct {
	reflect.StructField // its Index leads from the outermost struct

	Column   string
	Optional bool // the column may be missing, and its values too
}

// Fields lists the exported fields of a struct type, named by the tag with the
// given key: `key:"name,optional"`, or `key:"-"` to leave one out. A struct
// field for which open returns true gives its own fields instead.
func Fields(t reflect.Type, key string, open func(reflect.StructField) bool) ([]Field, error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("a row must be a struct, and %v is not", t)
	}
	fields := appendFields(nil, t, nil, key, open)
	if len(fields) == 0 {
		return nil, fmt.Errorf("%v has no exported field to serve as a column", t)
	}
	seen := map[string]bool{}
	for _, f := range fields {
		if seen[f.Column] {
			return nil, fmt.Errorf("%v has two fields for the column %q", t, f.Column)
		}
		seen[f.Column] = true
	}
	return fields, nil
}

func appendFields(fields []Field, t reflect.Type, index []int, key string, open func(reflect.StructField) bool) []Field {
	for f := range t.Fields() {
		f.Index = slices.Concat(index, f.Index)
		tag := strings.Split(f.Tag.Get(key), ",")
		switch {
		case f.Tag.Get(key) == "-":
		case f.Type.Kind() == reflect.Struct && (f.IsExported() || f.Anonymous) && open(f):
			fields = appendFields(fields, f.Type, f.Index, key, open)
		case f.IsExported():
			fields = append(fields, Field{f, cmp.Or(tag[0], f.Name), slices.Contains(tag[1:], "optional")})
		}
	}
	return fields
}

// A MissingError reports columns that a file lacks.
type MissingError struct{ Missing, Have []string }

func (e *MissingError) Error() string {
	const most = 20
	have := fmt.Sprintf("%.60q", e.Have[:min(len(e.Have), most)])
	if len(e.Have) > most {
		have += fmt.Sprintf(" and %d more", len(e.Have)-most)
	}
	return fmt.Sprintf("no column %q among %s", e.Missing, have)
}

// Match returns the place in names of each field's column, or -1 for an
// optional one that is not there. Where no name is exactly right, letter case,
// spaces, hyphens and underscores do not count.
func Match(fields []Field, names []string) ([]int, error) {
	exact, loose := map[string][]int{}, map[string][]int{}
	for i, name := range names {
		exact[name] = append(exact[name], i)
		loose[fold(name)] = append(loose[fold(name)], i)
	}
	places := make([]int, len(fields))
	var missing []string
	var ambiguous error
	for i, f := range fields {
		found := exact[f.Column]
		if found == nil {
			found = loose[fold(f.Column)]
		}
		switch {
		case found == nil && f.Optional:
			places[i] = -1
		case found == nil:
			missing = append(missing, f.Column)
		case len(found) > 1:
			ambiguous = fmt.Errorf("columns %d and %d could both be %q: rename one", found[0]+1, found[1]+1, f.Column)
		default:
			places[i] = found[0]
		}
	}
	if missing != nil {
		return nil, &MissingError{missing, names}
	}
	return places, ambiguous
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) { // Cf is invisible
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
