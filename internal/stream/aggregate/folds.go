package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/faro-mapreduce/faro/internal/seqfile"
)

func parseLong(s string) (int64, error) {
	n, err := strconv.ParseInt(s, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%.100q is not a 64-bit integer", s)
	}
	return n, nil
}

func formatLong(n int64) string { return strconv.FormatInt(n, 10) }

func formatDouble(f float64) string { return string(seqfile.AppendJavaFloat(nil, f, 64)) }

// A longSum sets its sum aside rather than overflow, so that only the total has
// to fit, wherever tasks begin and end.
type longSum struct {
	sum   int64
	aside []int64
}

func (s *longSum) Add(value string) error {
	n, err := parseLong(value)
	if (s.sum+n > s.sum) != (n > 0) {
		s.aside, s.sum = append(s.aside, s.sum), 0
	}
	s.sum += n
	return err
}

func (s *longSum) Result() (string, error) {
	if len(s.aside) == 0 {
		return formatLong(s.sum), nil
	}
	total := big.NewInt(s.sum)
	for _, n := range s.aside {
		total.Add(total, big.NewInt(n))
	}
	if !total.IsInt64() {
		return "", fmt.Errorf("the sum %v overflows a 64-bit integer", total)
	}
	return total.String(), nil
}

func (s *longSum) partials() []string {
	values := []string{formatLong(s.sum)}
	for _, n := range s.aside {
		values = append(values, formatLong(n))
	}
	return values
}

func (s *longSum) size() int { return 8 * cap(s.aside) }

type longExtreme struct {
	sign int
	seen bool
	best int64
}

func (e *longExtreme) Add(value string) error {
	n, err := parseLong(value)
	if !e.seen || cmp.Compare(n, e.best) == e.sign {
		e.seen, e.best = true, n
	}
	return err
}

func (e *longExtreme) Result() (string, error) { return formatLong(e.best), nil }
func (e *longExtreme) partials() []string      { return []string{formatLong(e.best)} }
func (e *longExtreme) size() int               { return 0 }

type doubleSum struct{ sum float64 }

// Add allows what Java does: white space around the number, and a type letter after it.
func (s *doubleSum) Add(value string) error {
	number := strings.TrimSpace(value)
	if n := len(number) - 1; n > 0 && strings.IndexByte("dDfF", number[n]) >= 0 && number[n-1] <= '9' {
		number = number[:n]
	}
	f, err := strconv.ParseFloat(number, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return fmt.Errorf("%.100q is not a number", value)
	}
	s.sum += f
	return nil
}

func (s *doubleSum) Result() (string, error) { return formatDouble(s.sum), nil }
func (s *doubleSum) partials() []string      { return []string{formatDouble(s.sum)} }
func (s *doubleSum) size() int               { return 0 }

type stringExtreme struct {
	sign int
	seen bool
	best string
}

func (e *stringExtreme) Add(value string) error {
	if !e.seen || compareUTF16(value, e.best) == e.sign {
		e.seen, e.best = true, strings.Clone(value)
	}
	return nil
}

func (e *stringExtreme) Result() (string, error) { return e.best, nil }
func (e *stringExtreme) partials() []string      { return []string{e.best} }
func (e *stringExtreme) size() int               { return len(e.best) }

// compareUTF16 orders UTF-8 as Java orders strings: by their UTF-16, in which
// U+E000 to U+FFFF, whose first bytes are ee and ef, come last.
func compareUTF16(a, b string) int {
	rank := func(c byte) int {
		if c == 0xee || c == 0xef {
			return 0x100 + int(c)
		}
		return int(c)
	}
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return cmp.Compare(rank(a[i]), rank(b[i]))
		}
	}
	return cmp.Compare(len(a), len(b))
}

// A tally counts items.
type tally struct {
	counts map[string]*int64 // a pointer, since assigning to an entry replaces its key too
	bytes  int
}

func (t *tally) add(item string, n int64) {
	count := t.counts[item]
	if count == nil {
		if count = new(int64); t.counts == nil {
			t.counts = map[string]*int64{}
			t.bytes += 4 * entrySize
		}
		t.counts[strings.Clone(item)] = count
		t.bytes += entrySize + len(item)
	}
	*count += n
}

func (t *tally) size() int { return t.bytes }

type distinct struct{ tally }

func (d *distinct) Add(value string) error  { d.add(value, 1); return nil }
func (d *distinct) Result() (string, error) { return strconv.Itoa(len(d.counts)), nil }
func (d *distinct) partials() []string      { return slices.Collect(maps.Keys(d.counts)) }

type histogram struct{ tally }

// Add takes an item, or an item, a tab and a count.
func (h *histogram) Add(value string) (err error) {
	item, n := value, int64(1)
	if tab := strings.LastIndexByte(value, '\t'); tab >= 0 {
		item = value[:tab]
		n, err = parseLong(value[tab+1:])
	}
	h.add(item, n)
	return err
}

// Result gives the number of items, then the minimum, upper median, maximum,
// mean and population standard deviation of their counts.
func (h *histogram) Result() (string, error) {
	var counts []int64
	var sum int64
	for _, n := range h.counts {
		counts, sum = append(counts, *n), sum+*n
	}
	slices.Sort(counts)
	n := len(counts)
	mean, squares := float64(sum)/float64(n), 0.0
	for _, count := range counts {
		d := float64(count) - mean
		squares += float64(d * d) // the conversion forbids a fused multiply-add, which rounds unlike Java
	}
	return fmt.Sprintf("%d\t%d\t%d\t%d\t%s\t%s", n, counts[0], counts[n/2], counts[n-1],
		formatDouble(mean), formatDouble(math.Sqrt(squares/float64(n)))), nil
}

func (h *histogram) partials() (values []string) {
	for item, n := range h.counts {
		values = append(values, item+"\t"+formatLong(*n))
	}
	return values
}
