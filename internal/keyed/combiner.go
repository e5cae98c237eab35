package keyed

import (
	"bytes"
	"reflect"

	"github.com/faro-mapreduce/faro/internal/check"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/raw"
	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// A combiner may shrink an input's values before they are shuffled.
type combiner[K, V any] struct {
	Check
	label   engine.Label
	combine Reducer[K, V, V]
	// exchange returns an exchange of combined records. Each task shows the raw
	// ones to a sampler, unless newSampler is nil.
	exchange func(newSampler func() *check.Sampler) *engine.Exchange
}

// Combine returns the input whose values combine may have shrunk.
func Combine[P Pair[K, V], K, V any](records *engine.Flow[P], label engine.Label, combine Reducer[K, V, V], check Check) Input[K, V] {
	in := Plain(records)
	if in.err != nil {
		return in
	}
	in.combiner = &combiner[K, V]{check, label, combine, tableExchange(records, tableSpec[K, V]{
		label: label, keys: in.keys, encode: in.values.Append,
		newFolder: func(s *engine.Step) folder[V] {
			f := &valueFolder[K, V]{step: s, keys: in.keys, group: newGroup(s, in.values)}
			f.combine = combine(s, f.emit)
			return f
		},
	})}
	return in
}

// A valueFolder runs a combiner on the values in a table.
//
// Flat values are combined a few at a time, for as long as that gives one. Others
// wait in an encoded list, which is combined each time it has doubled, so that a
// combiner that concatenates takes linear time.
type valueFolder[K, V any] struct {
	step    *engine.Step
	keys    keys[K]
	combine func(K, *Group[V]) error
	group   *Group[V]

	cells     []cell[V]
	rows      []row[V] // for the first keys, which tend to be the most frequent
	pair      [2]V
	lists     []list
	listBytes int

	// The combiner's output goes to put if that is set, else to results or to out.
	put     func(value []byte)
	results []V
	out     shuffle.Chunk
}

type cell[V any] struct {
	value V
	state uint32 // empty, single, or firstList plus an index
}

const (
	empty = iota
	single
	firstList
)

// A row holds the flat values that follow a cell's single one, so that one call of
// the combiner takes many. Its first place is kept free for that value.
type row[V any] struct {
	n      int
	values [32]V
}

const maxRows = 1024

type list struct {
	shuffle.Chunk
	limit int // on bytes plus values
}

const minListSize = 256

func (f *valueFolder[K, V]) Take(q *queue[V], keys int) {
	f.cells = extend(f.cells, keys)
	if q.flat {
		f.rows = extend(f.rows, min(keys, f.step.Memory()/64/sizeOf[row[V]](), maxRows))
	}
	prefetch(q, f.cells)
	for i, id := range q.IDs[:q.n] {
		q.at = i
		switch c := &f.cells[id]; {
		case !q.flat:
			f.append(c, q.Keys[i], q.encoded[i])
		case c.state == single && int(id) < len(f.rows):
			r := &f.rows[id]
			r.n++
			if r.values[r.n] = q.values[i]; r.n == len(r.values)-1 {
				f.combineRow(c, raw.Bytes(q.Keys[i]), r)
			}
		case c.state == single:
			f.pair[0], f.pair[1] = c.value, q.values[i]
			f.combineFlat(c, raw.Bytes(q.Keys[i]), f.pair[:])
		case c.state == empty:
			c.value, c.state = q.values[i], single
		default:
			f.out.Data = f.group.codec.Append(f.out.Data[:0], q.values[i])
			f.append(c, q.Keys[i], f.out.Data)
		}
	}
}

func (f *valueFolder[K, V]) combineRow(c *cell[V], key []byte, r *row[V]) {
	r.values[0] = c.value
	f.combineFlat(c, key, r.values[:r.n+1])
	r.n = 0
}

// combineFlat sets c to what the combiner makes of values.
func (f *valueFolder[K, V]) combineFlat(c *cell[V], key []byte, values []V) {
	f.group.loadTyped(values)
	f.results = f.results[:0]
	f.call(key)
	switch len(f.results) {
	case 0:
		c.state = empty
	case 1:
		c.value = f.results[0]
	default:
		f.out = shuffle.Chunk{Data: f.out.Data[:0]}
		for _, v := range f.results {
			f.encode(v)
		}
		f.refill(f.list(c))
	}
}

func (f *valueFolder[K, V]) list(c *cell[V]) *list {
	if c.state < firstList {
		c.state = firstList + uint32(len(f.lists))
		f.lists = append(f.lists, list{limit: minListSize})
	}
	return &f.lists[c.state-firstList]
}

func (f *valueFolder[K, V]) append(c *cell[V], key string, value []byte) {
	l := f.list(c)
	f.listBytes -= cap(l.Data)
	l.Data = append(l.Data, value...)
	f.listBytes += cap(l.Data)
	if l.N++; len(l.Data)+l.N <= l.limit || l.N == 1 {
		return
	}
	f.group.loadChunk(l.Chunk)
	f.out = shuffle.Chunk{Data: f.out.Data[:0]}
	f.call(raw.Bytes(key))
	f.refill(l)
}

// refill makes l a copy of out. The combiner may have kept strings from l's old memory.
func (f *valueFolder[K, V]) refill(l *list) {
	f.listBytes -= cap(l.Data)
	l.N, l.limit = f.out.N, 2*(len(f.out.Data)+f.out.N)+minListSize
	l.Data = append(make([]byte, 0, l.limit+minListSize/4), f.out.Data...)
	f.listBytes += cap(l.Data)
}

// call runs the combiner on the group. key's bytes must never change.
func (f *valueFolder[K, V]) call(key []byte) {
	if err := f.combine(f.keys.decode(key), f.group); err != nil {
		f.step.Fail(err)
	}
	f.group.end()
}

func (f *valueFolder[K, V]) emit(v V) {
	switch {
	case f.group.typed != nil:
		f.results = append(f.results, v)
	case f.put != nil:
		f.send(v, f.put)
	default:
		f.encode(v)
	}
}

func (f *valueFolder[K, V]) encode(v V) {
	f.out.Data = f.group.codec.Append(f.out.Data, v)
	f.out.N++
}

func (f *valueFolder[K, V]) send(v V, put func([]byte)) {
	f.out.Data = f.group.codec.Append(f.out.Data[:0], v)
	put(f.out.Data)
}

func (f *valueFolder[K, V]) Size() int {
	return cap(f.cells)*sizeOf[cell[V]]() + cap(f.rows)*sizeOf[row[V]]() + cap(f.lists)*sizeOf[list]() + f.listBytes
}

func (f *valueFolder[K, V]) GetMaxRecordGrowth() int { return sizeOf[cell[V]]() }

func (f *valueFolder[K, V]) Drain(key []byte, id uint32, put func([]byte)) {
	c := &f.cells[id]
	if int(id) < len(f.rows) && f.rows[id].n > 0 {
		f.combineRow(c, bytes.Clone(key), &f.rows[id])
	}
	if c.state == single {
		f.send(c.value, put)
	}
	if c.state < firstList {
		return
	}
	switch l := f.list(c); l.N {
	case 0:
	case 1:
		put(l.Data)
	default:
		f.group.loadChunk(l.Chunk)
		f.put = put
		f.call(bytes.Clone(key))
		f.put = nil
	}
}

func (f *valueFolder[K, V]) Reset() {
	f.cells, f.rows, f.lists, f.listBytes, f.out.Data = nil, nil, nil, 0, nil
}

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }
