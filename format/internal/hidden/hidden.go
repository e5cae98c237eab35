// Package hidden finds the structs of which a format would see nothing.
package hidden

import (
	"fmt"
	"reflect"
)

// Refuse returns an error if t is or holds a struct whose fields are all
// unexported. A shuffle keeps such fields, but a format would drop them in
// silence. Fields tagged `key:"-"` are not looked at, nor are types for which
// whole returns true, since the format does not take those field by field.
func Refuse(t reflect.Type, key string, whole func(reflect.Type) bool) error {
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type) error
	visit = func(t reflect.Type) error {
		if seen[t] || whole(t) {
			return nil
		}
		seen[t] = true
		switch t.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			return visit(t.Elem())
		case reflect.Struct:
			unseen := t.NumField() > 0
			for f := range t.Fields() {
				if !f.IsExported() && !embedsStruct(f) {
					continue
				}
				if unseen = false; f.Tag.Get(key) == "-" {
					continue
				}
				if err := visit(f.Type); err != nil {
					return err
				}
			}
			if unseen {
				return fmt.Errorf("%v has no exported field, and only those are read and written: start their names with a capital", t)
			}
		}
		return nil
	}
	return visit(t)
}

func embedsStruct(f reflect.StructField) bool {
	t := f.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return f.Anonymous && t.Kind() == reflect.Struct
}
