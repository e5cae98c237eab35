package csv_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/format/csv"
	ft "github.com/faro-mapreduce/faro/internal/formattest"
)

type sale struct {
	Region string
	Amount float64 `csv:"net amount"`
}

func read[T any](t *testing.T, j ft.Job, path string, opts ...csv.Option) ([]T, error) {
	return ft.Read(t, j, path, func(job *faro.Job, paths []string) faro.Dataset[T] { return csv.Read[T](job, paths, opts...) })
}

func write[T any](t *testing.T, j ft.Job, records []T, opts ...csv.Option) string {
	t.Helper()
	out, err := ft.Write(t, j, records, func(d faro.Dataset[T], out string) { csv.Write(d, out, opts...) })
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, c := range map[string]struct {
		text   string
		option []csv.Option
	}{
		"clean":          {text: "region,net amount\nKöln,1234.5\nwest,-2\n"},
		"BOM and CRLF":   {text: "\ufeffregion,net amount\r\nKöln,1234.5\r\nwest,-2"},
		"lone CR":        {text: "region,net amount\rKöln,1234.5\rwest,-2\r"},
		"semicolons":     {text: "sep=;\nregion;net amount\nKöln;1.234,50\nwest;−2\n"},
		"tabs":           {text: "id\tNET_AMOUNT\tRegion\n1,2\t1234.5\tKöln\n3\t-2\twest\n"},
		"padded":         {text: "region , Net Amount\n Köln , 1234.5\n\"west\" , -2\n"},
		"quoted":         {text: "\"region\",\"net amount\"\n\"Köln\",\"1,234.50\"\n\"west\",\"-2\"\n"},
		"title and gaps": {text: "Sales, by region\n,\nregion,net amount,,\n\nKöln,1234.5,,\n,,,\nwest,-2\n\n"},
		"Latin-1":        {"region,net amount\nK\xf6ln,1234.5\nwest,-2\n", []csv.Option{csv.Encoding("latin1")}},
		"no header":      {"a,1\nKöln|1234.5\nwest|-2\n", []csv.Option{csv.NoHeader(), csv.Separator('|'), csv.SkipLines(1)}},
		"decimal comma":  {"region;net amount\nKöln;1234,500\nwest;-2\n", []csv.Option{csv.DecimalMark(",")}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, size := range []int64{0, 3} {
				got, err := read[sale](t, ft.Job{SplitSize: size}, ft.File(t, "in.csv", c.text), c.option...)
				ft.Equal(t, got, err, []sale{{"Köln", 1234.5}, {"west", -2}})
			}
		})
	}
}

func TestErrorsNameThePlaceAndCause(t *testing.T) {
	const head = "region,net amount\n\"two\nlines\",1\n"
	for text, says := range map[string][]string{
		head + "a,x\n":                                {"in.csv:4:", "net amount", `"x"`, "not a number"},
		head + "a,\n":                                 {"in.csv:4:", "empty"},
		head + "a\n":                                  {"in.csv:4:", "only 1 of 2"},
		head + "a,b,1\n":                              {"in.csv:4:", "needs quotes"},
		head + "\"a,1\nb,2\n":                         {"in.csv:4:", "never closed"},
		head + "\"a\"b,1\n":                           {"in.csv:4:", "follows a closing quote"},
		head + "a,\"1,234\"\n":                        {"in.csv:4:", "DecimalMark"},
		head + "K\xf6ln,1\n":                          {"in.csv:4:", "csv.Encoding"},
		"region;net amount\na;1.234\n":                {"in.csv:2:", "DecimalMark"},
		"title\nregion,price\na,1\n":                  {"in.csv:2:", `no column ["net amount"]`, "price"},
		"a,1\nregion,net amount\n":                    {"in.csv:1:", "above the header"},
		"REGION,region ,net amount\n":                 {"in.csv:1:", "columns 1 and 2"},
		"\xff\xfer\x00e\x00g\x00i\x00o\x00n\x00,\x00": {"in.csv", "UTF-16"},
	} {
		for _, size := range []int64{0, 5} {
			_, err := read[sale](t, ft.Job{SplitSize: size}, ft.File(t, "in.csv", text))
			ft.Refused(t, err, says...)
		}
	}
}

func TestNoRows(t *testing.T) {
	for _, text := range []string{"", "\n\n", "\ufeff", "region,net amount"} {
		got, err := read[sale](t, ft.Job{SplitSize: 2}, ft.File(t, "in.csv", text))
		ft.Equal(t, got, err, nil)
	}
}

