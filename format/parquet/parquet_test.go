package parquet_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/format/parquet"
	ft "github.com/faro-mapreduce/faro/internal/formattest"
)

type point struct{ X, Y int32 }

type everything struct {
	ID     uint64
	Small  int8
	Name   string
	Blob   []byte
	Flag   bool
	Ratio  float32
	Maybe  *float64
	Note   *string
	Time   time.Time `parquet:"time,timestamp(microsecond)"`
	Tags   []string  `parquet:"tags,list"`
	Place  point
	Scores map[string]int64
}

func records(n int) []everything {
	all := make([]everything, n)
	for i := range all {
		all[i] = everything{
			ID: math.MaxUint64 - uint64(i), Small: int8(i), Name: fmt.Sprint("é", i%7), Blob: []byte{byte(i)}, Flag: i%3 == 0,
			Ratio: float32(i) / 3, Time: time.UnixMicro(int64(i-5) * 1e13).UTC(),
			Tags: []string{"a", fmt.Sprint(i)}[:1+i%2], Place: point{int32(i), -1}, Scores: map[string]int64{"k": int64(i)},
		}
		if i%4 > 0 {
			all[i].Maybe, all[i].Note = new(float64(i)), new(strings.Repeat("n", i%3))
		}
	}
	return all
}

// file is written with small pages and row groups, and the library's own encodings.
func file[T any](t *testing.T, rows ...T) string {
	t.Helper()
	var content strings.Builder
	if err := pq.Write(&content, rows, pq.MaxRowsPerRowGroup(300), pq.PageBufferSize(256)); err != nil {
		t.Fatal(err)
	}
	return ft.File(t, "in.parquet", content.String())
}

func TestRoundTrip(t *testing.T) {
	want := records(1000)
	for _, codec := range []string{"", "snappy", "zstd", "gzip", "lz4"} {
		out, err := ft.Write(t, ft.Job{Config: faro.Config{Compress: codec, Parts: 2}}, want, parquet.Write)
		if err != nil {
			t.Fatal(err)
		}
		got, err := ft.Read(t, ft.Job{}, out, parquet.Read[everything])
		ft.Equal(t, got, err, want)
	}
	_, err := ft.Write(t, ft.Job{Config: faro.Config{Compress: "bzip2"}}, want, parquet.Write)
	ft.Refused(t, err, "bzip2 is not among")
}

func TestRowGroupsAtEverySplit(t *testing.T) {
	want := records(1000)
	path := file(t, want...)
	for _, size := range []int64{100, 30_000, 1 << 30} {
		got, err := ft.Read(t, ft.Job{SplitSize: size}, path, parquet.Read[everything])
		ft.Equal(t, got, err, want)
	}
}

func TestOnlyNamedColumnsAreRead(t *testing.T) {
	type stored struct {
		NetAmount int32  `parquet:"net_amount"`
		Other     string `parquet:"other,plain"`
	}
	type wanted struct {
		NetAmount float64
		Gone      int `parquet:",optional"`
	}
	content := ft.Content(t, file(t, stored{7, "spoil me"}))
	path := ft.File(t, "in.parquet", strings.ReplaceAll(content, "spoil me", "spoilt!!"))
	got, err := ft.Read(t, ft.Job{}, path, parquet.Read[wanted])
	ft.Equal(t, got, err, []wanted{{NetAmount: 7}})
	_, err = ft.Read(t, ft.Job{}, path, parquet.Read[stored])
	ft.Refused(t, err, "in.parquet", "column other", "checksum")
}

func TestWhatDoesNotFit(t *testing.T) {
	path := file(t, records(400)...)
	_, err := ft.Read(t, ft.Job{}, path, parquet.Read[struct{ Price int }])
	ft.Refused(t, err, "in.parquet", `no column ["Price"]`)
	_, err = ft.Read(t, ft.Job{}, path, parquet.Read[struct{ Ratio int }])
	ft.Refused(t, err, "column Ratio", "FLOAT")
	_, err = ft.Read(t, ft.Job{}, path, parquet.Read[struct{ Place struct{ X, Z int32 } }])
	ft.Refused(t, err, "column Place", `no column ["Z"]`)
	_, err = ft.Read(t, ft.Job{}, path, parquet.Read[struct{ ID int64 }])
	ft.Refused(t, err, "column ID", "does not fit")

	type number struct{ N int8 }
	path = file(t, []struct{ N *int64 }{{new(int64(1))}, {}, {new(int64(300))}, {new(int64(4))}}...)
	_, err = ft.Read(t, ft.Job{}, path, parquet.Read[number])
	ft.Refused(t, err, "in.parquet:2:", "null")
	got, err := ft.Read(t, ft.Job{Config: faro.Config{SkipBad: 2}}, path, parquet.Read[number])
	ft.Equal(t, got, err, []number{{1}, {4}})
}

