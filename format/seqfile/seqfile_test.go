package seqfile_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/format/seqfile"
	ft "github.com/faro-mapreduce/faro/internal/formattest"
)

func write[K, V any](t *testing.T, codec string, pairs []faro.Pair[K, V], opts ...seqfile.Option) string {
	t.Helper()
	out, err := ft.Write(t, ft.Job{Config: faro.Config{Compress: codec}}, pairs, func(d faro.Dataset[faro.Pair[K, V]], out string) {
		seqfile.Write(d, out, opts...)
	})
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func one[K, V any](key K, value V) []faro.Pair[K, V] {
	return []faro.Pair[K, V]{{Key: key, Value: value}}
}

func roundTrip[K, V any](t *testing.T, key K, value V) {
	t.Helper()
	got, err := ft.Read(t, ft.Job{}, write(t, "", one(key, value)), seqfile.Read[K, V])
	ft.Equal(t, got, err, one(key, value))
}

type path struct{ Stops []string }

func (*path) JavaClass() string { return "com.example.Path" }

func (p *path) WriteFields(out *seqfile.Output) {
	out.Int(int32(len(p.Stops)))
	for _, s := range p.Stops {
		out.Text(s)
	}
}

func (p *path) ReadFields(in *seqfile.Input) error {
	for range in.Count() {
		p.Stops = append(p.Stops, in.Text())
	}
	return nil
}

func TestTypes(t *testing.T) {
	type name string
	roundTrip(t, name("é"), []byte{0, 255})
	roundTrip(t, true, seqfile.Null{})
	roundTrip(t, int8(-1), int16(-300))
	roundTrip(t, int32(math.MinInt32), int64(math.MaxInt64))
	roundTrip(t, seqfile.VInt(-113), seqfile.VLong(1<<40))
	roundTrip(t, float32(0.1), math.Inf(-1))
	roundTrip(t, -7, path{[]string{"a", ""}})
}

func TestModesAtManySplits(t *testing.T) {
	want := make([]faro.Pair[int, path], 1200)
	for i := range want {
		want[i] = faro.Pair[int, path]{Key: i, Value: path{[]string{fmt.Sprint(i), strings.Repeat("x", 1000)}}}
	}
	for _, out := range []string{write(t, "", want), write(t, "snappy", want), write(t, "lz4", want, seqfile.CompressEachValue())} {
		got, err := ft.Read(t, ft.Job{SplitSize: 20_000}, out, seqfile.Read[int, path])
		ft.Equal(t, got, err, want)
	}
}

func TestOtherClassesAndDamage(t *testing.T) {
	out := write(t, "", one(int32(300), float32(0.5)))
	got, err := ft.Read(t, ft.Job{}, out, seqfile.Read[int, float64])
	ft.Equal(t, got, err, one(300, 0.5))

	_, err = ft.Read(t, ft.Job{}, out, seqfile.Read[int8, float64])
	ft.Refused(t, err, "part-m-00000, offset", "does not fit")
	_, err = ft.Read(t, ft.Job{}, out, seqfile.Read[string, float64])
	ft.Refused(t, err, "part-m-00000", "IntWritable", "Text")
	_, err = ft.Read(t, ft.Job{}, out, seqfile.Read[uint, float64])
	ft.Refused(t, err, "no Writable stands for uint")

	whole := ft.Content(t, write(t, "", one(1, path{[]string{"ab"}})), "part-m-00000")
	for content, cause := range map[string]string{
		"":                   "not a SequenceFile",
		whole[:len(whole)-1]: "cut off",
		whole[:len(whole)-7] + "\x7f\xff\xff\xff\x02ab": "malformed com.example.Path",
		whole[:len(whole)-3] + "\x01ab":                 "left over",
	} {
		_, err = ft.Read(t, ft.Job{}, ft.File(t, "bad.seq", content), seqfile.Read[int, path])
		ft.Refused(t, err, "bad.seq", cause)
	}
}
