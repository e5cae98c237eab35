package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/examples/internal/exampletest"
)

func TestAgainstMaps(t *testing.T) {
	r, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	index := map[string]map[string]int{}
	for doc := range 60 {
		path, words := filepath.Join(dir, fmt.Sprint("doc", doc)), []string{"everywhere"}
		for range r.IntN(500) {
			words = append(words, fmt.Sprint("w", r.IntN(1+r.IntN(200))))
		}
		var text strings.Builder
		for _, word := range words {
			if index[word] == nil {
				index[word] = map[string]int{}
			}
			index[word][path]++
			text.WriteString(word + []string{" ", "\t", "\n", " \r\n"}[r.IntN(4)])
		}
		if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	var want strings.Builder
	for _, word := range slices.Sorted(maps.Keys(index)) {
		for _, path := range slices.Sorted(maps.Keys(index[word])) {
			fmt.Fprintf(&want, "%s\t%s\t%d\n", word, path, index[word][path])
		}
	}
	exampletest.Expect(t, want.String(), build, dir)
}
