// Meantemp finds each year's mean temperature in NCDC weather records, in tenths
// of a degree. With -naive it falls into Hadoop's second trap, and faro stops it.
package main

import (
	"flag"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg"
	"github.com/faro-mapreduce/faro/examples/internal/ncdc"
)

var naive = flag.Bool("naive", false, "use the mean reducer as its own combiner, which is wrong")

func main() { faro.Main("Mean temperature", build) }

func build(job *faro.Job) error {
	readings := faro.Map(faro.Lines(job, job.Inputs), ncdc.Temperature)
	if *naive {
		tenths := faro.Map(readings, toFloat)
		faro.WriteText(faro.Reduce(faro.Combine(tenths, mean), mean), job.Output)
	} else {
		faro.WriteText(agg.Mean(readings), job.Output)
	}
	return nil
}

func toFloat(reading faro.Pair[string, int], out *faro.PairEmitter[string, float64]) error {
	out.Emit(reading.Key, float64(reading.Value))
	return nil
}

// mean is a sound reducer. As a combiner it forgets how many values each mean stands for.
func mean(_ string, temps faro.Values[float64], out *faro.Emitter[float64]) error {
	var sum, n float64
	for t := range temps.All() {
		sum += t
		n++
	}
	out.Emit(sum / n)
	return nil
}
