package whole_test

import (
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/format/whole"
	ft "github.com/faro-mapreduce/faro/internal/formattest"
)

func text(encoding string) func(*faro.Job, []string) faro.Dataset[faro.Pair[string, string]] {
	return func(job *faro.Job, paths []string) faro.Dataset[faro.Pair[string, string]] {
		return whole.Text(job, paths, encoding)
	}
}

func TestBytesAreAsStored(t *testing.T) {
	const content = "\xff\xfenot gzip\n"
	path := ft.File(t, "a.gz", content)
	got, err := ft.Read(t, ft.Job{SplitSize: 2}, path, whole.Bytes)
	ft.Equal(t, got, err, []faro.Pair[string, []byte]{{Key: path, Value: []byte(content)}})
}

func TestText(t *testing.T) {
	for _, c := range []struct{ encoding, stored, want string }{
		{"", "", ""},
		{"", "\ufeffa\r\nb\n", "a\r\nb\n"},
		{"utf-16", "\xff\xfea\x00\xe9\x00", "aé"},
	} {
		path := ft.File(t, "a.txt", c.stored)
		got, err := ft.Read(t, ft.Job{}, path, text(c.encoding))
		ft.Equal(t, got, err, []faro.Pair[string, string]{{Key: path, Value: c.want}})
	}
}

func TestLimitCountsDecompressedBytes(t *testing.T) {
	out, err := ft.Write(t, ft.Job{Config: faro.Config{Compress: "gzip"}}, []string{strings.Repeat("a", 3<<20)}, faro.WriteText)
	if err != nil {
		t.Fatal(err)
	}
	_, err = ft.Read(t, ft.Job{Config: faro.Config{Memory: 64 << 20}}, out, text(""))
	ft.Refused(t, err, "part-m-00000.gz", "2.0 MiB")
}
