package main

import (
	"strings"
	"testing"
	"time"
)

func TestTimeTable(t *testing.T) {
	took := func(n time.Duration) sample { return sample{wall: n * time.Second} }
	var got strings.Builder
	printTables(&got, []result{
		{"a", 1e9, time.Second, map[string]sample{"faro": took(2), "duckdb": took(4), "polars": took(6)}},
		{"b", 1e9, time.Second, map[string]sample{"faro": took(1), "duckdb": took(18), "polars": took(8)}},
		{"c", 1e9, time.Second, map[string]sample{"faro": took(3)}},
	}, []peer{faro, {name: "duckdb"}, {name: "polars"}}, true)
	const want = `| Time | input | floor | faro | duckdb | polars | faster of the two |
|---|--:|--:|--:|--:|--:|--:|
| a | 1.0 GB | 1.00 s | 2.00 s | 4.00 s (2.00x) | 6.00 s (3.00x) | 4.00 s (2.00x) |
| b | 1.0 GB | 1.00 s | 1.00 s | 18.00 s (18.00x) | 8.00 s (8.00x) | 8.00 s (8.00x) |
| c | 1.0 GB | 1.00 s | 3.00 s |  |  |  |
| geometric mean |  |  |  | 6.00x | 4.90x | 4.00x |
`
	if !strings.HasPrefix(got.String(), want) {
		t.Errorf("got\n%s\nwant it to begin\n%s", &got, want)
	}
}
