package parquet

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"time"
)

// timeCheck returns a function that refuses a time that nanoseconds cannot count
// to, which the library would write as another. It is nil if f cannot hold one.
func timeCheck(f reflect.StructField) func(reflect.Value) error {
	return timeCheckOf(f.Type, f)
}

// timeCheckOf is timeCheck for the field's own type, or that of its elements.
func timeCheckOf(typ reflect.Type, f reflect.StructField) func(reflect.Value) error {
	tag := f.Tag.Get("parquet")
	tagged := func(s string) bool { return strings.Contains(tag, s) }
	switch kind := typ.Kind(); {
	case tag == "-", tagged(",date"), tagged(",timestamp") && !tagged("nanosecond"):
		return nil
	case typ == reflect.TypeFor[time.Time]():
		zeroIsNull := typ == f.Type && tagged(",optional")
		return func(v reflect.Value) error {
			t, _ := reflect.TypeAssert[time.Time](v)
			if time.Unix(0, t.UnixNano()).Equal(t) || zeroIsNull && t.IsZero() {
				return nil
			}
			advice := `parquet:",timestamp(microsecond)"`
			if t.IsZero() && typ == f.Type {
				advice = `parquet:",optional" to write null, or ` + advice
			}
			return fmt.Errorf("field %s: %v is outside the years 1678 to 2261 that nanoseconds reach: tag it %s", f.Name, t, advice)
		}
	case kind == reflect.Struct:
		return structCheck(typ)
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Map:
		if check := timeCheckOf(typ.Elem(), f); check != nil {
			return func(v reflect.Value) error { return checkElements(v, check) }
		}
	}
	return nil
}

func structCheck(t reflect.Type) (check func(reflect.Value) error) {
	for f := range t.Fields() {
		if !f.IsExported() && !f.Anonymous {
			continue
		}
		if earlier, own := check, timeCheck(f); own != nil {
			check = func(v reflect.Value) error {
				if err := own(v.FieldByIndex(f.Index)); err != nil || earlier == nil {
					return err
				}
				return earlier(v)
			}
		}
	}
	return check
}

func checkElements(v reflect.Value, check func(reflect.Value) error) (err error) {
	switch {
	case v.IsNil():
	case v.Kind() == reflect.Pointer:
		err = check(v.Elem())
	default:
		for _, element := range v.Seq2() {
			err = cmp.Or(err, check(element))
		}
	}
	return err
}
