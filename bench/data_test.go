package main

import (
	"encoding/csv"
	"encoding/json"
	"regexp"
	"strings"
	"testing"
)

func text(t *testing.T, d dataset, size uint64) string {
	t.Helper()
	var b strings.Builder
	if err := d.write(&b, size); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestDatasetsRepeatAndKeepTheirShape(t *testing.T) {
	for _, c := range []struct {
		dataset
		shape string
	}{
		{weather, `.{15}(19|20)\d\d.{68}[+-]\d{5}.{41}`},
		{prose, `[a-z]+( [a-z]+){5,17}`},
		{urls, `https://[a-z]+\.com/[a-z]+/\d+`},
		{readings, `\pL[\pL ]*;-?\d+\.\d`},
		{records, `[ -~]{99}`},
		{users, `u\d+\t\w+ \w+\t\w+`},
		{clicks, `u\d+\t\d{10}\t[a-z/]+\.html`},
	} {
		data := text(t, c.dataset, 50_000)
		if data == "" || data != text(t, c.dataset, 50_000) {
			t.Errorf("%s is empty, or differs from one time to the next", c.name)
		}
		shape := regexp.MustCompile("^" + c.shape + "\n$")
		for line := range strings.Lines(data) {
			if !shape.MatchString(line) {
				t.Fatalf("%s has the line %q", c.name, line)
			}
		}
	}
}

func TestSalesParse(t *testing.T) {
	if rows, err := csv.NewReader(strings.NewReader(text(t, salesCSV, 50_000))).ReadAll(); err != nil || len(rows) < 500 {
		t.Errorf("got %d rows and error %v", len(rows), err)
	}
	for line := range strings.Lines(text(t, salesJSON, 50_000)) {
		if !json.Valid([]byte(line)) {
			t.Fatalf("%q is not JSON", line)
		}
	}
}

func TestSizeHoldsAcrossBlocks(t *testing.T) {
	if got := len(text(t, records, 3_000_000)); got != 3_000_000 {
		t.Errorf("wrote %d bytes", got)
	}
}

// The peers' joins count on it.
func TestUsersAreDistinct(t *testing.T) {
	seen := map[string]bool{}
	data := text(t, users, 1_000_000)
	for line := range strings.Lines(data) {
		id, _, _ := strings.Cut(line, "\t")
		seen[id] = true
	}
	if rows := strings.Count(data, "\n"); rows != 4700 || len(seen) != rows {
		t.Errorf("%d users in %d rows, want 4700 of each", len(seen), rows)
	}
}

func TestWordsAreDistinct(t *testing.T) {
	ranks := map[string]uint64{}
	for rank := uint64(1); rank <= 100_000; rank++ {
		word := string(appendWord(nil, rank))
		if ranks[word] != 0 {
			t.Fatalf("ranks %d and %d are both %q", ranks[word], rank, word)
		}
		ranks[word] = rank
	}
}
