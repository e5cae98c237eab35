package keyed

import (
	"bytes"

	"github.com/faro-mapreduce/faro/internal/check"
	"github.com/faro-mapreduce/faro/internal/codec"
	"github.com/faro-mapreduce/faro/internal/combine"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/raw"
)

// A folder keeps what has been made of each key's values, by the key's number.
type folder[V any] interface {
	// Take folds in the records of q, whose numbers are below keys.
	Take(q *queue[V], keys int)
	// Size estimates the memory in use.
	Size() int
	// GetMaxRecordGrowth estimates the most that one record adds to Size, besides its own bytes.
	GetMaxRecordGrowth() int
	// Drain puts the encoded values that stand for one key. key is only lent.
	Drain(key []byte, id uint32, put func(value []byte))
	Reset()
}

// A tableSpec says how to shrink records of V in front of an exchange.
type tableSpec[K, V any] struct {
	label       engine.Label
	keys        keys[K]
	encode      func(dst []byte, v V) []byte // as the exchange holds a value that was left alone
	newFolder   func(s *engine.Step) folder[V]
	commutative bool
}

// A table is one task's way into an exchange, through a hash table. All that it
// holds is written out before any record goes round it, and at the end of each
// stretch, which keeps a key's values in order.
type table[K, V any] struct {
	queue[V]
	tableSpec[K, V]
	step   *engine.Step
	writer *engine.ShuffleWriter
	limit  int

	numbers combine.Table
	folder  folder[V]
	gauge   combine.Gauge
	zoned   *zonedKeys // if the keys have zones

	sampler *check.Sampler // if any
	batches int64
	value   []byte
	drained []byte // the key being drained, if any

	// Method values, made once.
	describe func() string
	record   func(i int) (key, value []byte)
}

// tableExchange returns the function that makes an exchange of records with a
// table in front.
//
//go:noinline
func tableExchange[P Pair[K, V], K, V any](records *engine.Flow[P], spec tableSpec[K, V]) func(func() *check.Sampler) *engine.Exchange {
	return func(newSampler func() *check.Sampler) *engine.Exchange {
		x := engine.NewExchange(records, spec.label, func(s *engine.Step, w *engine.ShuffleWriter) func(P) {
			t := newTable(spec, s, w)
			if newSampler != nil {
				t.sampler = newSampler()
			}
			if t.flat && t.keys.IsString {
				return func(record P) {
					p := pair[K, V](record)
					key := raw.AsString(&p.Key)
					t.Keys[uint8(t.n)], t.values[uint8(t.n)] = key, p.Value
					if t.full(len(key)) {
						t.flush()
					}
				}
			}
			return func(record P) { t.add(pair[K, V](record)) }
		})
		spec.keys.configure(x)
		if codec.Flat[V]() { // other values are encoded as they are added
			x.SetInterceptsPanics()
		}
		return x
	}
}

func newTable[K, V any](spec tableSpec[K, V], s *engine.Step, w *engine.ShuffleWriter) *table[K, V] {
	s.Muted = true // how often a combiner runs is no fact about the data
	t := &table[K, V]{tableSpec: spec, step: s, writer: w, limit: w.Memory / 2, folder: spec.newFolder(s)}
	t.flat, t.describe, t.record = codec.Flat[V](), t.describeKey, t.encodedAt
	t.capacity = 1 // until the first record has shown the size of an accumulator
	w.Memory -= t.limit
	w.Unordered = spec.commutative && !spec.keys.hasZones // the first record decides a key's zones
	if spec.keys.hasZones {
		t.zoned = new(zonedKeys)
	}
	w.Flush = func(all bool) {
		if t.flush(); all {
			t.drain()
		}
	}
	s.Expire(t.numbers.Free)
	return t
}

func (t *table[K, V]) add(p pair[K, V]) {
	var key string
	if t.keys.IsString {
		key = raw.AsString(&p.Key)
	} else {
		stored := t.keys.appendStored(t.room(), p.Key)
		keySize := len(stored)
		if t.zoned != nil {
			stored = t.keys.AppendZones(stored, p.Key)
			t.zoned.queued[t.n] = raw.String(stored)
		}
		key = raw.String(t.keep(stored)[:keySize])
	}
	t.Keys[t.n] = key
	size := len(key)
	if t.flat {
		t.values[t.n] = p.Value
	} else {
		t.encoded[t.n] = t.keep(t.encode(t.room(), p.Value))
		size += len(t.encoded[t.n])
	}
	if t.full(size) {
		t.flush()
	}
}

