package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/format/parquet"
	"github.com/faro-mapreduce/faro/format/seqfile"
	ft "github.com/faro-mapreduce/faro/internal/formattest"
)

func compressed[T any](t *testing.T, write func(faro.Dataset[T], string), records ...T) string {
	out, err := ft.Write(t, ft.Job{Config: faro.Config{Compress: "gzip"}}, records, write)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestCat(t *testing.T) {
	type pair = faro.Pair[string, float64]
	type row struct {
		Name  string
		Cents int64     `parquet:"price,decimal(2:18)"`
		Day   time.Time `parquet:",date"`
		Grid  [][]int32 `parquet:",list"`
		Maybe *struct{ A, B bool }
	}
	text := compressed(t, faro.WriteText, "a", "b")
	pairs := compressed(t, func(d faro.Dataset[pair], out string) { seqfile.Write(d, out) }, pair{Key: "k", Value: 1e7})
	table := compressed(t, parquet.Write, row{"<é>", -5, time.Unix(0, 0), [][]int32{{1, 2}, {}, {3}}, nil})
	cutOff := ft.Content(t, pairs, "part-m-00000")

	for _, c := range []struct {
		args           []string
		code           int
		stdout, stderr string
	}{
		{args: []string{text, pairs}, stdout: "a\nb\nk\t1.0E7\n"},
		{args: []string{table}, stdout: `{"Name":"<é>","price":-0.05,"Day":"1970-01-01","Grid":[[1,2],[],[3]],"Maybe":null}` + "\n"},
		{args: []string{ft.File(t, "no-suffix", ft.Content(t, text, "part-m-00000.gz"))}, stdout: "a\nb\n"},
		{args: []string{ft.File(t, "text", "PAR1,SEQ"), ft.File(t, "empty", "")}, stdout: "PAR1,SEQ"},
		{args: []string{"-encoding", "gbk", ft.File(t, "gbk", "\xd6\xd0")}, stdout: "中"},
		{args: []string{text, ft.File(t, "short", cutOff[:len(cutOff)-1])}, code: 1, stdout: "a\nb\n", stderr: "cut off"},
		{args: []string{filepath.Join(text, "missing")}, code: 1, stderr: "missing"},
		{code: 2, stderr: "Usage"},
	} {
		var stdout, stderr strings.Builder
		if code := cat(t.Context(), c.args, &stdout, &stderr); code != c.code || stdout.String() != c.stdout || !strings.Contains(stderr.String(), c.stderr) {
			t.Errorf("%q: exit code %d, output %q, message %q", c.args, code, &stdout, &stderr)
		}
	}
}
