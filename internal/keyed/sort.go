package keyed

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/faro-mapreduce/faro/internal/codec"
	"github.com/faro-mapreduce/faro/internal/engine"
)

// noLimit is the limit of a sort that leaves nothing out.
const noLimit = math.MaxInt64

// Sort returns records in their natural order. Each is shuffled as a key with no
// value, unless its key would lose something.
func Sort[T any](records *engine.Flow[T], label engine.Label) *engine.Flow[T] {
	order, err := codec.KeyOf[T]()
	if records.Job().Refuse(label, err) {
		return engine.Broken[T](records.Job())
	}
	if order.Lossy {
		return SortBy(records, label, func(v T) T { return v })
	}
	keys := newSortKeys(order)
	x := engine.NewExchange(records, label, func(_ *engine.Step, w *engine.ShuffleWriter) func(T) {
		var key []byte
		return func(v T) { w.Add(0, keys.encode(v, &key), nil) }
	})
	x.Describe = keys.describe
	return inOrder(x, label, noLimit, func(key, _ []byte) (T, []byte) { return keys.decode(key), nil })
}

// SortBy returns records in the order of by.
func SortBy[T, S any](records *engine.Flow[T], label engine.Label, by func(T) S) *engine.Flow[T] {
	return sortWithLimit(records, label, by, codec.KeyOf[S], noLimit)
}

// Top returns the n records for which by is greatest. NaN ranks last.
func Top[T, S any](records *engine.Flow[T], label engine.Label, by func(T) S, n int) *engine.Flow[T] {
	if n < 0 {
		records.Job().Refuse(label, fmt.Errorf("n is %d, which is negative; it must be at least 0", n))
	}
	return sortWithLimit(records, label, by, codec.RankKeyOf[S], int64(n))
}

func sortWithLimit[T, S any](records *engine.Flow[T], label engine.Label, by func(T) S, newOrder func() (*codec.Key[S], error), limit int64) *engine.Flow[T] {
	order, orderErr := newOrder()
	values, valueErr := codec.ValueOf[T]()
	if records.Job().Refuse(label, errors.Join(orderErr, valueErr)) {
		return engine.Broken[T](records.Job())
	}
	keys := newSortKeys(order)
	x := engine.NewExchange(records, label, func(s *engine.Step, w *engine.ShuffleWriter) func(T) {
		var buf, value []byte
		bar := bar{limit: limit, room: s.Memory() / 8}
		w.Flush = bar.flush
		return func(v T) {
			if key := keys.encode(by(v), &buf); limit == noLimit || bar.passes(key) {
				value = values.Append(value[:0], v)
				w.Add(0, key, value)
			}
		}
	})
	x.Describe = keys.describe
	return inOrder(x, label, limit, func(_, src []byte) (T, []byte) { return values.Decode(src) })
}

// inOrder returns the first limit records of x, shared equally among the parts.
//
//go:noinline
func inOrder[T any](x *engine.Exchange, label engine.Label, limit int64, decode func(key, values []byte) (v T, rest []byte)) *engine.Flow[T] {
	x.Limit = &limit
	return engine.Gather(label, engine.ByRank, []*engine.Exchange{x}, func(r *engine.Reading, emit func(T)) func() {
		groups, parts := r.Groups[0], int64(r.Job().Config.Parts)
		describe := func() string { return x.Describe(groups.Key) }
		return func() {
			for r.Key = describe; groups.Next(); {
				rank, rest := r.Before+groups.Rank(), groups.Rest()
				if r.From <= rank && rank < r.To {
					r.Totals.ReduceGroups++
				}
				for chunk := groups.First; chunk.N > 0; {
					r.Check()
					for range chunk.N {
						if rank >= r.To {
							return
						}
						if parts > 1 {
							r.Place.Part = int(rank * parts / r.Total)
						}
						var v T
						v, chunk.Data = decode(groups.Key, chunk.Data)
						if rank >= r.From {
							emit(v)
						}
						rank++
					}
					var err error
					chunk, err = rest.Next()
					r.Must(err)
				}
			}
		}
	})
}

// A bar turns away the records of a stretch that cannot be among its first few.
type bar struct {
	limit int64
	room  int      // for keys; when it runs out, the bar stays where it is
	used  int      // by keys
	keys  [][]byte // of records that have passed
	worst []byte   // if set, limit records so far have no greater key
}

func (b *bar) passes(key []byte) bool {
	if b.limit == 0 || b.worst != nil && bytes.Compare(key, b.worst) >= 0 {
		return false
	}
	if b.used > b.room {
		return true
	}
	b.keys = append(b.keys, append([]byte{}, key...))
	b.used += keyCost(key)
	if int64(len(b.keys))/2 >= b.limit {
		slices.SortFunc(b.keys, bytes.Compare)
		for _, dropped := range b.keys[b.limit:] {
			b.used -= keyCost(dropped)
		}
		b.keys, b.worst = b.keys[:b.limit], b.keys[b.limit-1]
	}
	return true
}

func keyCost(key []byte) int { return len(key) + 2*sizeOf[[]byte]() }

// flush lowers the bar at the end of a stretch, since the next may come earlier
// in the input and so win ties.
func (b *bar) flush(all bool) {
	if all {
		*b = bar{limit: b.limit, room: b.room}
	}
}
