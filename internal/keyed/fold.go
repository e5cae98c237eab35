package keyed

import (
	"bytes"
	"errors"

	"github.com/faro-mapreduce/faro/internal/check"
	"github.com/faro-mapreduce/faro/internal/codec"
	"github.com/faro-mapreduce/faro/internal/engine"
)

// An Aggregator is the root package's, which documents all but Unfold.
type Aggregator[V, A, R any] struct {
	Add         func(acc *A, v V) error
	Merge       func(acc, later *A) error
	Result      func(acc *A) (R, error)
	Commutative bool
	// Unfold, if set, returns values that fold to acc. They are shuffled in its
	// place, since one large record needs several times its size to sort and merge.
	Unfold func(acc *A) []V
}

// A fold shuffles partials: values that went round the table, and accumulators.
// Seen so it is a combiner and a reducer, and is checked like any others.
type partial[V, A any] struct {
	Value  V
	Acc    A
	Folded bool
}

// An encoded partial is one of these tags, and then the value or the accumulator.
const (
	valueTag = iota
	accTag
)

func (p partial[V, A]) String() string {
	if p.Folded {
		return check.Show(p.Acc)
	}
	return check.Show(p.Value)
}

type fold[K, V, A, R any] struct {
	Aggregator[V, A, R]
	values *codec.Value[V]
	accs   *codec.Value[A]
	// These copy a value's or an accumulator's strings, if A can retain any.
	cloneValue func(V) V
	cloneAcc   func(A) A
}

// Fold returns what agg makes of each key's values.
func Fold[Q Pair[K, R], P Pair[K, V], K, V, A, R any](records *engine.Flow[P], label engine.Label, agg Aggregator[V, A, R], check Check) *engine.Flow[Q] {
	source := newInput[K, V](records.Job())
	accs, err := codec.ValueOf[A]()
	if agg.Add == nil || agg.Merge == nil || agg.Result == nil {
		err = errors.New("an Aggregator needs Add, Merge and Result")
	}
	f := &fold[K, V, A, R]{Aggregator: agg, values: source.values, accs: accs}
	if codec.HasStrings[A]() {
		f.cloneValue, f.cloneAcc = codec.Cloner[V](), codec.Cloner[A]()
	}
	in := Input[K, partial[V, A]]{
		job: source.job, err: errors.Join(source.err, err), keys: source.keys,
		values: &codec.Value[partial[V, A]]{Append: f.appendPartial, Decode: f.decodePartial},
		plain:  plain(records, source.keys, f.appendValue),
		combiner: &combiner[K, partial[V, A]]{check, label, f.combine, tableExchange(records, tableSpec[K, V]{
			label: label, keys: source.keys, encode: f.appendValue, newFolder: f.newFolder, commutative: agg.Commutative,
		})},
	}
	return Reduce[Q](in, label, f.reduce, false)
}

func (f *fold[K, V, A, R]) appendValue(dst []byte, v V) []byte {
	return f.values.Append(append(dst, valueTag), v)
}

func (f *fold[K, V, A, R]) appendAcc(dst []byte, acc A) []byte {
	return f.accs.Append(append(dst, accTag), acc)
}

func (f *fold[K, V, A, R]) appendPartial(dst []byte, p partial[V, A]) []byte {
	if p.Folded {
		return f.appendAcc(dst, p.Acc)
	}
	return f.appendValue(dst, p.Value)
}

func (f *fold[K, V, A, R]) decodePartial(src []byte) (p partial[V, A], rest []byte) {
	if p.Folded = src[0] == accTag; p.Folded {
		p.Acc, rest = f.accs.Decode(src[1:])
	} else {
		p.Value, rest = f.values.Decode(src[1:])
	}
	return p, rest
}

