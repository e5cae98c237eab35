package main

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/faro-mapreduce/faro/examples/internal/exampletest"
)

func TestWords(t *testing.T) {
	input := exampletest.File(t, "to be\tor  not\r\n\n to be caf\xe9 caf\xe8\fa\u00a0b")
	exampletest.Expect(t, "a\u00a0b\t1\nbe\t2\ncaf\xe8\t1\ncaf\xe9\t1\nnot\t1\nor\t1\nto\t2\n", build, input)
}

// The book has two Latin-1 letters, which Hadoop's WordCount replaces.
func TestHadoopsAnswer(t *testing.T) {
	*replace = true
	defer func() { *replace = false }()
	text, err := exampletest.Run(t, build, exampletest.RealData(t, "great-expectations.txt"))
	const want = "7a4694aa53403f8f30f21a7db64f3b58cf89c5eb9604f13fb0e8750d9a130ea8"
	if got := fmt.Sprintf("%x", sha256.Sum256([]byte(text))); got != want || err != nil {
		t.Errorf("got SHA-256 %s, %v", got, err)
	}
}
