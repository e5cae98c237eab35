package aggregate

import (
	"strings"
	"testing"
)

// fold passes values through a table of the given limit, and folds what comes out.
func fold(key string, values []string, limit int) (string, error) {
	f, id, err := New(key)
	if err != nil {
		return "", err
	}
	var partials []string
	table := NewTable(limit, func(_, value string) { partials = append(partials, value) })
	for _, value := range values {
		if err := table.Add(key, value); err != nil {
			return "", err
		}
	}
	table.Flush()
	for _, value := range partials {
		if err := f.Add(value); err != nil {
			return "", err
		}
	}
	result, err := f.Result()
	return id + "=" + result, err
}

func TestFolds(t *testing.T) {
	const largest = "9223372036854775807"
	for _, c := range []struct{ key, values, want string }{
		{"LongValueSum:a:b", "1,+2,-7,0", "a:b=-4"},
		{"longvaluesum:", largest + "," + largest + ",-" + largest + ",-1", "=9223372036854775806"},
		{"LongValueMax:a", "-5,-3,-9", "a=-3"},
		{"LongValueMin:a", "5,3,9", "a=3"},
		{"DoubleValueSum:a", "1, 1.5 ,.5d", "a=3.0"},
		{"DoubleValueSum:a", "1e7,2e7", "a=3.0E7"},
		{"DoubleValueSum:a", "1e999,1", "a=Infinity"},
		{"StringValueMax:a", "z,\uffff,😀", "a=\uffff"},
		{"StringValueMin:a", "b,ab,a", "a=a"},
		{"UniqValueCount:a", "x,y,x,,y", "a=3"},
		{"ValueHistogram:a", "x,x,y\t5,t\tab\t2,z\t2,y\t2,w\t2", "a=5\t2\t2\t7\t3.0\t2.0"},

		{"LongValueSum", "1", "is not TYPE:ID"},
		{"Mean:a", "1", "is not TYPE:ID"},
		{"LongValueSum:a", " 1", `" 1" is not a 64-bit integer`},
		{"LongValueSum:a", largest + ",1", "9223372036854775808 overflows"},
		{"DoubleValueSum:a", "", `"" is not a number`},
		{"ValueHistogram:a", "x\ty", `"y" is not a 64-bit integer`},
	} {
		for _, limit := range []int{0, 1 << 20} {
			got, err := fold(c.key, strings.Split(c.values, ","), limit)
			if err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s of %q, limit %d: got %q, %v; want %q", c.key, c.values, limit, got, err, c.want)
			}
		}
	}
}

func TestTableEmptiesAtItsLimit(t *testing.T) {
	emitted := 0
	table := NewTable(10<<10, func(string, string) { emitted++ })
	for i := range 100 {
		if err := table.Add("UniqValueCount:a", strings.Repeat("x", 1000+i)); err != nil {
			t.Fatal(err)
		}
	}
	if emitted < 90 {
		t.Errorf("a table of 10 KiB still holds %d values of 1 KB", 100-emitted)
	}
}
