package seqfile

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/faro-mapreduce/faro/internal/compress"
)

type record [2]string

type memFile []byte

func (f memFile) Section(off, _ int64) io.ReadCloser {
	return io.NopCloser(bytes.NewReader(f[min(off, int64(len(f))):]))
}

func header(t testing.TB, codec string, blocks bool) Header {
	c, err := compress.ByName(codec)
	if err != nil {
		t.Fatal(err)
	}
	return Header{Text, Bytes, c, blocks}
}

func modes(t testing.TB) map[string]Header {
	return map[string]Header{
		"plain":  header(t, "none", false),
		"record": header(t, "snappy", false),
		"block":  header(t, "snappy", true),
	}
}

func write(t testing.TB, h Header, records []record) memFile {
	var file bytes.Buffer
	w := NewWriter(&file, h, 2)
	for _, r := range records {
		if err := w.Append([]byte(r[0]), []byte(r[1])); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// read reads a file in the ranges that the cuts divide it into.
func read(f File, cuts ...int64) (records []record, _ error) {
	var start int64
	for _, end := range append(cuts, -1) {
		r, err := NewReader(f, start, end, 1<<20)
		for err == nil {
			var key, value []byte
			if key, value, err = r.Next(); err == nil {
				records = append(records, record{string(key), string(value)})
			}
		}
		if !errors.Is(err, io.EOF) {
			return nil, err
		}
		start = end
	}
	return records, nil
}

func randomRecords(n, maxSize int) []record {
	source := rand.NewChaCha8([32]byte{})
	records := make([]record, n)
	for i := range records {
		value := make([]byte, rand.New(source).IntN(maxSize))
		_, _ = source.Read(value)
		records[i] = record{fmt.Sprint(i), string(value)}
	}
	return records
}

func TestEveryCodecRoundTrips(t *testing.T) {
	for _, codec := range []string{"gzip", "bzip2", "zstd", "deflate", "snappy", "lz4"} {
		for _, blocks := range []bool{false, true} {
			for _, want := range [][]record{nil, {{"", ""}}, randomRecords(5, 300)} {
				got, err := read(write(t, header(t, codec, blocks), want))
				if err != nil || !slices.Equal(got, want) {
					t.Errorf("%s, blocks %v: read %d of %d records, %v", codec, blocks, len(got), len(want), err)
				}
			}
		}
	}
}

func TestRangesShareOutEveryRecordOnce(t *testing.T) {
	want := randomRecords(300, 15_000)
	for name, h := range modes(t) {
		file := write(t, h, want)
		first := int64(len(h.appendTo(nil)))
		marker := append([]byte(escape), file[first:first+syncSize]...)
		last := int64(bytes.LastIndex(file, marker))
		if bytes.Count(file, marker) < 3 {
			t.Fatalf("%s: too few markers to test with", name)
		}
		var even []int64
		for cut := int64(70_001); cut < int64(len(file)); cut += 70_001 {
			even = append(even, cut)
		}
		body := first + syncSize
		for _, cuts := range [][]int64{even, {1, 9}, {body - 1, body, body + 1}, {last - 1, last, last + 1}, {last + 19, last + 20}} {
			if got, err := read(file, cuts...); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s cut at %v: read %d of %d records, %v", name, cuts, len(got), len(want), err)
			}
		}
	}
}

func TestFileInsideAFile(t *testing.T) {
	h := header(t, "none", false)
	inner := randomRecords(40, 15_000)
	nested := record{"inner", string(write(t, h, inner))}

	want := []record{nested}
	if got, err := read(write(t, h, want), 50_000); err != nil || !slices.Equal(got, want) {
		t.Errorf("read %d records, %v", len(got), err)
	}
	// With the same first record, both files have the same marker.
	if _, err := read(write(t, h, []record{inner[0], nested}), 50_000); err == nil || !strings.Contains(err.Error(), "marker inside") {
		t.Errorf("a false marker gave %v", err)
	}
}

func TestCutOffFileIsAnError(t *testing.T) {
	records := randomRecords(3, 20)
	for name, h := range modes(t) {
		whole := map[int]bool{len(write(t, h, nil)): true}
		for n := 1; n < len(records) && !h.Blocks; n++ {
			whole[len(write(t, h, records[:n]))] = true
		}
		file := write(t, h, records)
		for size := range file {
			if _, err := read(file[:size]); (err == nil) != whole[size] {
				t.Errorf("%s cut to %d of %d bytes: %v", name, size, len(file), err)
			}
		}
	}
}

func TestDamageToAChecksummedBlockNeverChangesARecord(t *testing.T) {
	want := randomRecords(3, 20)
	file := write(t, header(t, "deflate", true), want)
	for i := range file {
		file[i] ^= 4
		if got, err := read(file); err == nil && !slices.Equal(got, want) {
			t.Errorf("damage at byte %d went unnoticed", i)
		}
		file[i] ^= 4
	}
}

func TestSizesAreCheckedBeforeTheyAreAllocated(t *testing.T) {
	huge := append(write(t, header(t, "none", false), nil), 0x7f, 0xff, 0xff, 0xff, 0, 0, 0, 0)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r, err := NewReader(huge, 0, -1, math.MaxInt32)
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = r.Next()
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, io.ErrUnexpectedEOF) || used > 1<<20 {
		t.Errorf("a claim of 2 GiB cost %d bytes and gave %v", used, err)
	}
	for name, h := range modes(t) {
		if _, err := read(write(t, h, []record{{"k", strings.Repeat("v", 1<<20)}})); err == nil || !strings.Contains(err.Error(), "over the limit") {
			t.Errorf("%s: a large record gave %v", name, err)
		}
	}
}

