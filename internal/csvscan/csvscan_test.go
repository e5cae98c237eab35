package csvscan

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

type row struct {
	Line  int64
	Cells []string
	Err   error
}

func scanAll(t testing.TB, text string, d Dialect, pieceSize int) (rows []row) {
	c := NewCutter(strings.NewReader(text), 0, 1<<30)
	for {
		p, err := c.Next(d, pieceSize)
		if errors.Is(err, io.EOF) {
			return rows
		} else if err != nil {
			t.Fatal(err)
		}
		for s := NewScanner(p.Text, d); s.Next(); {
			r := row{Line: p.Line + int64(s.Line()), Err: s.Err()}
			for i := 0; i < s.Len() && r.Err == nil; i++ {
				r.Cells = append(r.Cells, s.Cell(i))
			}
			rows = append(rows, r)
		}
	}
}

func TestRows(t *testing.T) {
	comma, padded := Dialect{Separator: ','}, Dialect{Separator: ';', Padded: true}
	for _, c := range []struct {
		d          Dialect
		text, want string
	}{
		{comma, "a,b\r\nc,\rd, e\n\n, ,\nf", "1:a|b 2:c| 3:d| e 6:f"},
		{comma, "\"a\r\n,b\",\"\"\"\"\n\"\"\n", "1:a\r\n,b|\" 3:"},
		{comma, "5\" disk,x\n3\" disk,y", "1:5\" disk|x 2:3\" disk|y"},
		{comma, "\"a\"b,\"c\nd\"\ne", "1:" + ErrAfterQuote.Error() + " 3:e"},
		{comma, "a\n\"b\nc", "1:a 2:" + ErrOpenQuote.Error()},
		{padded, " a ; \" b;\n\" ;c,d\n", "1:a| b;\n|c,d"},
	} {
		var got []string
		for _, r := range scanAll(t, c.text, c.d, 1<<10) {
			if r.Err != nil {
				r.Cells = []string{r.Err.Error()}
			}
			got = append(got, fmt.Sprint(r.Line, ":", strings.Join(r.Cells, "|")))
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%q gave %q, want %q", c.text, got, c.want)
		}
	}
}

// check holds text to three rules: the size of pieces changes nothing, nor does
// the place where reading starts, and what encoding/csv accepts is read the same.
func check(t *testing.T, text string, pieceSize int, padded bool) {
	d := Dialect{',', padded}
	whole := scanAll(t, text, d, len(text)+1)
	if pieces := scanAll(t, text, d, pieceSize); !reflect.DeepEqual(pieces, whole) {
		t.Fatalf("%q in pieces of %d gave %v, but whole %v", text, pieceSize, pieces, whole)
	}
	checkSeek(t, text, d, pieceSize)
	std := csv.NewReader(strings.NewReader(text))
	std.FieldsPerRecord = -1
	want, err := std.ReadAll()
	if err != nil || padded || strings.Contains(text, "\r") {
		return
	}
	var got [][]string
	for _, r := range whole {
		got = append(got, r.Cells)
	}
	blank := func(cells []string) bool { return cells != nil && strings.Trim(strings.Join(cells, ""), " \t") == "" }
	if !slices.EqualFunc(slices.DeleteFunc(got, blank), slices.DeleteFunc(want, blank), slices.Equal) {
		t.Fatalf("%q gave %q, want %q", text, got, want)
	}
}

func TestRandomText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{",", ",", "\n", "\"", "\"\"", ",\"a\nb\",", " ", "-", "\xac", strings.Repeat("x", 31), "\r"}
	for i := range 2000 {
		var text strings.Builder
		for range random.IntN(20) {
			text.WriteString(parts[random.IntN(len(parts)-i%2)])
		}
		check(t, text.String(), 1+random.IntN(16), i%3 == 0)
	}
}

func FuzzScanner(f *testing.F) {
	f.Add("a,\"b\n\"\"c\"\r\n, \"d\" ,e\"", uint8(3), true)
	f.Fuzz(func(t *testing.T, text string, pieceSize uint8, padded bool) {
		check(t, text, int(pieceSize)+1, padded)
	})
}

func TestOpenQuoteDoesNotSwallowALargeFile(t *testing.T) {
	src := strings.NewReader("a\n\"" + strings.Repeat("b\n", 1<<20))
	c := NewCutter(src, 0, 1000)
	var err error
	for err == nil {
		_, err = c.Next(Dialect{Separator: ','}, 64)
	}
	if long, ok := errors.AsType[*LongRowError](err); !ok || long.Line != 2 || src.Size()-int64(src.Len()) > 3000 {
		t.Errorf("got %v with %d bytes unread", err, src.Len())
	}
}

type file struct {
	text string
	read int
}

func (f *file) Section(off, end int64) io.ReadCloser {
	f.read += int(end - off)
	return io.NopCloser(strings.NewReader(f.text[off:]))
}

func rowStarts(text string, from int, d Dialect) (starts []int) {
	for s := NewScanner(text[from:], d); s.Next(); {
		start, _ := s.Span()
		starts = append(starts, from+start)
	}
	return starts
}

func checkSeek(t *testing.T, text string, d Dialect, step int) {
	all := rowStarts(text, 0, d)
	for from := step % 7; from < len(text); from += 7 {
		x := NewIndex(d, 0, len(text))
		x.lookBack = int64(step)
		at, err := x.Seek(&file{text: text}, int64(from))
		got := rowStarts(text, int(at), d)
		passed := all[:max(len(all)-len(got), 0)]
		if err != nil || !slices.Equal(got, all[len(passed):]) || len(passed) > 0 && slices.Max(passed) >= from {
			t.Fatalf("%q from %d has rows at %v (%v), but from its start at %v", text, from, got, err, all)
		}
	}
}

func TestSeekLooksBackNoFurtherThanItMust(t *testing.T) {
	const maxRow, from = 100 << 10, 1 << 20
	for row, most := range map[string]int{"1,\"a\nb\"\n": 20 << 10, "1,plain\n": 2 * maxRow, "1,\"\",ab\n": 2 * maxRow} {
		f := &file{text: strings.Repeat(row, from)}
		x := NewIndex(Dialect{Separator: ','}, 0, maxRow)
		if at, err := x.Seek(f, from+6); at != from || err != nil || f.read > most {
			t.Errorf("%q: found %d (%v) after reading %d bytes", row, at, err, f.read)
		}
		x.Note(from+6, from+8)
		if at, err := x.Seek(nil, from+7); at != from+8 || err != nil {
			t.Errorf("%q: found %d (%v) instead of the noted row", row, at, err)
		}
	}
}
