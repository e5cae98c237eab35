// Sales counts the rows and totals the amounts of each region, in CSV, JSON Lines
// or Parquet files that have the columns region and amount.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/format/csv"
	"github.com/faro-mapreduce/faro/format/jsonl"
	"github.com/faro-mapreduce/faro/format/parquet"
)

var (
	format   = flag.String("format", "", "read inputs whose names do not say as `FORMAT`: csv, jsonl or parquet")
	encoding = flag.String("encoding", "", "convert text from the encoding `NAME`")
	decimal  = flag.String("decimal", "", "take `MARK` as the decimal mark, where 1,234 could be meant either way")
)

func main() { faro.Main("Sales by region", build) }

// Fields find their columns whatever the letter case.
type sale struct {
	Region string
	Amount float64
}

func build(job *faro.Job) error {
	sales, err := read(job)
	if err != nil {
		return err
	}
	amounts := faro.Map(sales, func(s sale, out *faro.PairEmitter[string, float64]) error {
		if s.Region == "" {
			return errors.New("no region: is this a row of totals?")
		}
		out.Emit(s.Region, s.Amount)
		return nil
	})
	faro.WriteText(faro.Fold(amounts, total), job.Output)
	return nil
}

type tally struct {
	rows int
	sum  float64
}

type summary struct {
	rows  int
	total float64
}

var total = faro.Aggregator[float64, tally, summary]{
	Add: func(t *tally, amount float64) error {
		*t = tally{t.rows + 1, t.sum + amount}
		return nil
	},
	Merge: func(t, later *tally) error {
		*t = tally{t.rows + later.rows, t.sum + later.sum}
		return nil
	},
	Result: func(t *tally) (summary, error) {
		return summary{t.rows, math.Round(t.sum*100)/100 + 0}, nil // adding zero turns -0 into 0
	},
	Commutative: true,
}

var suffix = regexp.MustCompile(`\.(csv|tsv|jsonl|ndjson|parquet)(\.(gz|zst|bz2|deflate|snappy|lz4))?$`)

func read(job *faro.Job) (sales faro.Dataset[sale], _ error) {
	paths := map[string][]string{}
	for _, input := range job.Inputs {
		kind := *format
		if found := suffix.FindStringSubmatch(strings.ToLower(input)); found != nil {
			kind = found[1]
		}
		paths[kind] = append(paths[kind], input)
	}
	var all []faro.Dataset[sale]
	for _, kind := range slices.Sorted(maps.Keys(paths)) {
		switch paths := paths[kind]; kind {
		case "csv", "tsv":
			all = append(all, csv.Read[sale](job, paths, csv.Encoding(*encoding), csv.DecimalMark(*decimal)))
		case "jsonl", "ndjson":
			all = append(all, jsonl.Read[sale](job, paths, faro.Encoding(*encoding)))
		case "parquet":
			all = append(all, parquet.Read[sale](job, paths))
		default:
			return sales, fmt.Errorf("the name %s does not show a format: give -format csv, jsonl or parquet", paths[0])
		}
	}
	return faro.Union(all[0], all[1:]...), nil
}
