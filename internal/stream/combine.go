package stream

import (
	"context"
	"io"
	"strings"

	"github.com/faro-mapreduce/faro/internal/check"
	"github.com/faro-mapreduce/faro/internal/combine"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/mem"
	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// A combining sorts one mapper's output and puts it through the combiner: once,
// unless there are too many different keys to remember.
type combining struct {
	task
	step   *engine.Step
	emit   func(record)
	memory int // a quarter each for the grouper, the writer, its runs and inputKeys

	grouper *grouper
	encoder encoder
	sorter  *shuffle.Shuffle // nil until there is a record
	writer  *shuffle.Writer

	batch      combine.Batch
	inputKeys  keySet // the keys that the combiner may print
	needsFlush bool   // inputKeys exceeds its share of memory
	sampler    *check.Sampler
}

func newCombining(t task, step *engine.Step, emit func(record)) *combining {
	c := &combining{
		task: t, step: step, emit: emit, memory: t.combineMemory(step),
		encoder: encoder{keys: &t.keys}, sampler: t.samplers.of(step.Task, t.exchange),
	}
	c.grouper = newGrouper(c.memory/4, c.sort)
	c.grouper.watch = c.sample
	return c
}

func (c *combining) add(r record) {
	if c.grouper.add(r); c.needsFlush {
		c.flush()
	}
}

func (c *combining) sample(records []record) {
	for i, r := range records {
		c.batch.Keys[i] = c.sampleKey(r)
	}
	c.batch.Hash(len(records))
	at := check.Position{int64(c.split.index), c.step.Totals.CombineInput}
	c.sampler.Offer(at, c.batch.Hashes[:len(records)], func(i int) (key, value []byte) {
		return []byte(c.batch.Keys[i]), pack(records[i])
	})
	c.step.Totals.CombineInput += int64(len(records))
}

func (c *combining) sort(key string, values []byte) {
	if c.sorter == nil {
		c.sorter = shuffle.New(shuffle.Config{Pool: mem.NewPool(int64(c.memory / 4)), TempDir: c.engine.Config.TempDir})
		c.writer = c.sorter.NewWriter(c.step.Context(), c.memory/4)
	}
	c.step.Must(c.writer.Add(0, c.encoder.encode(key), values))
	if c.inputKeys.add(c.combinerKey(key)) {
		c.needsFlush = c.inputKeys.estimateSize() > c.memory/4
	}
}

// readSorted yields the records of the sealed sorter, from the first.
func (c *combining) readSorted(yield func(record) error) error {
	in := sorted{keys: &c.keys, groups: c.sorter.NewGroups()}
	in.groups.Seek(shuffle.Range{})
	return in.records(yield)
}

// flush combines all that has been added.
func (c *combining) flush() {
	if c.grouper.flush(); c.sorter == nil {
		return
	}
	c.step.Must(c.writer.End())
	c.step.Must(c.sorter.Seal(c.step.Context(), 1, c.memory/8))

	feed := func(_ context.Context, stdin io.Writer) error { return c.reduceIn.feed(stdin, c.readSorted) }
	c.run(c.step, c.combiner, feed, func(line string) error {
		r := c.cutCombined(line)
		if !c.inputKeys.markPrinted(c.combinerKey(r.key)) {
			return c.newKeyChangedError(line)
		}
		c.step.Totals.CombineOutput++
		c.emit(r)
		return nil
	})
	c.verifyDroppedKeys()
	c.free()
}

// free leaves c empty, and fit for more.
func (c *combining) free() {
	c.grouper.free()
	if c.sorter != nil {
		c.writer.Close()
		c.sorter.Close()
		c.inputKeys.free()
		c.sorter, c.needsFlush = nil, false
	}
}

// combinerKey returns the part of a key that a combiner must keep. As in
// Hadoop that is the reducer's key fields: any others may be values that were put
// in the key to have them sorted.
func (s *settings) combinerKey(key string) string {
	fields := wire{separator: s.reduceOut.separator, keyFields: s.reduceOut.keyFields}
	return fields.cut(key).key
}

// cutCombined reads a line of the combiner, which stands in for the mapper's. So
// where Hadoop would cut a key back to the reducer's fields, it keeps them all.
func (s *settings) cutCombined(line string) record {
	w := s.reduceOut
	if w.keyOnly = s.mapOut.keyOnly; w.separator == s.mapOut.separator {
		w.keyFields = s.mapOut.keyFields
	}
	r := w.cut(line)
	if r.key == line && !s.reduceIn.keyOnly { // a short key was fed with a separator after it
		r.key = strings.TrimSuffix(line, s.reduceIn.separator)
	}
	return r
}
