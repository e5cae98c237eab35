//go:build interop

package formats_test

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/format/csv"
	"github.com/faro-mapreduce/faro/format/jsonl"
	"github.com/faro-mapreduce/faro/format/parquet"
	ft "github.com/faro-mapreduce/faro/internal/formattest"
	"github.com/faro-mapreduce/faro/interop/internal/hadoop"
)

// The same rows, made by DuckDB and in Go.
const (
	rows  = 5000
	table = `SET TimeZone = 'UTC';
CREATE TABLE nested AS SELECT
	9007199254740993 + i AS id,
	(18446744073709551615::UBIGINT - i::UBIGINT) AS big,
	['plain', 'é, "quoted"', 'two' || chr(10) || 'lines', ' '][1 + i % 4] || i % 50 AS name,
	((i - 100) / 4)::DECIMAL(9, 2) AS amount,
	CASE WHEN i % 3 > 0 THEN i / 7 END AS maybe,
	i % 2 = 0 AS flag,
	make_timestamp(i * 1000000007)::TIMESTAMPTZ AS time,
	['a', i::VARCHAR][:1 + i % 2] AS tags,
	{'x': i::INTEGER, 'y': -1} AS place
FROM range(5000) AS t(i);
CREATE VIEW flat AS SELECT * EXCLUDE (tags, place) FROM nested;
`
)

type Flat struct {
	ID     int64
	Big    uint64
	Name   string
	Amount float64
	Maybe  *float64
	Flag   bool
	Time   time.Time `parquet:",timestamp(microsecond)"`
}

type nested struct {
	Flat
	Tags  []string `parquet:",list"`
	Place point
}

type point struct {
	X int32 `parquet:"x"`
	Y int32 `parquet:"y"`
}

func records() (flats []Flat, all []nested) {
	for i := range rows {
		f := Flat{
			ID: 1<<53 + 1 + int64(i), Big: math.MaxUint64 - uint64(i),
			Name:   fmt.Sprint([]string{"plain", `é, "quoted"`, "two\nlines", " "}[i%4], i%50),
			Amount: float64(i-100) / 4, Flag: i%2 == 0, Time: time.UnixMicro(int64(i) * 1000000007).UTC(),
		}
		if i%3 > 0 {
			f.Maybe = new(float64(i) / 7)
		}
		flats, all = append(flats, f), append(all, nested{f, []string{"a", fmt.Sprint(i)}[:1+i%2], point{int32(i), -1}})
	}
	return flats, all
}

// duckDB runs statements, and returns the last one's rows.
func duckDB(t *testing.T, sql string) string {
	const program = `import duckdb, sys
db = duckdb.connect(config={"autoinstall_known_extensions": False})
db.execute("SET enable_progress_bar = false")
print(db.execute(sys.argv[1]).fetchall())`
	return strings.TrimSpace(hadoop.Output(t, hadoop.Python(t, "-c", program, table+sql)))
}

func TestDuckDBReadsFaro(t *testing.T) {
	t.Parallel()
	flats, all := records()
	var differences []string
	compare := func(label, reader, table, folder string, err error) {
		if err != nil {
			t.Fatal(err)
		}
		file := fmt.Sprintf("%s('%s/part-*')", reader, folder)
		if reader == "read_json" { // which takes times for text unless all have the same digits
			file = "(SELECT * REPLACE (Time::TIMESTAMPTZ AS Time, Big::UBIGINT AS Big) FROM " + file + ")"
		}
		differences = append(differences, fmt.Sprintf(
			"SELECT '%s', id FROM ((FROM %s EXCEPT ALL FROM %s) UNION ALL (FROM %[3]s EXCEPT ALL FROM %[2]s))", label, table, file))
	}
	for _, codec := range []string{"", "snappy", "zstd", "gzip", "lz4"} {
		out, err := ft.Write(t, ft.Job{Config: faro.Config{Compress: codec, Parts: 2}}, all, parquet.Write)
		compare("parquet "+codec, "read_parquet", "nested", out, err)
	}
	for _, codec := range []string{"", "zstd", "gzip"} {
		j := ft.Job{Config: faro.Config{Compress: codec, Parts: 2}}
		out, err := ft.Write(t, j, flats, func(d faro.Dataset[Flat], out string) { csv.Write(d, out) })
		compare("csv "+codec, "read_csv", "flat", out, err)
		out, err = ft.Write(t, j, flats, jsonl.Write)
		compare("jsonl "+codec, "read_json", "flat", out, err)
	}
	if got := duckDB(t, strings.Join(differences, " UNION ALL ")+" LIMIT 10"); got != "[]" {
		t.Errorf("these rows differ: %s", got)
	}
}

func TestFaroReadsDuckDB(t *testing.T) {
	t.Parallel()
	flats, all := records()
	dir := t.TempDir()
	files := map[string]string{"a.csv": "FORMAT csv", "b.csv.gz": "FORMAT csv, FORCE_QUOTE *", "c.tsv": `FORMAT csv, DELIMITER '\t'`}
	for _, codec := range []string{"uncompressed", "snappy", "zstd", "gzip", "lz4", "brotli"} {
		for _, version := range []string{"V1", "V2"} {
			files[codec+version+".parquet"] = fmt.Sprintf("FORMAT parquet, COMPRESSION %s, PARQUET_VERSION %s, ROW_GROUP_SIZE 2048", codec, version)
		}
	}
	var sql string
	for name, options := range files {
		sql += fmt.Sprintf("COPY nested TO '%s' (%s);", filepath.Join(dir, name), options)
	}
	duckDB(t, sql)

	for name := range files {
		t.Run(name, func(t *testing.T) {
			j, path := ft.Job{SplitSize: 10_000}, filepath.Join(dir, name)
			if strings.HasSuffix(name, ".parquet") {
				got, err := ft.Read(t, j, path, parquet.Read[nested])
				ft.Equal(t, got, err, all)
				return
			}
			got, err := ft.Read(t, j, path, func(job *faro.Job, paths []string) faro.Dataset[Flat] { return csv.Read[Flat](job, paths) })
			ft.Equal(t, got, err, flats)
		})
	}
}
