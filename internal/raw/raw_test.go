package raw

import (
	"encoding/binary"
	"testing"
)

// The text spans several pages, so some strings end at the end of one.
func TestLoad16(t *testing.T) {
	text := make([]byte, 3*4096)
	for i := range text {
		text[i] = byte(i) | 1
	}
	for at := range len(text) - 16 {
		for n := range 17 {
			var padded [16]byte
			s := String(text[at : at+copy(padded[:n], text[at:])])
			lo, hi := Copy16(s)
			if lo != binary.LittleEndian.Uint64(padded[:]) || hi != binary.LittleEndian.Uint64(padded[8:]) {
				t.Fatalf("Copy16(%q) = %x, %x", s, lo, hi)
			}
			if !CanLoad16(s) {
				continue
			}
			if a, b := Load16(s); a != lo || b != hi {
				t.Fatalf("Load16(%q) = %x, %x", s, a, b)
			}
		}
	}
}

func TestViews(t *testing.T) {
	type name string
	if got := AsString(new(name("text"))); got != "text" || string(Bytes(got)) != "text" {
		t.Errorf("got %q", got)
	}
	b := make([]byte, 18)
	words := Slice[uint32](b)
	if words[1] = 0x07070707; len(words) != 4 || b[4] != 7 {
		t.Errorf("%v is viewed as %v", b, words)
	}
}

func TestPrefetchEachChangesNothing(t *testing.T) {
	items := [][3]uint64{{1}, {2}, {3}}
	for _, size := range []int{1, 24, 65, 1 << 20} {
		PrefetchEach(items, []uint32{2, 0, 1}, size)
		PrefetchEach(items, nil, size)
		PrefetchEach(make([]struct{}, 3), []uint32{2}, size)
	}
	if [3][3]uint64(items) != [3][3]uint64{{1}, {2}, {3}} {
		t.Errorf("got %v", items)
	}
}

func TestGoroutineID(t *testing.T) {
	id, otherID := GoroutineID(), make(chan uintptr)
	go func() { otherID <- GoroutineID() }()
	if other := <-otherID; id == 0 || other == 0 || other == id || GoroutineID() != id {
		t.Errorf("this goroutine has the IDs %d and %d, and another has %d", id, GoroutineID(), other)
	}
}
