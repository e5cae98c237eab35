package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/examples/internal/exampletest"
)

// solve finds the ranks with no iteration, from the linear system that defines them.
func solve(links []map[int]bool) []float64 {
	const d = 0.85
	n := len(links)
	rows := make([][]float64, n)
	for to := range rows {
		rows[to] = make([]float64, n+1)
		rows[to][to], rows[to][n] = 1, (1-d)/float64(n)
		for from, targets := range links {
			if len(targets) == 0 {
				rows[to][from] -= d / float64(n)
			} else if targets[to] {
				rows[to][from] -= d / float64(len(targets))
			}
		}
	}
	for i, pivot := range rows {
		for j, row := range rows {
			factor := row[i] / pivot[i]
			for k := 0; k <= n && j != i; k++ {
				row[k] -= factor * pivot[k]
			}
		}
	}
	ranks := make([]float64, n)
	for i, row := range rows {
		ranks[i] = row[n] / row[i]
	}
	return ranks
}

func TestAgainstTheLinearSystem(t *testing.T) {
	const n = 40
	r, links, input := rand.New(rand.NewPCG(1, 2)), make([]map[int]bool, n), "# a comment\n\n"
	for from := range links {
		links[from] = map[int]bool{}
		input += fmt.Sprintf("%02d", from)
		for range r.IntN(5) { // which makes dead ends, loops and repeats
			to := r.IntN(1 + r.IntN(n))
			links[from][to] = true
			input += fmt.Sprintf(" %02d\n%02d\t%02[1]d", to, from)
		}
		input += "\n"
	}
	text, err := exampletest.Run(t, build, exampletest.File(t, input))
	if err != nil || strings.Count(text, "\n") != n {
		t.Fatalf("got %q, %v", text, err)
	}

	want, sum := solve(links), 0.0
	for line := range strings.Lines(text) {
		var page, rank float64
		if _, err := fmt.Sscan(line, &page, &rank); err != nil || math.Abs(rank-want[int(page)]) > 1e-8 {
			t.Errorf("got %q, %v; want %v", line, err, want[int(page)])
		}
		sum += rank
	}
	if math.Abs(sum-1) > 1e-12 {
		t.Errorf("the ranks add up to %v", sum)
	}
}

func TestGraphsWithNoLinks(t *testing.T) {
	exampletest.Expect(t, "", build, exampletest.File(t, ""))
	exampletest.Expect(t, "a\t0.5\nb\t0.5\n", build, exampletest.File(t, "b\na\n"))
}
