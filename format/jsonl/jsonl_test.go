package jsonl_test

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/format/jsonl"
	ft "github.com/faro-mapreduce/faro/internal/formattest"
)

type flat struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

type nested struct {
	Big   uint64
	Tags  []string
	Child *flat
}

func read[T any](t *testing.T, j ft.Job, path string) ([]T, error) {
	return ft.Read(t, j, path, func(job *faro.Job, paths []string) faro.Dataset[T] { return jsonl.Read[T](job, paths) })
}

func TestNothingIsLeftFromTheLineBefore(t *testing.T) {
	path := ft.File(t, "in.jsonl", "\ufeff"+`{"id":9007199254740993,"name":"a"}`+"\r\n \n"+`{"id":0,"NAME":"b\n\u00e9"}`+"\n\n"+`{"id":-1,"more":[{}]}`)
	got, err := read[flat](t, ft.Job{SplitSize: 70}, path)
	ft.Equal(t, got, err, []flat{{1<<53 + 1, "a"}, {0, "b\né"}, {-1, ""}})
}

func TestRoundTrip(t *testing.T) {
	want := []nested{{math.MaxUint64, []string{"<a>", "\n"}, &flat{math.MinInt64, "é"}}, {1, []string{"b"}, &flat{}}, {}}
	out, err := ft.Write(t, ft.Job{Config: faro.Config{Compress: "zstd"}}, want, jsonl.Write)
	if err != nil {
		t.Fatal(err)
	}
	got, err := read[nested](t, ft.Job{}, filepath.Join(out, "part-m-00000.jsonl.zst"))
	ft.Equal(t, got, err, want)

	_, err = ft.Write(t, ft.Job{}, []flat{{Name: "\xff"}}, jsonl.Write)
	ft.Refused(t, err, "not UTF-8")
	_, err = ft.Write(t, ft.Job{}, []float64{math.NaN()}, jsonl.Write)
	ft.Refused(t, err, "NaN")
}

func TestNumbersInAnyAreExact(t *testing.T) {
	path := ft.File(t, "in.jsonl", `{"n":9007199254740993}`)
	got, err := ft.Read(t, ft.Job{}, path, func(job *faro.Job, paths []string) faro.Dataset[json.Number] {
		return faro.Map(jsonl.Read[map[string]any](job, paths), func(m map[string]any, out *faro.Emitter[json.Number]) error {
			out.Emit(m["n"].(json.Number))
			return nil
		})
	})
	ft.Equal(t, got, err, []json.Number{"9007199254740993"})
}

func TestBadLines(t *testing.T) {
	for _, line := range []string{`{"id":null}`, `{"name":"no id"}`, `null`, `{"id":1`, `{"id":1}{"id":2}`, `{"id":1.5}`, `{"id":"1"}`, `{"id":9223372036854775808}`, `{"id":1,"x":tru}`, "{\"id\":1,\"name\":\"\xff\"}", `[]`, "{\"id\":1}\x00"} {
		path := ft.File(t, "in.jsonl", "{\"id\":1}\n\n"+line+"\n{\"id\":2}\n")
		_, err := read[flat](t, ft.Job{SplitSize: 8}, path)
		ft.Refused(t, err, "in.jsonl:3:", "jsonl.Read at jsonl_test.go")

		got, err := read[flat](t, ft.Job{Config: faro.Config{SkipBad: 1}}, path)
		ft.Equal(t, got, err, []flat{{ID: 1}, {ID: 2}})
	}
}

func TestEveryNumberIsToldFromNone(t *testing.T) {
	type row struct {
		A, B  uint8
		Maybe float64 `json:",omitempty"`
		Tags  []string
	}
	var text string
	var want []row
	for n := range 256 {
		text, want = text+fmt.Sprintf(`{"a":%d,"b":%[1]d}`+"\n", n), append(want, row{A: uint8(n), B: uint8(n)})
	}
	got, err := read[row](t, ft.Job{}, ft.File(t, "in.jsonl", text))
	ft.Equal(t, got, err, want)
	_, err = read[row](t, ft.Job{}, ft.File(t, "in.jsonl", `{"a":165,"b":null}`))
	ft.Refused(t, err, "B is null or missing")
}

func TestUnexportedFieldsAreNotLostInSilence(t *testing.T) {
	type tally struct{ n int }
	type pair = faro.Pair[string, tally]
	_, err := ft.Write(t, ft.Job{}, []pair{{Key: "a", Value: tally{n: 1}}}, jsonl.Write)
	ft.Refused(t, err, "tally has no exported field")
	_, err = read[tally](t, ft.Job{}, ft.File(t, "in.jsonl", `{"n":1}`))
	ft.Refused(t, err, "tally has no exported field")
}
