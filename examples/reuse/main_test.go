package main

import (
	"strings"
	"testing"
)

func TestShow(t *testing.T) {
	var got strings.Builder
	const want = "kept:          a b c\nkept, reused:  c c c\nkept, cloned:  a b c\n"
	if err := show(t.Context(), &got); err != nil || got.String() != want {
		t.Errorf("got %q, %v", got.String(), err)
	}
}
