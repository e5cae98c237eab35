package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/internal/store"
)

// model finds the records of a text one byte at a time.
func model(text, delimiter string) (records []record) {
	ends := []string{delimiter}
	if delimiter == "" {
		ends = []string{"\r\n", "\n", "\r"}
	}
	start := len(text) - len(strings.TrimPrefix(text, "\ufeff"))
	for at := start; at < len(text); {
		i := slices.IndexFunc(ends, func(end string) bool { return strings.HasPrefix(text[at:], end) })
		if i < 0 {
			at++
			continue
		}
		records = append(records, record{text[start:at], int64(start), int64(len(records) + 1)})
		at += len(ends[i])
		start = at
	}
	if start < len(text) {
		records = append(records, record{text[start:], int64(start), int64(len(records) + 1)})
	}
	return records
}

// checkSplits reads text in ranges of the given size, and compares with the model.
func checkSplits(t *testing.T, text string, o Options, splitSize int64) {
	t.Helper()
	f := inMemory("text", text).File
	if !Splittable(f, o) {
		splitSize = f.Size + 1
	}
	var got []record
	var err error
	for from := int64(0); from < f.Size && err == nil; from += splitSize {
		var part []record
		part, err = read(t.Context(), f, from, from+splitSize, o)
		if len(part) > 0 && (part[0].offset < from || part[len(part)-1].offset >= from+splitSize) {
			t.Fatalf("%q with %+v: the %d bytes from %d yield %v", text, o, splitSize, from, part)
		}
		got = append(got, part...)
	}

	want := model(text, o.Delimiter)
	if i := slices.IndexFunc(want, func(r record) bool { return o.MaxRecord > 0 && len(r.text) > o.MaxRecord }); i >= 0 {
		place := fmt.Sprintf("%s:%d:", f.Path, want[i].line)
		if Splittable(f, o) {
			place = fmt.Sprintf("%s, at byte %d:", f.Path, want[i].offset)
		}
		if !errors.Is(err, ErrTooLong) || !strings.HasPrefix(err.Error(), place) {
			t.Fatalf("%q with %+v in splits of %d: error %v, want one at %s", text, o, splitSize, err, place)
		}
		return
	}
	if err == nil && Splittable(f, o) {
		err = number(t.Context(), f, o, got)
	}
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("%q with %+v in splits of %d:\n got %v, error %v\nwant %v", text, o, splitSize, got, err, want)
	}
}

func number(ctx context.Context, f store.File, o Options, records []record) error {
	var offsets []int64
	for _, r := range records {
		offsets = append(offsets, r.offset)
	}
	lines, err := LineNumbers(ctx, f, o, offsets)
	for i, line := range lines {
		records[i].line = line
	}
	return err
}

func TestSameRecordsAtEverySplitAndBlockSize(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	bits := []string{"a", "a", "b", "c", "ab", "\n", "\r", "\r\n", "\ufeff", "\xff"}
	delimiters := []string{"", "", "", "\n", "a", "ab", "\r\n", "abc", "aa", "aba", "\xbfa", "\ufeff"}
	for range 1500 {
		var text string
		for range rng.IntN(14) {
			text += bits[rng.IntN(len(bits))]
		}
		o := Options{Delimiter: delimiters[rng.IntN(len(delimiters))], MaxRecord: max(0, rng.IntN(24)-16)}
		for _, o.BlockSize = range []int{1, 2, 3, 7, 0} {
			for _, splitSize := range []int64{1, 2, 3, 5, 100} {
				checkSplits(t, text, o, splitSize)
			}
		}
	}
}

func TestLineEndsAtEveryDistance(t *testing.T) {
	for _, end := range []string{"\n", "\r", "\r\n"} {
		var text strings.Builder
		for n := range 530 {
			text.WriteString(strings.Repeat("\x8a", n) + end)
		}
		checkSplits(t, text.String(), Options{}, 50_000)
		checkSplits(t, text.String(), Options{BlockSize: 100}, 333)
	}
}

func FuzzReader(f *testing.F) {
	f.Add("\ufeffone\r\ntwo\rthree\n\nfour", "", uint8(3), uint8(4), uint8(0))
	f.Add("aaabaaaa", "aa", uint8(1), uint8(1), uint8(2))
	f.Fuzz(func(t *testing.T, text, delimiter string, blockSize, splitSize, maxRecord uint8) {
		o := Options{Delimiter: delimiter, Encoding: "utf-8", BlockSize: int(blockSize), MaxRecord: int(maxRecord)}
		checkSplits(t, text, o, int64(splitSize)+1)
	})
}

