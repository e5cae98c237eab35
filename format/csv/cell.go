package csv

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/faro-mapreduce/faro/field"
	"github.com/faro-mapreduce/faro/internal/column"
)

// A parser stores the content of a cell in the field that it was made for.
type parser func(cell string) error

var (
	errEmpty = errors.New(`the cell is empty; to allow that, make the field a pointer or tag it ",optional"`)
	errRange = errors.New("the number does not fit the field")
)

// newParser returns the parser for v, or nil if its type has no form as a cell.
func newParser(v reflect.Value, optional bool, n notation) parser {
	if v.Kind() == reflect.Pointer {
		scratch, commit := column.Indirect(v)
		parse := newValueParser(scratch, n)
		if parse == nil {
			return nil
		}
		return zeroIfEmpty(v, func(cell string) error {
			defer commit()
			return parse(cell)
		})
	}
	parse := newValueParser(v, n)
	if parse != nil && optional {
		return zeroIfEmpty(v, parse)
	}
	return parse
}

func zeroIfEmpty(v reflect.Value, parse parser) parser {
	return func(cell string) error {
		if cell != "" {
			if err := parse(cell); !errors.Is(err, errEmpty) {
				return err
			}
		}
		v.SetZero()
		return nil
	}
}

func newValueParser(v reflect.Value, n notation) parser {
	switch p := v.Addr().Interface().(type) {
	case *time.Time:
		return trimmed(func(cell string) (err error) {
			*p, err = parseTime(cell)
			return err
		})
	case encoding.TextUnmarshaler:
		return func(cell string) error {
			v.SetZero() // or it might reuse memory that the last record still has
			return p.UnmarshalText([]byte(n.text(cell)))
		}
	}
	switch {
	case v.Kind() == reflect.String:
		p := column.Pointer[string](v)
		return func(cell string) error {
			*p = n.text(cell)
			return nil
		}
	case v.Kind() == reflect.Bool:
		p := column.Pointer[bool](v)
		return trimmed(func(cell string) (err error) {
			if *p, err = strconv.ParseBool(cell); err != nil {
				return errors.New("neither true nor false")
			}
			return nil
		})
	case v.CanInt(), v.CanUint():
		return intParser(v, n)
	case v.CanFloat():
		return floatParser(v, n)
	}
	return nil
}

func trimmed(parse parser) parser {
	return func(cell string) error {
		if cell = strings.TrimSpace(cell); cell == "" {
			return errEmpty
		}
		return parse(cell)
	}
}

func intParser(v reflect.Value, n notation) parser {
	set := column.IntSetter(v)
	slow := trimmed(func(cell string) error {
		number, err := n.plain(cell)
		if err != nil {
			return err
		}
		if whole, fraction, _ := strings.Cut(number, "."); strings.Trim(fraction, "0") == "" {
			number = whole
		}
		if u, err := strconv.ParseUint(number, 10, v.Type().Bits()); err == nil && v.CanUint() {
			v.SetUint(u)
			return nil
		}
		switch i, err := strconv.ParseInt(number, 10, 64); {
		case errors.Is(err, strconv.ErrSyntax):
			return errors.New("not a whole number")
		case err != nil || !set(i):
			return errRange
		}
		return nil
	})
	return func(cell string) error {
		if i, err := field.Int(cell); err == nil && set(int64(i)) {
			return nil
		}
		return slow(cell)
	}
}

func floatParser(v reflect.Value, n notation) parser {
	set := column.FloatSetter(v)
	slow := trimmed(func(cell string) error {
		number, err := n.plain(cell)
		if err != nil {
			return err
		}
		switch f, err := strconv.ParseFloat(number, 64); {
		case errors.Is(err, strconv.ErrSyntax):
			return errors.New("not a number")
		case err != nil || !set(f):
			return errRange
		}
		return nil
	})
	return func(cell string) error {
		if n.pointIsDecimal(cell) {
			if f, err := field.Float(cell); err == nil && set(f) {
				return nil
			}
		}
		return slow(cell)
	}
}

// parseTime reads ISO 8601 and its SQL spelling. A time without a zone is in UTC.
func parseTime(cell string) (time.Time, error) {
	cell = strings.Replace(cell, " ", "T", 1)
	const seconds = "2006-01-02T15:04:05"
	for _, layout := range []string{time.DateOnly, time.RFC3339, seconds, seconds + "Z07", seconds + "Z0700", "2006-01-02T15:04"} {
		if len(cell) == len(time.DateOnly) || layout != time.DateOnly {
			if t, err := time.ParseInLocation(layout, cell, time.UTC); err == nil {
				return t, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("not a time like %s; for another form, give the field a type with UnmarshalText", time.DateTime)
}
