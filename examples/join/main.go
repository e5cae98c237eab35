// Join matches the lines of two inputs on the text before their first tab.
//
//	join LEFT RIGHT OUTPUT
package main

import (
	"errors"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/field"
)

func main() { faro.Main("Join", build) }

func build(job *faro.Job) error {
	if len(job.Inputs) != 2 {
		return errors.New("want three paths: LEFT RIGHT OUTPUT")
	}
	left := faro.Map(faro.Lines(job, job.Inputs[:1]), byKey)
	right := faro.Map(faro.Lines(job, job.Inputs[1:]), byKey)
	faro.WriteText(faro.Join(left, right), job.Output)
	return nil
}

// byKey emits the rest of a line as Raw, since it may hold more tabs.
func byKey(line string, out *faro.PairEmitter[string, faro.Raw]) error {
	if line == "" {
		return nil
	}
	key, rest, ok := field.Cut(line, '\t')
	if !ok {
		return errors.New("want a key, a tab and the rest")
	}
	out.Emit(key, faro.Raw(rest))
	return nil
}
