// Promotions sets each seller's item promotions beside the seller-wide one.
//
// An input line is seller, item and discount, with tabs between; an empty item
// marks the seller-wide promotion. The reducer keeps a pointer to that record and
// collects the others. In Hadoop all of them would turn into the last one read.
package main

import (
	"errors"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/field"
)

func main() { faro.Main("Promotions", build) }

func build(job *faro.Job) error {
	bySeller := faro.Map(faro.Lines(job, job.Inputs), parse)
	faro.WriteText(faro.Reduce(bySeller, match), job.Output)
	return nil
}

type promotion struct{ item, discount string }

type offer struct{ item, discount, sellerWide string }

func parse(line string, out *faro.PairEmitter[string, *promotion]) error {
	if line == "" {
		return nil
	}
	var seller string
	var p promotion
	if err := field.Split(line, '\t', &seller, &p.item, &p.discount); err != nil {
		return err
	}
	if seller == "" || p.discount == "" {
		return errors.New("a promotion needs a seller and a discount")
	}
	out.Emit(seller, &p)
	return nil
}

func match(_ string, promotions faro.Values[*promotion], out *faro.Emitter[offer]) error {
	sellerWide := &promotion{discount: "-"}
	var items []*promotion
	seen := map[promotion]bool{}
	for p := range promotions.All() {
		if p.item == "" {
			sellerWide = p
		} else if !seen[*p] {
			seen[*p] = true
			items = append(items, p)
		}
	}
	for _, p := range items {
		out.Emit(offer{p.item, p.discount, sellerWide.discount})
	}
	return nil
}