func TestLineNumbersOfSomeRecords(t *testing.T) {
	f := inMemory("text", "a\r\nb\rc\n\nd\ne").File
	got, err := LineNumbers(t.Context(), f, Options{BlockSize: 4}, []int64{3, 3, 10})
	if want := []int64{2, 2, 6}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and error %v, want %v", got, err, want)
	}
	_, err = LineNumbers(t.Context(), f, Options{}, []int64{50})
	wantError(t, err, f.Path, "no record starts at byte 50")
}

func TestSplittable(t *testing.T) {
	plain := store.File{Path: "a.txt", Size: 10}
	for _, test := range []struct {
		file store.File
		opts Options
		want bool
	}{
		{plain, Options{}, true},
		{plain, Options{Delimiter: "\r\n", Encoding: "UTF-8"}, true},
		{plain, Options{Delimiter: "\n\n"}, false},
		{plain, Options{Encoding: "gbk"}, false},
		{store.File{Path: "a.GZ", Size: 10}, Options{}, false},
		{store.File{Path: "-", Size: -1}, Options{}, false},
	} {
		if got := Splittable(test.file, test.opts); got != test.want {
			t.Errorf("Splittable(%v, %+v) = %v", test.file, test.opts, got)
		}
	}
}

func TestSplitsOfAHugeLineReadItAboutTwice(t *testing.T) {
	const size, splitSize = 4 << 20, 32 << 10
	f := inMemory("text", strings.Repeat("x", size))
	records := 0
	for from := int64(0); from < size; from += splitSize {
		part, err := read(t.Context(), f.File, from, from+splitSize, Options{})
		if err != nil {
			t.Fatal(err)
		}
		records += len(part)
	}
	if records != 1 || f.served > 3*size {
		t.Errorf("%d records from reading %d bytes of a file of %d", records, f.served, size)
	}
}

func TestLongRecordTakesLinearMemory(t *testing.T) {
	const size = 1 << 20
	f := inMemory("text", strings.Repeat("x", size)).File
	if n := allocated(t, f, Options{BlockSize: 64}); n > 5*size {
		t.Errorf("allocated %d bytes for a record of %d", n, size)
	}
}

func TestSmallFileGetsASmallBlock(t *testing.T) {
	if n := allocated(t, inMemory("text", "one line\n").File, Options{}); n > 8<<10 {
		t.Errorf("allocated %d bytes", n)
	}
}

func TestEndlessLineIsRefusedEarly(t *testing.T) {
	member := compressed(t, "gzip", strings.Repeat("x", 1<<20))
	f := inMemory("bomb.gz", compressed(t, "gzip", "one\ntwo\n")+strings.Repeat(member, 1000))
	_, err := read(t.Context(), f.File, 0, 0, Options{MaxRecord: 1 << 20})
	wantError(t, err, "bomb.gz:3:", "limit of 1.0 MiB")
	if f.served > f.Size/4 {
		t.Errorf("read %d of %d bytes", f.served, f.Size)
	}
}

func TestReadFailureAtEveryByte(t *testing.T) {
	text := strings.Repeat("some words\n", 60)
	for name, content := range map[string]string{"text": text, "text.gz": compressed(t, "gzip", text)} {
		f := inMemory(name, content)
		for f.failAt = 0; f.failAt <= f.Size; f.failAt++ {
			if _, err := read(t.Context(), f.File, 0, f.Size+1, Options{BlockSize: 50}); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%s fails at byte %d: error %v", name, f.failAt, err)
			}
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	f := inMemory("text", "a\nb\n").File
	r, err := Open(ctx, f, 0, f.Size, Options{})
	if err != nil {
		t.Fatal(err)
	}
	cancel()
	if _, err := r.Next(); !errors.Is(errors.Join(err, r.Close()), context.Canceled) {
		t.Errorf("error %v", err)
	}
}

func BenchmarkReader(b *testing.B) {
	for _, test := range []struct {
		length int
		end    string
	}{{14, "\n"}, {14, "\r\n"}, {35, "\n"}, {135, "\n"}} {
		rng := rand.New(rand.NewPCG(5, 6))
		var text strings.Builder
		for text.Len() < 32<<20 {
			text.WriteString(strings.Repeat("x", test.length-7+rng.IntN(13)) + test.end)
		}
		f := onDisk(b, "text", text.String())
		b.Run(fmt.Sprintf("%d%q", test.length, test.end), func(b *testing.B) {
			b.SetBytes(f.Size)
			lines := 0
			for b.Loop() {
				lines += countRecords(b, f, Options{})
			}
			b.ReportMetric(float64(b.Elapsed())/float64(lines), "ns/line")
		})
	}
}
