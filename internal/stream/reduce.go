package stream

import (
	"context"
	"io"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/stream/aggregate"
)

// shuffle partitions and sorts the mappers' records.
func (j *job) shuffle(mapped *engine.Flow[record]) *engine.Exchange {
	x := engine.NewExchange(mapped, engine.Label{Op: "Shuffle"}, func(step *engine.Step, w *engine.ShuffleWriter) func(record) {
		w.Memory -= j.combineMemory(step)
		e := encoder{keys: &j.keys}
		g := newGrouper(w.Memory/4, func(key string, values []byte) {
			w.Put(j.keys.partition(key, w.Parts), e.encode(key), values)
		})
		w.Memory -= w.Memory / 4
		w.Flush = func(all bool) {
			if all {
				g.flush()
			}
		}
		step.Expire(g.free)
		return g.add
	})
	x.Describe = func(key []byte) string { return engine.Quote(j.keys.decode(key)) }
	if j.combiner != nil && j.checkCombiner {
		x.Sealed = j.check
	}
	return x
}

// reduceAll returns what the reducers make of the partitions of x.
func (j *job) reduceAll(x *engine.Exchange) *engine.Flow[record] {
	return engine.Gather(j.reducer.label("Reduce"), engine.ByPartition, []*engine.Exchange{x}, func(r *engine.Reading, emit func(record)) func() {
		in := sorted{keys: &j.keys, groups: r.Groups[0]}
		return func() {
			in.peeked, in.keyCount, in.recordCount = false, 0, 0
			switch {
			case j.aggregate:
				r.Must(aggregateAll(r.Step, in.records, emit))
			case j.reducer != nil:
				task{job: j, number: r.Place.Part}.reduce(r.Step, &in, emit)
			default:
				r.Must(in.records(func(rec record) error { emit(rec); return nil }))
			}
			r.Totals.ReduceGroups += in.keyCount
			r.Totals.ReduceInput += in.recordCount - in.groups.Records() // which the engine adds
			in.groups.Hot = in.hot
		}
	})
}

func (t task) reduce(step *engine.Step, in *sorted, emit func(record)) {
	// Hadoop runs the reducer of an empty partition, but drops what it prints and counts.
	empty := in.empty()
	step.Muted = empty
	feed := func(_ context.Context, stdin io.Writer) error { return t.reduceIn.feed(stdin, in.records) }
	t.run(step, t.reducer, feed, func(line string) error {
		if !empty {
			emit(t.reduceOut.cut(line))
		}
		return nil
	})
}

// aggregateAll folds the values of each key.
func aggregateAll(step *engine.Step, in records, emit func(record)) error {
	var (
		fold    aggregate.Fold
		key, id string
	)
	finish := func() {
		if fold == nil {
			return
		}
		result, err := fold.Result()
		if err != nil {
			step.Abort(&engine.RecordError{Key: engine.Quote(key), Err: err})
		}
		emit(record{id, result})
	}
	err := in(func(r record) (err error) {
		if step.Check(); fold == nil || r.key != key {
			finish()
			key = r.key
			if fold, id, err = aggregate.New(key); err != nil {
				return err
			}
		}
		return fold.Add(r.value)
	})
	if err == nil {
		finish()
	}
	return err
}
