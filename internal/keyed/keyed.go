// Package keyed holds the operators that shuffle: it encodes typed records for
// the engine's exchanges, and turns their groups back into keys and values.
//
// Functions that only build closures for the hot path are marked noinline. If one
// were inlined, the compiler would no longer inline the calls in its closures.
package keyed

import (
	"errors"

	"github.com/faro-mapreduce/faro/internal/codec"
	"github.com/faro-mapreduce/faro/internal/engine"
)

type pair[K, V any] = struct {
	Key   K
	Value V
}

// Pair stands for the root package's Pair, which this package cannot import.
type Pair[K, V any] interface {
	~struct {
		Key   K
		Value V
	}
}

// An Input is keyed records, and the way in which they will be shuffled.
type Input[K, V any] struct {
	job    *engine.Job
	err    error // why K or V cannot be shuffled
	keys   keys[K]
	values *codec.Value[V]

	// plain returns an exchange of the records as they are.
	plain    func(engine.Label) *engine.Exchange
	combiner *combiner[K, V] // if any
}

func newInput[K, V any](j *engine.Job) Input[K, V] {
	keys, keyErr := newGroupKeys[K]()
	values, valueErr := codec.ValueOf[V]()
	return Input[K, V]{job: j, err: errors.Join(keyErr, valueErr), keys: keys, values: values}
}

// Plain returns the input that gives each key its values in their order.
//
//go:noinline
func Plain[P Pair[K, V], K, V any](records *engine.Flow[P]) Input[K, V] {
	in := newInput[K, V](records.Job())
	in.plain = plain(records, in.keys, func(dst []byte, v V) []byte { return in.values.Append(dst, v) })
	return in
}

//go:noinline
func plain[P Pair[K, V], K, V any](records *engine.Flow[P], keys keys[K], encode func([]byte, V) []byte) func(engine.Label) *engine.Exchange {
	return func(label engine.Label) *engine.Exchange {
		x := engine.NewExchange(records, label, func(_ *engine.Step, w *engine.ShuffleWriter) func(P) {
			var key, value []byte
			return func(record P) {
				p := pair[K, V](record)
				value = encode(keys.beginValue(value, p.Key, &key), p.Value)
				w.Add(keys.part(p.Key, w.Parts), keys.encode(p.Key, &key), value)
			}
		})
		keys.configure(x)
		return x
	}
}

// SortValues returns the input that gives each key its values in the order of by.
// The shuffle sorts on the key followed by that field, and groups on the key alone.
//
//go:noinline
func SortValues[P Pair[K, V], K, V, S any](records *engine.Flow[P], by func(V) S) Input[K, V] {
	in := newInput[K, V](records.Job())
	order, err := codec.KeyOf[S]()
	in.err = errors.Join(in.err, err)
	if !in.keys.hasZones {
		in.keys.decode = func(stored []byte) K {
			key, _ := in.keys.Decode(stored)
			return key
		}
	}
	in.plain = func(label engine.Label) *engine.Exchange {
		x := engine.NewExchange(records, label, func(_ *engine.Step, w *engine.ShuffleWriter) func(P) {
			var key, value []byte
			return func(record P) {
				p := pair[K, V](record)
				value = in.values.Append(in.keys.beginValue(value, p.Key, &key), p.Value)
				key = order.AppendLast(in.keys.Append(key[:0], p.Key), by(p.Value))
				w.Add(in.keys.part(p.Key, w.Parts), key, value)
			}
		})
		in.keys.configure(x)
		x.GroupLen = func(stored []byte) int {
			_, rest := in.keys.Decode(stored)
			return len(stored) - len(rest)
		}
		return x
	}
	return in
}
