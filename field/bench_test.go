package field

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// race times a function and its twin from the standard library, on more inputs
// than a branch predictor can learn.
func race(b *testing.B, generate func(*rand.Rand) string, ours, theirs func(string) int) {
	rng := rand.New(rand.NewPCG(1, 2))
	inputs := make([]string, 1<<18)
	for i := range inputs {
		inputs[i] = generate(rng)
	}
	inputs = strings.Split(strings.Join(inputs, "\n"), "\n") // side by side, as in a block
	for i, f := range []func(string) int{ours, theirs} {
		b.Run([]string{"field", "std"}[i], func(b *testing.B) {
			for i := range b.N {
				sink += f(inputs[i&(len(inputs)-1)])
			}
		})
	}
}

var sink int

func name(rng *rand.Rand) string { return strings.Repeat("x", 1+rng.IntN(5)+rng.IntN(6)) }

// BenchmarkWords times lines of 12 words on average.
func BenchmarkWords(b *testing.B) {
	race(b, func(rng *rand.Rand) string {
		line := name(rng)
		for range 5 + rng.IntN(13) {
			line += " " + name(rng)
		}
		return line
	}, func(s string) (n int) {
		for word := range Words(s) {
			n += len(word)
		}
		return n
	}, func(s string) (n int) {
		for word := range strings.FieldsSeq(s) {
			n += len(word)
		}
		return n
	})
}

func BenchmarkCut(b *testing.B) {
	race(b, func(rng *rand.Rand) string { return name(rng) + name(rng) + ";12.3" },
		func(s string) int { before, _, _ := Cut(s, ';'); return len(before) },
		func(s string) int { before, _, _ := strings.Cut(s, ";"); return len(before) })
}

func BenchmarkSplit(b *testing.B) {
	race(b, func(rng *rand.Rand) string { return name(rng) + "\t1700000000\t/" + name(rng) + name(rng) },
		func(s string) int {
			var user, time, page string
			if err := Split(s, '\t', &user, &time, &page); err != nil {
				b.Fatal(err)
			}
			return len(page)
		},
		func(s string) int { return len(strings.Split(s, "\t")[2]) })
}

func BenchmarkInt(b *testing.B) {
	for name, generate := range map[string]func(*rand.Rand) string{
		"signed": func(rng *rand.Rand) string { return fmt.Sprintf("%+05d", rng.IntN(800)-400) },
		"time":   func(rng *rand.Rand) string { return strconv.Itoa(17e8 + rng.IntN(1e8)) },
		"varied": func(rng *rand.Rand) string { return strconv.Itoa(rng.IntN(1 << rng.IntN(24))) },
	} {
		b.Run(name, func(b *testing.B) {
			race(b, generate,
				func(s string) int { n, _ := Int(s); return n },
				func(s string) int { n, _ := strconv.Atoi(s); return n })
		})
	}
}

func BenchmarkFloat(b *testing.B) {
	for _, decimals := range []int{1, 9} {
		b.Run(strconv.Itoa(decimals), func(b *testing.B) {
			race(b, func(rng *rand.Rand) string { return strconv.FormatFloat(10+20*rng.NormFloat64(), 'f', decimals, 64) },
				func(s string) int { f, _ := Float(s); return int(f) },
				func(s string) int { f, _ := strconv.ParseFloat(s, 64); return int(f) })
		})
	}
}
