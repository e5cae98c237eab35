package scan

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/internal/raw"
)

func check(t *testing.T, s string, c byte) {
	var blanks, equals uint64
	for i := range 64 {
		if i >= len(s) || s[i] == ' ' || '\t' <= s[i] && s[i] <= '\r' {
			blanks |= 1 << i
		}
		if i < len(s) && s[i] == c {
			equals |= 1 << i
		}
	}
	if got, twin := Spaces(s), portableSpaces(s); got != blanks || twin != blanks {
		t.Fatalf("spaces of %q: got %#x and %#x, want %#x", s, got, twin, blanks)
	}
	if got, twin := Equal(s, c), portableEqual(s, c); got != equals || twin != equals {
		t.Fatalf("%q in %q: got %#x and %#x, want %#x", c, s, got, twin, equals)
	}

	if got, want := Index(s, c), strings.IndexByte(s, c); got != want {
		t.Fatalf("index of %q in %q: got %d, want %d", c, s, got, want)
	}

	var ends []uint16
	for i := range min(len(s), Window) {
		if s[i] == '\n' || s[i] == '\r' {
			ends = append(ends, uint16(i))
		}
	}
	if got := room.In(s); !slices.Equal(got, ends) || len(s) <= Window && !slices.Equal(appendLineEnds(nil, s, 0), ends) {
		t.Fatalf("line ends of %q: got %v, want %v", s, got, ends)
	}

	clean := !slices.ContainsFunc([]byte(s), func(b byte) bool { return b == '\n' || b == '\r' || b == c })
	if got, ok := AppendField([]byte("head"), s, c); string(got) != "head"+s || ok != clean || portableCopyField(got, s, c) != clean {
		t.Fatalf("appending %q, without %q: got %q, %v", s, c, got, ok)
	}
}

var room Ends

func TestEveryByteInEveryPlace(t *testing.T) {
	text := make([]byte, 64)
	for c := range 256 {
		for i := range text {
			text[i] = byte(c)
			check(t, string(text), byte(c))
			check(t, string(text[:i+1]), byte(c+128))
		}
	}
}

func TestWholeWindows(t *testing.T) {
	for _, line := range []string{"\n", "\r\n", "ab\r", strings.Repeat("x", 63) + "\n", strings.Repeat("x", 200) + "\n"} {
		text := strings.Repeat(line, Window/len(line)+2)
		for _, n := range []int{Window - 1, Window, Window + 1} {
			check(t, text[:n], 'x')
		}
	}
}

// checkEdges tries every short string at each end of memory.
func checkEdges(t *testing.T, memory []byte) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range memory {
		memory[i] = " \r\n;abcdefghijklmnopqrstuvwxyz0123456789"[rng.IntN(40)]
	}
	s := raw.String(memory)
	for _, edge := range []string{s[:130], s[len(s)-130:]} {
		for from := range len(edge) + 1 {
			for to := from; to <= len(edge); to++ {
				check(t, edge[from:to], ';')
			}
		}
	}
}

func TestEveryLength(t *testing.T) {
	check(t, "", 0)
	checkEdges(t, make([]byte, 4096))
}
