//go:build interop

// Package formats_test exchanges files with real Hadoop and DuckDB.
package formats_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/format/seqfile"
	"github.com/faro-mapreduce/faro/internal/compress"
	ft "github.com/faro-mapreduce/faro/internal/formattest"
	"github.com/faro-mapreduce/faro/interop/internal/hadoop"
)

// A mirror collects faro's files, so that one run of testdata/Mirror.java serves
// them all, and the checks to make afterwards.
type mirror struct {
	*testing.T
	files  []string
	checks []func()
}

func (m *mirror) add(name, folder string, err error, check func(t *testing.T, files []string)) {
	files, _ := filepath.Glob(filepath.Join(folder, "part-*"))
	if err != nil || len(files) == 0 {
		m.Fatalf("%s: wrote %q: %v", name, files, err)
	}
	m.files = append(m.files, files...)
	m.checks = append(m.checks, func() { m.Run(name, func(t *testing.T) { check(t, files) }) })
}

func TestHadoop(t *testing.T) {
	t.Parallel()
	m := &mirror{T: t}
	random := rand.New(rand.NewPCG(1, 2))

	// Enough for several blocks, sync markers and pieces of each codec.
	var lines []string
	var pairs []faro.Pair[int, string]
	for i := range 600 {
		lines = append(lines, strings.Repeat(fmt.Sprint("é", random.Uint64()), random.IntN(300)))
		pairs = append(pairs, faro.Pair[int, string]{Key: i, Value: lines[i]})
	}
	lines = append(lines, strings.Repeat("long", 100_000))
	pairs = append(pairs, faro.Pair[int, string]{Key: -1, Value: lines[len(lines)-1]})
	var shown []string
	for _, p := range pairs {
		shown = append(shown, fmt.Sprint(p.Key, "\t", p.Value))
	}
	sequenceFile(m, "NONE LongWritable Text", "", pairs, shown)
	for _, name := range []string{"deflate", "gzip", "bzip2", "snappy", "lz4", "zstd"} {
		codec, _ := compress.ByName(name)
		text(m, name, lines)
		sequenceFile(m, "BLOCK"+codec.Suffix+" LongWritable Text", name, pairs, shown)
		sequenceFile(m, "RECORD"+codec.Suffix+" LongWritable Text", name, pairs[500:], shown[500:], seqfile.CompressEachValue())
		sequenceFile(m, "RECORD"+codec.Suffix+" Text NullWritable", name, one("k", seqfile.Null{}), []string{"k\t(null)"}, seqfile.CompressEachValue())
		sequenceFile(m, "BLOCK"+codec.Suffix+" Text NullWritable", name, one("k", seqfile.Null{}), []string{"k\t(null)"})
	}

	sequenceFile[string, string](m, "NONE Text Text", "", nil, nil)
	sequenceFile(m, "NONE BooleanWritable BytesWritable", "", one(true, []byte{10, 255}), []string{"true\t0a ff"})
	sequenceFile(m, "NONE ByteWritable ShortWritable", "", one(int8(-128), int16(-300)), []string{"-128\t-300"})
	sequenceFile(m, "NONE VIntWritable VLongWritable", "", one(seqfile.VInt(-113), seqfile.VLong(math.MaxInt64)), []string{"-113\t9223372036854775807"})
	sequenceFile(m, "NONE FloatWritable DoubleWritable", "", one(float32(0.1), -1e-4), []string{"0.1\t-1.0E-4"})
	sequenceFile(m, "NONE IntWritable Visit", "", one(int32(math.MinInt32), visit{"/é", 1 << 40}), []string{"-2147483648\t/é@1099511627776"})

	parts(m, func(i int) string { return fmt.Sprint([]string{"", "é", "中文", "key "}[i%4], random.Uint32()) })
	parts(m, func(int) []byte { return fmt.Append([]byte{0xff, 0}, random.Uint32()) })
	parts(m, func(int) int32 { return int32(random.Uint32()) })
	parts(m, func(i int) int64 { return int64(random.Uint64()) >> (i % 40) })
	parts(m, func(i int) int { return i - 250 })

	hadoop.Output(t, hadoop.Compile(t, "testdata/Mirror.java").Java(t, append([]string{"-Djava.library.path=" + libhadoop(t), "Mirror"}, m.files...)...))
	for _, check := range m.checks {
		check()
	}
}

