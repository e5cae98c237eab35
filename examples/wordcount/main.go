// Wordcount counts the words in text files.
package main

import (
	"flag"
	"strings"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg"
	"github.com/faro-mapreduce/faro/field"
	_ "github.com/faro-mapreduce/faro/store/all"
)

var replace = flag.Bool("replace-invalid", false, "turn bytes that are not UTF-8 into U+FFFD, like Hadoop's WordCount")

func main() { faro.Main("Word count", build) }

func build(job *faro.Job) error {
	words := faro.Map(faro.Lines(job, job.Inputs), split)
	faro.WriteText(agg.Count(words), job.Output)
	return nil
}

func split(line string, out *faro.PairEmitter[string, struct{}]) error {
	if *replace {
		line = strings.ToValidUTF8(line, "\uFFFD")
	}
	for word := range field.Words(line) {
		out.Emit(word, struct{}{})
	}
	return nil
}
