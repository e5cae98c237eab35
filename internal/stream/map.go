package stream

import (
	"context"
	"fmt"
	"io"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/stream/aggregate"
)

// mapAll returns what the mappers make of splits, combined.
func (j *job) mapAll(splits []split) *engine.Flow[record] {
	label := j.mapper.label("Map")
	return engine.Source(j.engine, label, func() ([]engine.Split[record], error) {
		list := make([]engine.Split[record], len(splits))
		for i := range splits {
			t := task{j, &splits[i], splits[i].number}
			list[i].Size = t.split.length
			list[i].Read = func(worker *engine.Task, emit func(record)) error {
				t.mapAndCombine(&engine.Step{Task: worker, Label: label}, emit)
				return nil
			}
			if j.reducers == 0 {
				list[i].Part = i
			}
		}
		return list, nil
	})
}

// combineMemory returns the share of a task's memory that is not its shuffle's.
func (j *job) combineMemory(step *engine.Step) int {
	if j.combiner == nil && !j.aggregate {
		return 0
	}
	return step.Memory() / 2
}

func (t task) mapAndCombine(step *engine.Step, emit func(record)) {
	switch {
	case t.aggregate:
		table := aggregate.NewTable(t.combineMemory(step)/2, func(key, value string) {
			step.Totals.CombineOutput++
			emit(record{key, value})
		})
		t.mapSplit(step, func(r record) {
			step.Totals.CombineInput++
			if err := table.Add(r.key, r.value); err != nil {
				step.Abort(&engine.RecordError{Err: fmt.Errorf("%v: %w", t, err)})
			}
		})
		table.Flush()
	case t.combiner != nil:
		c := newCombining(t, step, emit)
		defer c.free()
		t.mapSplit(step, c.add)
		c.flush()
	default:
		t.mapSplit(step, emit)
	}
}

func (t task) mapSplit(step *engine.Step, emit func(record)) {
	in := reading{source: &t.source, split: t.split}
	if t.mapper == nil {
		step.Must(in.records(step.Context(), func(r record) error {
			step.Check()
			step.Totals.MapOutput++
			emit(r)
			return nil
		}))
	} else {
		feed := func(ctx context.Context, stdin io.Writer) error { return in.feed(ctx, stdin, t.mapIn) }
		t.run(step, t.mapper, feed, func(line string) error {
			step.Totals.MapOutput++
			emit(t.mapOut.cut(line))
			return nil
		})
	}
	step.Totals.BytesRead += t.split.length
	step.Totals.MapInput += in.count
}