func libhadoop(t *testing.T) string {
	system := strings.NewReplacer("linux", "Linux", "darwin-amd64", "Mac_OS_X-x86_64", "darwin", "Mac_OS_X", "arm64", "aarch64")
	return hadoop.Installed(t, "libhadoop/nativelib/"+system.Replace(runtime.GOOS+"-"+runtime.GOARCH))
}

func one[K, V any](key K, value V) []faro.Pair[K, V] {
	return []faro.Pair[K, V]{{Key: key, Value: value}}
}

type visit struct {
	page   string
	millis int64
}

func (*visit) JavaClass() string { return "Mirror$Visit" }

func (v *visit) WriteFields(out *seqfile.Output) {
	out.Text(v.page)
	out.VLong(v.millis)
}

func (v *visit) ReadFields(in *seqfile.Input) error {
	v.page, v.millis = in.Text(), in.VLong()
	return nil
}

func seen(t *testing.T, file string) []string {
	return strings.Split(strings.TrimSuffix(ft.Content(t, file+".seen"), "\n"), "\n")
}

func copyOf(file string) string { return filepath.Join(filepath.Dir(file), "copy") }

func text(m *mirror, codec string, lines []string) {
	out, err := ft.Write(m, ft.Job{Config: faro.Config{Compress: codec}}, lines, faro.WriteText)
	m.add("text "+codec, out, err, func(t *testing.T, files []string) {
		ft.Equal(t, seen(t, files[0]), nil, lines)
		got, err := ft.Read(t, ft.Job{}, copyOf(files[0]), func(job *faro.Job, paths []string) faro.Dataset[string] { return faro.Lines(job, paths) })
		ft.Equal(t, got, err, lines)
	})
}

// sequenceFile expects Hadoop to find the given header and to show the pairs so.
func sequenceFile[K, V any](m *mirror, header, codec string, pairs []faro.Pair[K, V], shown []string, opts ...seqfile.Option) {
	out, err := ft.Write(m, ft.Job{Config: faro.Config{Compress: codec}}, pairs, func(d faro.Dataset[faro.Pair[K, V]], out string) {
		seqfile.Write(d, out, opts...)
	})
	m.add(header, out, err, func(t *testing.T, files []string) {
		lines := seen(t, files[0])
		for i := 1; i < len(lines); i++ {
			_, lines[i], _ = strings.Cut(lines[i], "\t")
		}
		ft.Equal(t, lines, nil, slices.Concat([]string{header}, shown))
		got, err := ft.Read(t, ft.Job{SplitSize: 30_000}, copyOf(files[0]), seqfile.Read[K, V])
		ft.Equal(t, got, err, pairs)
	})
}

// parts expects each reduced key in the part that HashPartitioner gives it.
func parts[K any](m *mirror, key func(i int) K) {
	pairs := make([]faro.Pair[K, int], 500)
	for i := range pairs {
		pairs[i].Key = key(i)
	}
	out, err := ft.Write(m, ft.Job{Config: faro.Config{Parts: 7}}, pairs, func(d faro.Dataset[faro.Pair[K, int]], out string) {
		seqfile.Write(faro.Reduce(d, func(_ K, values faro.Values[int], out *faro.Emitter[int]) error {
			for v := range values.All() {
				out.Emit(v)
			}
			return nil
		}), out)
	})
	m.add(fmt.Sprintf("parts of %T", pairs[0].Key), out, err, func(t *testing.T, files []string) {
		keys := 0
		for part, file := range files {
			for _, line := range seen(t, file)[1:] {
				if keys++; !strings.HasPrefix(line, fmt.Sprint(part, "\t")) {
					t.Fatalf("part %d has a key that Hadoop puts elsewhere: %q", part, line)
				}
			}
		}
		if len(files) != 7 || keys != len(pairs) {
			t.Errorf("%d parts hold %d keys", len(files), keys)
		}
	})
}
