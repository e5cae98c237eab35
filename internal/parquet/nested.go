package parquet

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/faro-mapreduce/faro/internal/column"
)

// A nested filler leaves a field to the library's row reader: lists, maps,
// structs, and types that a tag gives their meaning, such as UUIDs.
type nested struct {
	*pq.Reader
	row    reflect.Value // a struct of this one field
	fields []reflect.Value
}

func nestedFiller(fields []reflect.Value, f column.Field, from pq.Field, group pq.RowGroup) (n *nested, err error) {
	tag := from.Name()
	if _, options, ok := strings.Cut(f.Tag.Get("parquet"), ","); ok {
		tag += "," + options
	}
	alone := reflect.StructField{Name: f.Name, Type: f.Type, Tag: reflect.StructTag(fmt.Sprintf("parquet:%q %s", tag, f.Tag))}
	row := reflect.New(reflect.StructOf([]reflect.StructField{alone})).Elem()
	err = Guard(func() error {
		schema := pq.SchemaOf(row.Interface())
		if err := checkFit(schema.Fields()[0], from); err != nil {
			return err
		}
		n = &nested{pq.NewRowGroupReader(group, schema), row, fields}
		return nil
	})
	return n, err
}

func (n *nested) fill(rows int, _ func(int, error)) error {
	for _, field := range n.fields[:rows] {
		n.row.SetZero() // or the library would reuse the last record's slices
		if err := n.Read(n.row.Addr().Interface()); err != nil {
			return noEOF(err)
		}
		field.Set(n.row.Field(0))
	}
	return nil
}

// checkFit refuses what the library would read as something else without a
// word: a missing field as zero, 1.5 as 1, the decimal 1.50 as 150.
func checkFit(to, from pq.Node) error {
	toElement, toList := element(to)
	fromElement, fromList := element(from)
	switch {
	case toList && fromList:
		return checkFit(toElement, fromElement)
	case toList || fromList || to.Leaf() != from.Leaf() || to.Leaf() && !holds(to.Type(), from.Type()):
		return fmt.Errorf("the file has %s where the field needs %s", describe(from), describe(to))
	case to.Leaf():
		return nil
	}
	for _, field := range to.Fields() {
		i := slices.IndexFunc(from.Fields(), func(f pq.Field) bool { return f.Name() == field.Name() })
		if i < 0 && field.Optional() {
			continue
		} else if i < 0 {
			return &column.MissingError{Missing: []string{field.Name()}, Have: names(from)}
		}
		if err := checkFit(field, from.Fields()[i]); err != nil {
			return fmt.Errorf("%s: %w", field.Name(), err)
		}
	}
	return nil
}

// element returns what a list holds, in any of the shapes that Parquet has had for one.
func element(n pq.Node) (_ pq.Node, isList bool) {
	if n.Repeated() {
		return pq.Required(n), true
	}
	if _, ok := logical(n.Type()).(*format.ListType); !ok {
		return nil, false
	}
	repeated := n.Fields()[0]
	if !repeated.Leaf() && len(repeated.Fields()) == 1 && repeated.Name() != "array" && !strings.HasSuffix(repeated.Name(), "_tuple") {
		return repeated.Fields()[0], true
	}
	return pq.Required(repeated), true
}

// holds reports whether every value of one type is also one of the other.
func holds(to, from pq.Type) bool {
	_, toTime := logical(to).(*format.TimestampType)
	_, fromTime := logical(from).(*format.TimestampType)
	toDecimal, _ := logical(to).(*format.DecimalType)
	fromDecimal, _ := logical(from).(*format.DecimalType)
	switch {
	case to.String() == from.String(), toTime && fromTime, isText(to) && isText(from):
		return true
	case toDecimal != nil && fromDecimal != nil:
		return toDecimal.Scale == fromDecimal.Scale && toDecimal.Precision >= fromDecimal.Precision
	case isInteger(to) && isInteger(from):
		return (unsigned(from) || !unsigned(to)) && valueBits(to) >= valueBits(from)
	}
	return to.Kind() == pq.Double && from.Kind() == pq.Float
}

// valueBits is the width of an integer type, without its sign.
func valueBits(t pq.Type) int {
	bits := t.Length()
	if i, ok := logical(t).(*format.IntType); ok {
		bits = int(i.BitWidth)
	}
	if unsigned(t) {
		return bits
	}
	return bits - 1
}

func describe(n pq.Node) string {
	if _, isList := element(n); isList {
		return "a list"
	}
	if !n.Leaf() {
		return "a group"
	}
	return n.Type().String()
}

func names(group pq.Node) (names []string) {
	for _, f := range group.Fields() {
		names = append(names, f.Name())
	}
	return names
}
