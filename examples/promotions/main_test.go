package main

import (
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/examples/internal/exampletest"
)

func TestPromotions(t *testing.T) {
	input := exampletest.File(t, ""+
		"bo\tpen\t10\n"+
		"al\t\t5\n"+
		"al\tnib\t20\n"+
		"cy\t\t9\n"+
		"al\tink\t15\r\n"+
		"al\t\t7\n"+
		"al\tnib\t20\n"+
		"al\tnib\t25\n\n")
	exampletest.Expect(t, "al\tnib\t20\t7\nal\tink\t15\t7\nal\tnib\t25\t7\nbo\tpen\t10\t-\n", build, input)
}

func TestBadLines(t *testing.T) {
	for _, line := range []string{"al\t5", "al\tnib\t5\t6", "al\tnib\t"} {
		_, err := exampletest.Run(t, build, exampletest.File(t, "al\t\t5\n"+line))
		if err == nil || !strings.Contains(err.Error(), "input.txt:2") {
			t.Errorf("%q: got %v", line, err)
		}
	}
}
