package check

import (
	"iter"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A precision is how far rounding may move a kind of number.
type precision struct {
	ofResult float64 // as a share of the number itself
	ofTerms  float64 // as a share of the numbers that were added up to make it
}

var (
	double = precision{1e-9, 1e-13}
	single = precision{1e-4, 1e-5}
	// Scripts pass numbers on as text, and awk prints six digits.
	printed = precision{2e-5, 1e-5}
)

func precisionOf(k reflect.Kind) precision {
	if k == reflect.Float32 || k == reflect.Complex64 {
		return single
	}
	return double
}

// A tolerance is the room for rounding that a computation's inputs call for.
// A total near zero has the rounding errors of its terms, however small it is itself.
type tolerance struct {
	noise    float64 // absolute
	relative float64 // that of the coarsest input
}

// termsPerTolerance is the length of a sum whose worst rounding errors a tolerance covers.
const termsPerTolerance = 150

func toleranceFor(inputs iter.Seq[any]) (t tolerance, n int) {
	for v := range inputs {
		t.observe(reflect.ValueOf(v), 0)
		n++
	}
	return t, n
}

func (t *tolerance) add(x float64, p precision) {
	if !math.IsInf(x, 0) && !math.IsNaN(x) {
		t.noise += math.Abs(x) * p.ofTerms
		t.relative = max(t.relative, p.ofResult)
	}
}

// observe adds every fractional number in v. Inputs were decoded from bytes, so they have no cycles, but their decoder may be the user's.
func (t *tolerance) observe(v reflect.Value, depth int) {
	const maxDepth = 16
	if depth++; depth > maxDepth {
		return
	}
	if isText(v) {
		if s := text(v); strings.Contains(s, ".") {
			for _, number := range numbers().FindAllString(s, -1) {
				if x, whole := parseNumber(number); !whole {
					t.add(x, printed)
				}
			}
		}
		return
	}
	switch v.Kind() {
	case reflect.Float32, reflect.Float64:
		t.add(v.Float(), precisionOf(v.Kind()))
	case reflect.Complex64, reflect.Complex128:
		t.add(math.Hypot(real(v.Complex()), imag(v.Complex())), precisionOf(v.Kind()))
	case reflect.Pointer, reflect.Interface:
		t.observe(v.Elem(), depth)
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			t.observe(v.Index(i), depth)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			t.observe(v.Field(i), depth)
		}
	case reflect.Map:
		for it := v.MapRange(); it.Next(); {
			t.observe(it.Value(), depth)
		}
	default:
	}
}

func (t tolerance) close(a, b float64, p precision) bool {
	if a == b || math.IsNaN(a) && math.IsNaN(b) {
		return true
	}
	gap := math.Abs(a - b)
	return !math.IsInf(gap, 0) && gap <= t.noise+max(t.relative, p.ofResult)*max(math.Abs(a), math.Abs(b))
}

// closeText reports whether a and b differ only by the rounding of numbers printed in them.
func (t tolerance) closeText(a, b string) bool {
	for a != b {
		i, j := numbers().FindStringIndex(a), numbers().FindStringIndex(b)
		if i == nil || j == nil || a[:i[0]] != b[:j[0]] {
			return false
		}
		if m, n := a[i[0]:i[1]], b[j[0]:j[1]]; m != n {
			x, xWhole := parseNumber(m)
			y, yWhole := parseNumber(n)
			if xWhole && yWhole {
				if t.relative == 0 || math.Abs(x-y) > t.noise { // with fractional inputs, these may be rounded too
					return false
				}
			} else if !t.close(x, y, printed) {
				return false
			}
		}
		a, b = a[i[1]:], b[j[1]:]
	}
	return true
}

var numbers = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-?\d+(\.\d+)?([eE][-+]\d+)?`) })

func parseNumber(s string) (x float64, whole bool) {
	x, _ = strconv.ParseFloat(s, 64) // out of range gives an infinity, which is close to nothing finite
	return x, !strings.ContainsAny(s, ".eE")
}

func isText(v reflect.Value) bool {
	return v.Kind() == reflect.String || v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8
}

func text(v reflect.Value) string {
	if v.Kind() == reflect.String {
		return v.String()
	}
	return string(v.Bytes())
}