// gather sets accs[0] to the fold of g, and uses accs[1] as it likes. The strings of
// a group that has several chunks are cloned, or a few of them could retain every chunk.
func (f *fold[K, V, A, R]) gather(g *Group[partial[V, A]], accs *[2]A) (err error) {
	var zero A
	var c Cursor[partial[V, A]]
	accs[0] = zero
	clones := f.cloneAcc != nil && g.rest != nil
	c.Start(g, g.Turn)
	for index := 0; err == nil && c.More(); index = 1 {
		c.chunk.N--
		tag, data := c.chunk.Data[0], c.chunk.Data[1:]
		if tag == valueTag {
			var v V
			if v, c.chunk.Data = f.values.Decode(data); clones {
				v = f.cloneValue(v)
			}
			err = f.Add(&accs[0], v)
			continue
		}
		if accs[index], c.chunk.Data = f.accs.Decode(data); clones {
			accs[index] = f.cloneAcc(accs[index])
		}
		if index > 0 {
			err = f.Merge(&accs[0], &accs[1])
			accs[1] = zero
		}
	}
	return err
}

func (f *fold[K, V, A, R]) combine(_ *engine.Step, emit func(partial[V, A])) func(K, *Group[partial[V, A]]) error {
	accs := new([2]A)
	return func(_ K, g *Group[partial[V, A]]) error {
		err := f.gather(g, accs)
		emit(partial[V, A]{Acc: accs[0], Folded: true})
		return err
	}
}

func (f *fold[K, V, A, R]) reduce(_ *engine.Step, emit func(R)) func(K, *Group[partial[V, A]]) error {
	accs := new([2]A)
	return func(_ K, g *Group[partial[V, A]]) error {
		if err := f.gather(g, accs); err != nil {
			return err
		}
		result, err := f.Result(&accs[0])
		if err == nil {
			emit(result)
		}
		return err
	}
}

// An accFolder keeps an accumulator for each key of a table.
type accFolder[K, V, A, R any] struct {
	*fold[K, V, A, R]
	step      *engine.Step
	slots     []A
	estimator *sizeEstimator[A] // nil if A is flat
	buf       []byte
}

func (f *fold[K, V, A, R]) newFolder(s *engine.Step) folder[V] {
	folder := &accFolder[K, V, A, R]{fold: f, step: s}
	if !codec.Flat[A]() {
		folder.estimator = &sizeEstimator[A]{measure: codec.Sizer[A](), tolerance: s.Memory() / 32}
	}
	return folder
}

func (f *accFolder[K, V, A, R]) Take(q *queue[V], keys int) {
	f.slots = extend(f.slots, keys)
	slots, add := f.slots, f.Add
	prefetch(q, slots)
	if q.flat {
		for i, id := range q.IDs[:q.n] {
			q.at = i
			if err := add(&slots[id], q.values[i]); err != nil {
				f.step.Fail(err)
			}
		}
	} else {
		for i, id := range q.IDs[:q.n] {
			q.at = i
			if err := add(&slots[id], f.decode(q.encoded[i])); err != nil {
				f.step.Fail(err)
			}
		}
	}
	if f.estimator != nil {
		f.estimator.update(slots, q.n, q.bytes)
	}
}

// decode gives a value memory of its own if an accumulator could keep it, so
// that one string does not hold on to a whole slab.
func (f *accFolder[K, V, A, R]) decode(encoded []byte) V {
	if encoded = encoded[1:]; f.estimator != nil {
		encoded = bytes.Clone(encoded)
	}
	v, _ := f.values.Decode(encoded)
	return v
}

func (f *accFolder[K, V, A, R]) Size() int {
	size := cap(f.slots) * sizeOf[A]()
	if f.estimator != nil {
		size += f.estimator.estimateSize(len(f.slots))
	}
	return size
}

func (f *accFolder[K, V, A, R]) GetMaxRecordGrowth() int {
	if f.estimator == nil {
		return sizeOf[A]()
	}
	return sizeOf[A]() + f.estimator.getMaxRecordGrowth()
}

func (f *accFolder[K, V, A, R]) Drain(_ []byte, id uint32, put func([]byte)) {
	if f.Unfold == nil {
		f.buf = f.appendAcc(f.buf[:0], f.slots[id])
		put(f.buf)
		return
	}
	for _, v := range f.Unfold(&f.slots[id]) {
		f.buf = f.appendValue(f.buf[:0], v)
		put(f.buf)
	}
}

func (f *accFolder[K, V, A, R]) Reset() {
	if f.slots, f.buf = nil, nil; f.estimator != nil {
		f.estimator.reset()
	}
}