// flush empties the queue.
func (t *table[K, V]) flush() {
	n := t.n
	if n == 0 {
		return
	}
	defer t.step.InterceptPanic()
	t.step.Check()
	t.step.Totals.MapOutput += int64(n)
	t.writer.CheckSize(len(t.Keys[n-1]) + len(t.encoded[n-1])) // a large record fills the queue
	bypass := t.gauge.Bypass(n)
	if !bypass || t.sampler != nil {
		t.Hash(n)
	}
	if t.sampler != nil {
		order := t.writer.Order
		t.sampler.Offer(check.Position{order[0], order[1], order[2], t.batches}, t.Hashes[:n], t.record)
		t.batches++
	}
	if bypass {
		for i := range n {
			key, value := t.encodedAt(i)
			t.put(key, len(t.Keys[i]), value)
		}
	} else {
		t.fold()
	}
	if t.bytes > maxQueueBytes {
		clear(t.Keys[:n])
		clear(t.encoded[:n])
	}
	t.n, t.bytes = 0, 0
}

func (t *table[K, V]) fold() {
	t.step.Totals.CombineInput += int64(t.n)
	t.numbers.Look(&t.Batch, t.n)
	if t.zoned != nil {
		t.zoned.restoreZones(t.Keys[:t.n], t.IDs[:t.n], t.numbers.Len())
	}
	outer := t.step.Key
	t.step.Key = t.describe
	t.folder.Take(&t.queue, t.numbers.Len())
	t.step.Key = outer
	// The size is checked once per batch, so one batch may add only a small part of the limit.
	t.capacity = min(max(t.limit/8/(t.folder.GetMaxRecordGrowth()+sizeOf[V]()+1), 1), combine.BatchSize)
	if t.gauge.Note(t.n, t.numbers.Len(), t.numbers.Size()+t.folder.Size()+t.zoned.getSize(), t.limit) {
		t.drain()
	}
}

// drain empties the hash table.
func (t *table[K, V]) drain() {
	outer := t.step.Key
	t.step.Key = t.describe
	var keySize int
	put := func(value []byte) {
		t.step.Totals.CombineOutput++
		t.put(t.drained, keySize, value)
	}
	t.numbers.Each(func(key []byte, id uint32) {
		if t.drained, keySize = key, len(key); t.zoned != nil {
			t.drained = raw.Bytes(t.zoned.byID[id])
		}
		t.folder.Drain(t.drained, id, put)
	})
	if t.zoned != nil {
		t.zoned.byID, t.zoned.keyBytes = nil, 0
	}
	t.step.Key, t.drained = outer, nil
	t.numbers.Free()
	t.folder.Reset()
	t.gauge.Restart()
}

// put writes a record whose key has keySize bytes before any zones.
func (t *table[K, V]) put(key []byte, keySize int, value []byte) {
	part := 0
	if t.writer.Parts > 1 {
		part = t.keys.part(t.keys.decode(key), t.writer.Parts)
	}
	if t.zoned != nil {
		value = t.zoned.prependTrailer(key[keySize:], value)
	}
	t.writer.Put(part, key[:keySize], value)
}

// encodedAt returns a queued record, which is valid until the next call. Its key has any zones.
func (t *table[K, V]) encodedAt(i int) (key, value []byte) {
	if key = raw.Bytes(t.Keys[i]); t.zoned != nil {
		key = raw.Bytes(t.zoned.queued[i])
	}
	if !t.flat {
		return key, t.encoded[i]
	}
	t.value = t.encode(t.value[:0], t.values[i])
	return key, t.value
}

func (t *table[K, V]) describeKey() string {
	if t.drained != nil {
		return t.keys.describe(bytes.Clone(t.drained)) // the key's String method is user code
	}
	return t.keys.describe(raw.Bytes(t.Keys[t.at]))
}

// extend returns s with zero elements added up to length n. It doubles, where
// append would copy a large slice five times as often.
func extend[T any](s []T, n int) []T {
	if n > cap(s) {
		return append(make([]T, 0, 2*n), s...)[:n]
	}
	return s[:n]
}
