// Maxtemp finds each year's highest temperature in NCDC weather records.
package main

import (
	"math"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/examples/internal/ncdc"
)

func main() { faro.Main("Max temperature", build) }

func build(job *faro.Job) error {
	readings := faro.Map(faro.Lines(job, job.Inputs), ncdc.Temperature)
	highs := faro.Reduce(faro.Combine(readings, highest), highest)
	faro.WriteText(highs, job.Output)
	return nil
}

func highest(_ string, temps faro.Values[int], out *faro.Emitter[int]) error {
	top := math.MinInt
	for t := range temps.All() {
		top = max(top, t)
	}
	out.Emit(top)
	return nil
}
