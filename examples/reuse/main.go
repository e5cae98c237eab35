// Reuse shows Hadoop's first trap, and that faro has it only on request. It keeps
// the values a, b and c of one key in three ways, and prints what is left of them.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/faro-mapreduce/faro"
)

func main() {
	if err := show(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

type letter struct{ text []byte }

// owned keeps values as they come. Each is the reducer's own.
func owned(letters faro.Values[letter]) (kept []*letter) {
	for l := range letters.All() {
		kept = append(kept, &l)
	}
	return kept
}

// reused keeps one object three times, as the same loop does in Hadoop.
func reused(letters faro.Values[letter]) (kept []*letter) {
	for l := range letters.Reused() {
		kept = append(kept, l) //faro:ignore this is the mistake on show
	}
	return kept
}

// cloned keeps a copy of what the object holds at each turn.
func cloned(letters faro.Values[letter]) (kept []*letter) {
	for l := range letters.Reused() {
		kept = append(kept, faro.Clone(l))
	}
	return kept
}

func show(ctx context.Context, w io.Writer) error {
	_, err := faro.Run(ctx, faro.Config{}, func(job *faro.Job) error {
		letters := faro.Map(faro.FromSlice(job, []string{"a", "b", "c"}), underOneKey)
		lines, err := faro.Collect(faro.Reduce(letters, keepThreeWays))
		for _, line := range lines {
			fmt.Fprintln(w, line.Value)
		}
		return err
	})
	return err
}

func underOneKey(text string, out *faro.PairEmitter[string, letter]) error {
	out.Emit("letters", letter{[]byte(text)})
	return nil
}

func keepThreeWays(_ string, letters faro.Values[letter], out *faro.Emitter[string]) error {
	out.Emit("kept:          " + spell(owned(letters)))
	out.Emit("kept, reused:  " + spell(reused(letters)))
	out.Emit("kept, cloned:  " + spell(cloned(letters)))
	return nil
}

func spell(letters []*letter) string {
	var texts []string
	for _, l := range letters {
		texts = append(texts, string(l.text))
	}
	return strings.Join(texts, " ")
}