type failingFile struct {
	memFile
	err error
}

func (f failingFile) Section(off, end int64) io.ReadCloser {
	return io.NopCloser(io.MultiReader(f.memFile.Section(off, end), iotest.ErrReader(f.err)))
}

func TestReadErrorIsNotTakenForTheEnd(t *testing.T) {
	broken := errors.New("broken")
	for name, h := range modes(t) {
		file := write(t, h, randomRecords(2, 20))
		for size := range len(file) + 1 {
			if _, err := read(failingFile{file[:size], broken}); !errors.Is(err, broken) {
				t.Errorf("%s failing after %d bytes: %v", name, size, err)
			}
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, h := range modes(f) {
		f.Add([]byte(write(f, h, randomRecords(3, 20))), uint16(90))
	}
	f.Fuzz(func(t *testing.T, file []byte, cut uint16) {
		whole, wholeErr := read(memFile(file))
		halves, err := read(memFile(file), int64(cut)+1)
		if err == nil && (wholeErr != nil || !slices.Equal(whole, halves)) {
			t.Errorf("in two ranges %q, but whole %q, %v", halves, whole, wholeErr)
		}
	})
}

func TestVLong(t *testing.T) {
	for v, want := range map[int64]string{
		127: "7f", 128: "8f80", 256: "8e0100", -1: "ff", -112: "90", -113: "8770", -257: "860100",
		math.MaxInt64: "887fffffffffffffff", math.MinInt64: "807fffffffffffffff",
	} {
		d := Decoder{Rest: AppendVLong(nil, v)}
		if got := hex.EncodeToString(d.Rest); got != want || d.VLong() != v || d.Finish(VLong) != nil {
			t.Errorf("%d is written as %s, want %s, or does not read back", v, got, want)
		}
	}
}

func TestPrinter(t *testing.T) {
	for _, c := range []struct{ class, object, want string }{
		{Text, "026869", "hi"},
		{Text, "036869", "malformed " + Text + ": unexpected EOF"},
		{Text, "ff", "malformed " + Text + ": a length of -1"},
		{Bytes, "000000020aff", "0a ff"},
		{Null, "", "(null)"},
		{Boolean, "01", "true"},
		{Short, "fffe", "-2"},
		{Int, "0000000100", "malformed " + Int + ": 1 bytes are left over"},
		{Float, "3dcccccd", "0.1"},
		{"com.example.Own", "0102", "01 02"},
	} {
		object, _ := hex.DecodeString(c.object)
		got, err := Printer(c.class)(nil, object)
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != c.want {
			t.Errorf("%s %s prints as %q, want %q", c.class, c.object, got, c.want)
		}
	}
	for f, want := range map[float64]string{
		1: "1.0", 9999999: "9999999.0", 1e7: "1.0E7", 123456789.5: "1.234567895E8", 1e-3: "0.001", -1e-4: "-1.0E-4",
		1e100: "1.0E100", math.Copysign(0, -1): "-0.0", math.Inf(-1): "-Infinity", math.NaN(): "NaN",
	} {
		if got := string(AppendJavaFloat(nil, f, 64)); got != want {
			t.Errorf("%g prints as %s, want %s", f, got, want)
		}
	}
}
