package parquet

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// Print writes each row as a line of JSON. The library can give rows as maps,
// but those have no order, times as bare numbers and decimals as float32.
func (f *File) Print(w io.Writer) error {
	return Guard(func() error {
		row := newPrinter(pq.Required(f.Schema()), 0, 0)
		for _, group := range f.RowGroups() {
			if err := printGroup(w, group, row); err != nil {
				return err
			}
		}
		return nil
	})
}

func printGroup(w io.Writer, group pq.RowGroup, printRow printer) (err error) {
	reader := group.Rows()
	defer func() { err = cmp.Or(err, reader.Close()) }()
	rows, columns := make([]pq.Row, 64), make([][]pq.Value, len(group.ColumnChunks()))
	var text []byte
	for left := group.NumRows(); left > 0; {
		n, err := reader.ReadRows(rows[:min(left, int64(len(rows)))])
		if left -= int64(n); err != nil && left > 0 {
			return noEOF(err)
		}
		text = text[:0]
		for _, row := range rows[:n] {
			row.Range(func(i int, values []pq.Value) bool {
				columns[i] = values
				return true
			})
			text = append(printRow(text, columns), '\n')
		}
		if _, err := w.Write(text); err != nil {
			return err
		}
	}
	return nil
}

// A printer appends one value of a node, given its share of each column below it.
type printer func(dst []byte, columns [][]pq.Value) []byte

// newPrinter takes the definition and repetition levels of the node's parent.
func newPrinter(n pq.Node, defined, repeated int) printer {
	switch {
	case n.Optional():
		present := newPrinter(pq.Required(n), defined+1, repeated)
		return func(dst []byte, columns [][]pq.Value) []byte {
			if columns[0][0].DefinitionLevel() <= defined {
				return append(dst, "null"...)
			}
			return present(dst, columns)
		}
	case n.Leaf() && !n.Repeated():
		t := n.Type()
		return func(dst []byte, columns [][]pq.Value) []byte { return appendValue(dst, t, columns[0][0]) }
	}
	if e, isList := element(n); isList {
		return listPrinter(newPrinter(e, defined+1, repeated+1), defined, repeated)
	}
	if _, isMap := logical(n.Type()).(*format.MapType); isMap {
		return newPrinter(n.Fields()[0], defined, repeated) // a list of keys and values
	}
	return groupPrinter(n, defined, repeated)
}

func listPrinter(element printer, defined, repeated int) printer {
	startsElement := func(v pq.Value) bool { return v.RepetitionLevel() <= repeated+1 }
	return func(dst []byte, columns [][]pq.Value) []byte {
		if columns[0][0].DefinitionLevel() <= defined {
			return append(dst, "[]"...)
		}
		rest, one := slices.Clone(columns), slices.Clone(columns)
		for before := byte('['); len(rest[0]) > 0; before = ',' {
			for i, values := range rest {
				end := cmp.Or(slices.IndexFunc(values[1:], startsElement)+1, len(values))
				one[i], rest[i] = values[:end], values[end:]
			}
			dst = element(append(dst, before), one)
		}
		return append(dst, ']')
	}
}

func groupPrinter(n pq.Node, defined, repeated int) printer {
	type member struct {
		label []byte
		width int
		print printer
	}
	var members []member
	for i, f := range n.Fields() {
		label := appendJSON([]byte(",")[:min(i, 1)], f.Name())
		members = append(members, member{append(label, ':'), width(f), newPrinter(f, defined, repeated)})
	}
	return func(dst []byte, columns [][]pq.Value) []byte {
		dst = append(dst, '{')
		for _, m := range members {
			dst, columns = m.print(append(dst, m.label...), columns[:m.width]), columns[m.width:]
		}
		return append(dst, '}')
	}
}

// width counts the columns below n.
func width(n pq.Node) (sum int) {
	if n.Leaf() {
		return 1
	}
	for _, f := range n.Fields() {
		sum += width(f)
	}
	return sum
}

func appendValue(dst []byte, t pq.Type, v pq.Value) []byte {
	const clock = "15:04:05.999999999"
	switch l := logical(t).(type) {
	case *format.DateType:
		return appendJSON(dst, date(v.Int32()).Format(time.DateOnly))
	case *format.TimeType:
		return appendJSON(dst, sinceEpoch(v.Int64(), l.Unit.Value.Duration()).Format(clock))
	case *format.TimestampType:
		layout := time.DateOnly + "T" + clock
		if l.IsAdjustedToUTC {
			layout = time.RFC3339Nano
		}
		return appendJSON(dst, sinceEpoch(v.Int64(), l.Unit.Value.Duration()).Format(layout))
	case *format.UUIDType:
		b := v.ByteArray()
		return fmt.Appendf(dst, `"%x-%x-%x-%x-%x"`, b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	case *format.DecimalType:
		n := big.NewInt(v.Int64())
		if t.Kind() != pq.Int32 && t.Kind() != pq.Int64 {
			n = twosComplement(v.ByteArray())
		}
		scale := min(l.Scale, math.MaxInt8) // more is damage, and would take for ever
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
		return append(dst, new(big.Rat).SetFrac(n, unit).FloatString(int(scale))...)
	}
	switch kind := t.Kind(); {
	case kind == pq.Boolean:
		return strconv.AppendBool(dst, v.Boolean())
	case kind == pq.Int32 && unsigned(t):
		return strconv.AppendUint(dst, uint64(v.Uint32()), 10)
	case unsigned(t):
		return strconv.AppendUint(dst, v.Uint64(), 10)
	case kind == pq.Int32, kind == pq.Int64:
		return strconv.AppendInt(dst, v.Int64(), 10)
	case kind == pq.Int96:
		return appendJSON(dst, julian(v.Int96()).Format(time.RFC3339Nano))
	case kind == pq.Float:
		return appendJSON(dst, v.Float())
	case kind == pq.Double:
		return appendJSON(dst, v.Double())
	case kind == pq.ByteArray && utf8.Valid(v.ByteArray()):
		return appendJSON(dst, string(v.ByteArray()))
	}
	return fmt.Appendf(dst, `"% x"`, v.ByteArray())
}

// appendJSON gives NaN and the infinities, which JSON lacks, as strings.
func appendJSON(dst []byte, v any) []byte {
	b := bytes.NewBuffer(dst)
	e := json.NewEncoder(b)
	if e.SetEscapeHTML(false); e.Encode(v) != nil {
		return fmt.Appendf(dst, `"%v"`, v)
	}
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}
