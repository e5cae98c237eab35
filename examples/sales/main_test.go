package main

import (
	"path/filepath"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/examples/internal/exampletest"
	"github.com/faro-mapreduce/faro/format/csv"
	"github.com/faro-mapreduce/faro/format/parquet"
)

func TestEveryFormatGivesTheSameTotals(t *testing.T) {
	table := filepath.Join(t.TempDir(), "sales.parquet")
	if _, err := faro.Run(t.Context(), faro.Config{}, func(job *faro.Job) error {
		parquet.Write(csv.Read[sale](job, []string{"sample/sales.csv"}), table)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	for _, input := range []string{"sample/sales.csv", "sample/sales.jsonl", table} {
		exampletest.Expect(t, "North\t3\t1331.05\nSouth, coast\t2\t0.3\nZürich\t1\t2500\n", build, input)
	}
}

func TestRefundsThatCancelOutGiveZero(t *testing.T) {
	*format = "csv"
	defer func() { *format = "" }()
	exampletest.Expect(t, "North\t3\t0\n", build, exampletest.File(t, "region,amount\nNorth,0.3\nNorth,-0.1\nNorth,-0.2\n"))
}
