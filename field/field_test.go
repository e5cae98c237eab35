package field

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func checkText(t *testing.T, s string, sep byte) {
	t.Helper()
	words := strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(" \t\n\v\f\r", r) })
	if got := slices.Collect(Words(s)); !slices.Equal(got, words) {
		t.Fatalf("Words(%q) = %q, want %q", s, got, words)
	}

	separator := string([]byte{sep})
	before, after, found := Cut(s, sep)
	if b, a, f := strings.Cut(s, separator); before != b || after != a || found != f {
		t.Fatalf("Cut(%q, %q) = %q, %q, %v", s, sep, before, after, found)
	}

	fields := strings.Split(s, separator)
	for _, n := range []int{0, len(fields) - 1, len(fields), len(fields) + 1} {
		got, into := make([]string, n), make([]*string, n)
		for i := range into {
			into[i] = &got[i]
		}
		if err := Split(s, sep, into...); (err == nil) != (n == len(fields)) || err == nil && !slices.Equal(got, fields) {
			t.Fatalf("Split(%q, %q) into %d gives %q and error %v", s, sep, n, got, err)
		}
	}
}

func checkNumber(t *testing.T, s string) {
	sameError := func(a, b error) bool { return a == nil && b == nil || fmt.Sprint(a) == fmt.Sprint(b) }
	n, err := Int(s)
	if want, wantErr := strconv.Atoi(s); n != want || !sameError(err, wantErr) {
		t.Fatalf("Int(%q) = %v, %v; want %v, %v", s, n, err, want, wantErr)
	}
	f, err := Float(s)
	if want, wantErr := strconv.ParseFloat(s, 64); math.Float64bits(f) != math.Float64bits(want) || !sameError(err, wantErr) {
		t.Fatalf("Float(%q) = %v, %v; want %v, %v", s, f, err, want, wantErr)
	}
}

func random(rng *rand.Rand, alphabet string, n int) string {
	s := make([]byte, n)
	for i := range s {
		s[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(s)
}

func TestRandomText(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{"a", " ", "a ;", "abcde \t;:\x00\xa0\x89", strings.Repeat("a", 70) + " ;"} {
		for n := range 2000 {
			checkText(t, random(rng, alphabet, n%200), ';')
		}
	}
}

func TestEveryByteInEveryPlace(t *testing.T) {
	for c := range 256 {
		for _, s := range []string{"1", "12", "123", "-12.3", "1234.678", "+1234567890", "1234567.90123456", "-.123456789012345", strings.Repeat("7", 70)} {
			for at := range len(s) {
				changed := s[:at] + string([]byte{byte(c)}) + s[at+1:]
				checkText(t, changed, byte(c))
				checkNumber(t, changed)
			}
		}
	}
}

func TestRandomNumbers(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 30_000 {
		sign := random(rng, "+-", rng.IntN(2))
		checkNumber(t, sign+random(rng, "0123456789", rng.IntN(21)))
		checkNumber(t, sign+random(rng, "0123456789", rng.IntN(10))+"."+random(rng, "0123456789", rng.IntN(10)))
		checkNumber(t, random(rng, "009+-._e", rng.IntN(6)))
	}
}

func TestWordsStopsEarly(t *testing.T) {
	var got []string
	for word := range Words(strings.Repeat("a b c ", 30)) {
		if got = append(got, word); word == "b" {
			break
		}
	}
	if !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %q", got)
	}
}

func TestNoAllocation(t *testing.T) {
	n := testing.AllocsPerRun(10, func() {
		for word := range Words("ada;17;1.5 bob;-3;6.02e23") {
			var count, size string
			_, rest, _ := Cut(word, ';')
			splitErr := Split(rest, ';', &count, &size)
			_, intErr := Int(count)
			if _, err := Float(size); err != nil || intErr != nil || splitErr != nil {
				t.Fatal(splitErr, intErr, err)
			}
		}
	})
	if n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzText(f *testing.F) {
	f.Add(strings.Repeat("one two;\tthree ", 10), byte(';'))
	f.Fuzz(checkText)
}

func FuzzNumber(f *testing.F) {
	for _, s := range []string{"-12.3", "+0317", "1700000000", "-0.0", "1e3", "NaN", "9007199254740993"} {
		f.Add(s)
	}
	f.Fuzz(checkNumber)
}
