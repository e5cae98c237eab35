// Stations turns lines of name;temperature into each station's lowest, mean and
// highest temperature.
package main

import (
	"errors"
	"math"
	"strconv"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg"
	"github.com/faro-mapreduce/faro/field"
)

func main() { faro.Main("Stations", build) }

func build(job *faro.Job) error {
	readings := faro.Map(faro.Lines(job, job.Inputs), parse)
	faro.WriteText(faro.Map(agg.Summarize(readings), format), job.Output)
	return nil
}

func parse(line string, out *faro.PairEmitter[string, float64]) error {
	if line == "" {
		return nil
	}
	name, text, ok := field.Cut(line, ';')
	if !ok {
		return errors.New("want name;temperature")
	}
	degrees, err := field.Float(text)
	if err != nil {
		return err
	}
	out.Emit(name, degrees)
	return nil
}

type row struct{ min, mean, max string }

func format(station faro.Pair[string, agg.Summary[float64]], out *faro.PairEmitter[string, row]) error {
	s := station.Value
	out.Emit(station.Key, row{tenths(s.Min), tenths(s.Mean), tenths(s.Max)})
	return nil
}

// tenths shows one decimal place. Adding zero turns -0.0 into 0.0.
func tenths(degrees float64) string {
	return strconv.FormatFloat(math.Round(degrees*10)/10+0, 'f', 1, 64)
}
