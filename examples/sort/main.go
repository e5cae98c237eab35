// Sort puts the lines of text files in byte order.
package main

import (
	"github.com/faro-mapreduce/faro"
	_ "github.com/faro-mapreduce/faro/store/all"
)

func main() { faro.Main("Sort", build) }

func build(job *faro.Job) error {
	faro.WriteText(faro.Sort(faro.Lines(job, job.Inputs)), job.Output)
	return nil
}
