package input

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/internal/scan"
)

func TestAllAgreesWithCut(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		// The ends fall about the edge of the first window.
		text := strings.Repeat("x", scan.Window-r.IntN(80))
		for range r.IntN(80) {
			text += []string{"\n", "\r", "\r\n", "a", ";"}[r.IntN(5)]
		}
		for _, delimiter := range []string{"", "\n", ";a"} {
			b, next := Block{Text: text, delimiter: delimiter}, 0
			for at, got := range b.All() {
				want, after := b.Cut(next)
				if at != next || got != want {
					t.Fatalf("delimiter %q: got %q at %d, want %q at %d", delimiter, got, at, want, next)
				}
				next = after
			}
			if next != len(text) {
				t.Fatalf("delimiter %q: %q was left", delimiter, text[next:])
			}
		}
	}
}