func TestSkipBad(t *testing.T) {
	in := ft.File(t, "in.csv", "region,net amount\n\"a\n\",1\nb,x\nc\nd,4\n")
	j := ft.Job{Config: faro.Config{SkipBad: 2, Output: filepath.Join(t.TempDir(), "out")}, SplitSize: 4}
	if err := j.Run(t, func(job *faro.Job) error {
		csv.Write(csv.Read[sale](job, []string{in}), job.Output)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	got, err := read[sale](t, ft.Job{}, j.Output)
	ft.Equal(t, got, err, []sale{{"a\n", 1}, {"d", 4}})
	if list := ft.Content(t, j.Output, "_rejected"); !strings.Contains(list, "in.csv\t4\t") || !strings.Contains(list, "in.csv\t5\t") {
		t.Errorf("_rejected holds %q", list)
	}
}

func TestEndlessRows(t *testing.T) {
	path := ft.File(t, "in.csv", "region,net amount\na,1\n\""+strings.Repeat(strings.Repeat("b", 1000)+",2\n", 5000))
	_, err := read[sale](t, ft.Job{Config: faro.Config{Memory: 64 << 20}}, path)
	ft.Refused(t, err, "in.csv:3:", "never closed")

	_, err = read[sale](t, ft.Job{}, ft.File(t, "in.csv", strings.Repeat("x", 2<<20)))
	ft.Refused(t, err, "in.csv:1:", "does not end within")
}

type everything struct {
	Text  string
	Count uint64
	Small int8
	Ratio float32
	Maybe *float64
	Flag  bool
	Inner struct {
		When time.Time
		Host netip.Addr
	}
}

// The text looks like rows and headers, to mislead a reader that starts inside it.
func randomRecords(n int) []everything {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"\n", "\r\n", "\r", `"`, `""`, ",", ";", "\t", " ", "'", "=", "-", "é", "\na,1,2,3,,true,,\n"}
	records := make([]everything, n)
	for i := range records {
		r := &records[i]
		for range random.IntN(5) {
			r.Text += parts[random.IntN(len(parts))]
		}
		r.Count, r.Small, r.Ratio, r.Flag = random.Uint64(), int8(i), float32(i)/8, i%2 == 0
		if i%3 > 0 {
			r.Maybe = new(math.Ldexp(random.NormFloat64(), random.IntN(200)-100))
		}
		r.Inner.When, r.Inner.Host = time.Unix(int64(i)<<20, int64(i)).UTC(), netip.AddrFrom4([4]byte{10, 0, 0, byte(i)})
	}
	return records
}

func TestRoundTripAtEverySplit(t *testing.T) {
	want := randomRecords(400)
	for i, c := range []struct {
		codec string
		opts  []csv.Option
	}{
		{},
		{"gzip", nil},
		{"", []csv.Option{csv.Separator(';')}},
		{"", []csv.Option{csv.Separator('\t'), csv.NoHeader(), csv.Verbatim()}},
		{"", []csv.Option{csv.DecimalMark(",")}},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			out := write(t, ft.Job{Config: faro.Config{Compress: c.codec}}, want, c.opts...)
			for _, size := range []int64{0, 23, 1000} {
				got, err := read[everything](t, ft.Job{SplitSize: size}, out, c.opts...)
				ft.Equal(t, got, err, want)
			}
		})
	}
}

func TestWrittenText(t *testing.T) {
	out := write(t, ft.Job{Config: faro.Config{Parts: 2}}, []sale{{"=1+1", -2}, {"a \"b\"", 0.5}, {"@SUM(A1)", 1}, {"-5", 1e6}})
	got := ft.Content(t, out, "part-m-00000.csv") + ft.Content(t, out, "part-m-00001.csv")
	if want := "Region,net amount\n'=1+1,-2\n\"a \"\"b\"\"\",0.5\nRegion,net amount\n'@SUM(A1),1\n-5,1000000\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEmptyRecordsSurvive(t *testing.T) {
	type pair struct{ A, B string }
	want := []pair{{}, {" ", ""}, {}}
	got, err := read[pair](t, ft.Job{}, write(t, ft.Job{}, want))
	ft.Equal(t, got, err, want)
}

func TestOptionalAndRange(t *testing.T) {
	type row struct {
		N    int8
		Opt  int `csv:",optional"`
		Gone int `csv:",optional"`
	}
	got, err := read[row](t, ft.Job{}, ft.File(t, "in.csv", "n,opt\n1.0,7\n 2, \n"))
	ft.Equal(t, got, err, []row{{N: 1, Opt: 7}, {N: 2}})
	for cell, cause := range map[string]string{"128": "does not fit", "1.5": "not a whole number"} {
		_, err = read[row](t, ft.Job{}, ft.File(t, "in.csv", "n\n"+cell))
		ft.Refused(t, err, "in.csv:2:", cause)
	}
	_, err = read[struct{ Tags []string }](t, ft.Job{}, "unread")
	ft.Refused(t, err, "csv.Read at csv_test.go", "Tags")
}

func TestUnexportedFieldsAreNotLostInSilence(t *testing.T) {
	type tally struct{ n int }
	type pair = faro.Pair[string, tally]
	_, err := ft.Write(t, ft.Job{}, []pair{{Key: "a", Value: tally{n: 1}}}, func(d faro.Dataset[pair], path string) { csv.Write(d, path) })
	ft.Refused(t, err, "tally has no exported field")
}