func TestHiveTimesAndDecimals(t *testing.T) {
	type stored struct {
		Time  deprecated.Int96
		Price [3]byte `parquet:",decimal(2:6)"`
	}
	type wanted struct {
		Time  time.Time
		Price float64
	}
	const day = 2_451_545 // the Julian number of 1 January 2000
	got, err := ft.Read(t, ft.Job{}, file(t, stored{deprecated.Int96{5, 1, day}, [3]byte{0xff, 0xff, 0x6a}}), parquet.Read[wanted])
	ft.Equal(t, got, err, []wanted{{time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).Add(1<<32 + 5), -1.5}})
}

func TestFarTimes(t *testing.T) {
	far := time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC)
	_, err := ft.Write(t, ft.Job{}, []struct{ Ends []time.Time }{{[]time.Time{far}}}, parquet.Write)
	ft.Refused(t, err, "field Ends", "timestamp(microsecond)")
	_, err = ft.Write(t, ft.Job{}, []struct{ Start, End *time.Time }{{new(time.Time), nil}}, parquet.Write)
	ft.Refused(t, err, "field Start")

	// None of these is written as null.
	type tagOfCSV struct {
		Day time.Time `csv:",optional"`
	}
	_, err = ft.Write(t, ft.Job{}, []tagOfCSV{{}}, parquet.Write)
	ft.Refused(t, err, "field Day", `parquet:",optional"`)
	type pointer struct {
		Day *time.Time `parquet:",optional"`
	}
	_, err = ft.Write(t, ft.Job{}, []pointer{{new(time.Time)}}, parquet.Write)
	ft.Refused(t, err, "field Day")

	type row struct {
		Nanos  time.Time
		Micros time.Time `parquet:",timestamp(microsecond)"`
		Day    time.Time `parquet:",date"`
		Unset  time.Time `parquet:",optional"`
	}
	want := []row{{Nanos: time.Unix(-1, 1).UTC(), Micros: far, Day: far}}
	out, err := ft.Write(t, ft.Job{}, want, parquet.Write)
	if err != nil {
		t.Fatal(err)
	}
	got, err := ft.Read(t, ft.Job{}, out, parquet.Read[row])
	ft.Equal(t, got, err, want)
}

func TestDamageIsAnErrorOrHarmless(t *testing.T) {
	type row struct {
		N    int64
		Text *string
	}
	want := []row{{1, new("a")}, {2, nil}}
	whole := ft.Content(t, file(t, want...))
	for _, size := range []int{0, 4, len(whole) / 2, len(whole) - 1} {
		_, err := ft.Read(t, ft.Job{}, ft.File(t, "bad.parquet", whole[:size]), parquet.Read[row])
		ft.Refused(t, err, "bad.parquet", "cannot be read as Parquet")
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		content := []byte(whole)
		content[random.IntN(len(content))] ^= 1 << random.IntN(8)
		_, err := ft.Read(t, ft.Job{}, ft.File(t, "bad.parquet", string(content)), parquet.Read[row])
		if err != nil && (!strings.Contains(err.Error(), "bad.parquet") || strings.Contains(err.Error(), "panic")) {
			t.Error(err)
		}
	}
}

func TestUnexportedFieldsAreNotLostInSilence(t *testing.T) {
	type tally struct{ n int }
	type pair = faro.Pair[string, tally]
	_, err := ft.Write(t, ft.Job{}, []pair{{Key: "a", Value: tally{n: 1}}}, parquet.Write)
	ft.Refused(t, err, "tally has no exported field")
}
