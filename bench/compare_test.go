package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCompareLines(t *testing.T) {
	mean := within(0, 0.11)
	for _, c := range []struct {
		name, a, b string
		agree      func(a, b []byte) bool
		want       string // part of the error; empty for none
	}{
		{"same", "a\nb\n", "a\nb\n", bytes.Equal, ""},
		{"changed", "a\nb\n", "a\nc\n", bytes.Equal, "line 2"},
		{"reordered", "a\nb\n", "b\na\n", bytes.Equal, "line 1"},
		{"longer", "a\n", "a\nb\n", bytes.Equal, "line 2"},
		{"shorter", "a\n\n", "a\n", bytes.Equal, "line 2"},
		{"cut off", "a\n", "a", bytes.Equal, "line 1"},
		{"empty", "", "", bytes.Equal, "empty"},
		{"rounded", "a\t1.2\nb\t-0.0\n", "a\t1.3\nb\t0.0\n", mean, ""},
		{"too far", "a\t1.2\n", "a\t1.4\n", mean, "line 1"},
		{"not a number", "a\tNaN\n", "a\t1\n", mean, "line 1"},
		{"no number", "a\t\n", "a\t0\n", mean, "line 1"},
		{"exact field", "1\t1\n", "1.0\t1\n", mean, "line 1"},
		{"extra field", "a\t1\t2\n", "a\t1\t2\n", mean, "line 1"},
		{"final tab", "a\t\n", "a\n", equalButFinalTab, ""},
		{"two final tabs", "a\t\t\n", "a\n", equalButFinalTab, "line 1"},
	} {
		err := compareLines(strings.NewReader(c.a), strings.NewReader(c.b), c.agree)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got error %v, want %q", c.name, err, c.want)
		}
	}
}

func TestCompareOutputsJoinsParts(t *testing.T) {
	folder := func(files map[string]string) string {
		dir := t.TempDir()
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		return dir
	}
	whole := folder(map[string]string{"part-r-00000": "a\nb\n", "_SUCCESS": "x"})
	if err := compareOutputs(whole, folder(map[string]string{"part-0": "a\n", "part-1": "b\n"}), bytes.Equal); err != nil {
		t.Error(err)
	}
	if compareOutputs(whole, folder(map[string]string{"part-0": "b\n", "part-1": "a\n"}), bytes.Equal) == nil {
		t.Error("parts out of order were accepted")
	}
}
