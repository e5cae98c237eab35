// Invertedindex lists, for each word, the files that hold it and how often: lines
// of word, file and count, by word and then in the order of the files.
//
// A word's files are streamed and never gathered, so a word may be in any number.
package main

import (
	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/field"
)

type posting struct {
	file  string
	count int
}

func main() { faro.Main("Inverted index", build) }

func build(job *faro.Job) error {
	postings := faro.Map(faro.Lines(job, job.Inputs), split)
	faro.WriteText(faro.Reduce(faro.Combine(postings, merge), merge), job.Output)
	return nil
}

func split(line string, out *faro.PairEmitter[string, posting]) error {
	once := posting{out.File(), 1}
	for word := range field.Words(line) {
		out.Emit(word, once)
	}
	return nil
}

// merge adds up each file's postings. They are neighbours, since values come in
// input order.
func merge(_ string, postings faro.Values[posting], out *faro.Emitter[posting]) error {
	var sum posting
	for p := range postings.All() {
		if p.file != sum.file && sum.count > 0 {
			out.Emit(sum)
			sum.count = 0
		}
		sum = posting{p.file, sum.count + p.count}
	}
	out.Emit(sum)
	return nil
}
