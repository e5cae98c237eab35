package input

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/faro-mapreduce/faro/internal/compress"
	"github.com/faro-mapreduce/faro/internal/store"
)

func decode(t *testing.T, f store.File, encoding string) (string, error) {
	r, err := Decoded(t.Context(), f, encoding)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(r)
	return string(text), errors.Join(err, r.Close())
}

func TestCompressedAndUnsizedFiles(t *testing.T) {
	text := "\ufeff" + strings.Repeat("one\r\ntwo\rthree\n\n", 1000) + "four"
	files := []store.File{{Path: onDisk(t, "pipe", text).Path, Size: -1}}
	for _, name := range []string{"gzip", "bzip2", "zstd", "deflate", "snappy", "lz4"} {
		codec, _ := compress.ByName(name)
		files = append(files, onDisk(t, "text"+codec.Suffix, compressed(t, name, text[:7])+compressed(t, name, text[7:])))
	}
	for _, f := range files {
		for _, size := range []int{1, 0} {
			got, err := read(t.Context(), f, 0, 1, Options{BlockSize: size})
			if err != nil || !slices.Equal(got, model(text, "")) {
				t.Errorf("%s in blocks of %d: %d records, error %v", f.Path, size, len(got), err)
			}
		}
		if got, err := decode(t, f, ""); err != nil || got != text {
			t.Errorf("%s decodes to %d of %d bytes, error %v", f.Path, len(got), len(text), err)
		}
	}
}

func TestErrorsNameTheFile(t *testing.T) {
	packed := compressed(t, "gzip", strings.Repeat("a line\n", 1000))
	shrunk := onDisk(t, "shrunk.gz", packed)
	shrunk.Size++
	for _, test := range []struct {
		file store.File
		want string
	}{
		{onDisk(t, "cut.gz", packed[:len(packed)-1]), "cut off"},
		{onDisk(t, "empty.gz", ""), "cut off"},
		{onDisk(t, "plain.gz", "some plain text\n"), "is not gzip"},
		{shrunk, "changed"},
	} {
		_, err := read(t.Context(), test.file, 0, 0, Options{})
		wantError(t, err, test.file.Path, test.want)
	}
}

func TestNamedEncodings(t *testing.T) {
	for _, test := range []struct{ encoding, content, want string }{
		{"GBK", "\xd6\xd0\xce\xc4\n", "中文\n"},
		{"Latin-1", "caf\xe9\n", "café\n"},
		{"shift_jis", "\x93\xfa\x96\x7b", "日本"},
		{"utf-16", "\xff\xfea\x00\n\x00", "a\n"},
		{"utf-16", "\xfe\xff\x00a\x00\n", "a\n"},
		{"utf-16be", "\x4e\x0a\x00\n", "上\n"},
		{"utf-8", "\xff\xfea\x00", "\xff\xfea\x00"},
	} {
		f := inMemory("text.gz", compressed(t, "gzip", test.content)).File
		got, err := read(t.Context(), f, 0, 0, Options{Encoding: test.encoding})
		if want := model(test.want, ""); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q in %s: got %v and error %v, want %v", test.content, test.encoding, got, err, want)
		}
	}
	for _, name := range []string{"klingon", "iso-2022-kr"} {
		wantError(t, Options{Encoding: name}.Check(), "unknown text encoding", name)
	}
}

func TestUTF16IsRefusedUntilNamed(t *testing.T) {
	for _, text := range []string{"a\n", strings.Repeat("id,name\r\n", 100), strings.Repeat("北京一二三\n上海\n", 100), "Привет, мир\nПока\n"} {
		for _, test := range []struct {
			order unicode.Endianness
			mark  unicode.BOMPolicy
			name  string
		}{
			{unicode.LittleEndian, unicode.UseBOM, "utf-16"},
			{unicode.BigEndian, unicode.UseBOM, "utf-16"},
			{unicode.LittleEndian, unicode.IgnoreBOM, "utf-16le"},
			{unicode.BigEndian, unicode.IgnoreBOM, "utf-16be"},
		} {
			content, err := unicode.UTF16(test.order, test.mark).NewEncoder().String(text)
			if err != nil {
				t.Fatal(err)
			}
			f := inMemory("text", content).File
			for _, from := range []int64{0, 3} {
				_, err := read(t.Context(), f, from, f.Size, Options{})
				wantError(t, err, f.Path, fmt.Sprintf("Encoding(%q)", test.name))
			}
			if got, err := decode(t, f, test.name); err != nil || got != text {
				t.Errorf("%s: got %q and error %v, want %q", test.name, got, err, text)
			}
		}
	}
}

func TestBytesAreNotTakenForUTF16(t *testing.T) {
	texts := []string{"a\x00", "a\x00b\n", "one\x00\ntwo\x00\nsix\x00\nten\x00\n", "caf\xe9\n\xff\xfe\n", strings.Repeat("a\x00\x00\x00", 200)}
	rng := rand.NewChaCha8([32]byte{})
	for range 500 {
		noise := make([]byte, headSize)
		_, _ = rng.Read(noise)
		texts = append(texts, string(noise))
	}
	for _, text := range texts {
		if got, err := decode(t, inMemory("text", text).File, ""); err != nil || got != text {
			t.Errorf("%q: got %q and error %v", text, got, err)
		}
	}
	checkSplits(t, "a\x00b\x00c\x00", Options{Delimiter: "\x00"}, 2)
}

func TestBinaryFilesAreRefusedUntilNamed(t *testing.T) {
	for kind, content := range map[string]string{
		"gzip":    compressed(t, "gzip", "a\n"),
		"zstd":    compressed(t, "zstd", "a\n"),
		"bzip2":   compressed(t, "bzip2", "a\n"),
		"zip":     "PK\x03\x04\x14\x00",
		"Parquet": "PAR1\x15\x04",
	} {
		f := inMemory("data.txt", content).File
		for _, from := range []int64{0, 3} {
			_, err := read(t.Context(), f, from, f.Size, Options{})
			wantError(t, err, f.Path, "not text", kind)
		}
		if got, err := decode(t, f, "utf-8"); err != nil || got != content {
			t.Errorf("%s: got %q and error %v, want %q", kind, got, err, content)
		}
	}
}
