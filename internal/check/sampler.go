package check

import (
	"bytes"
	"math"
	"slices"
)

const (
	maxRecord = 16 << 10 // larger records are not sampled
	keyWeight = 32       // the weight of records kept for one key
	lowKeys   = 96       // the most low keys, and
	lowWeight = 256      // the weight of records kept for all of them
	hotKeys   = 16

	startCredit = 4096 // records looked at before any rationing
	rationed    = 512  // after that, each way of choosing looks at one record in this many
)

// A Position orders a batch among the batches of all workers. Positions compare lexicographically.
type Position [4]int64

// A Sampler keeps some values of some keys, from all through the records that
// one worker emits. It holds at most about 2 MiB and is not safe for concurrent use.
//
// Sampling records at random would seldom find two values of one key, so a
// Sampler chooses keys, in two ways that make up for each other:
//
//   - Low keys are those with the lowest hashes. Every worker arrives at the
//     same ones without asking the others, which finds a key that has one value
//     in each of many files. It costs one comparison per record.
//   - Hot keys are those that turn up twice in the occasional batch that is
//     surveyed in full, which finds a frequent key among millions that occur once.
type Sampler struct {
	clock int64 // the number of records offered

	low       []*watched // by rising hash
	limit     uint64     // the highest hash that a low key may have; it only falls
	lowWeight int
	credit    int64 // for looking up low keys: a record earns 1, a look-up costs rationed

	hot        [hotKeys]*watched // by hash
	nextSurvey int64
	sighted    [2048]uint32 // part of the hash of keys seen in surveys
}

// NewSampler returns an empty Sampler.
func NewSampler() *Sampler {
	return &Sampler{limit: math.MaxUint64, credit: startCredit * rationed}
}

// A batch is the arguments of one call to Offer.
type batch struct {
	at     Position
	hashes []uint64
	record func(i int) (key, value []byte)
}

// Offer shows s a batch of emitted records, in input order. hashes[i] is a
// well-mixed hash of record i's key, by the same function in every worker.
// record(i) returns the encoded key and value, valid until its next call; it
// is called for few records.
func (s *Sampler) Offer(at Position, hashes []uint64, record func(i int) (key, value []byte)) {
	b := batch{at, hashes, record}
	n := int64(len(hashes))
	switch {
	case s.clock >= s.nextSurvey:
		s.survey(&b)
		s.nextSurvey = s.clock + n*min(1+s.clock/startCredit, rationed)
	case s.credit > 0:
		for i := firstAtMost(hashes, 0, s.limit); i < len(hashes); i = firstAtMost(hashes, i+1, s.limit) {
			s.credit -= rationed
			s.sawLow(&b, i)
		}
	}
	s.clock += n
	s.credit += n
}

// firstAtMost returns the index of the first hash from i on that is at most
// limit, or len(hashes). It is all that most records cost, hence the unrolling.
func firstAtMost(hashes []uint64, i int, limit uint64) int {
	for ; i+8 <= len(hashes); i += 8 {
		h := (*[8]uint64)(hashes[i : i+8])
		if h[0] <= limit || h[1] <= limit || h[2] <= limit || h[3] <= limit ||
			h[4] <= limit || h[5] <= limit || h[6] <= limit || h[7] <= limit {
			break
		}
	}
	for i < len(hashes) && hashes[i] > limit {
		i++
	}
	return i
}

// survey looks at every record of b.
func (s *Sampler) survey(b *batch) {
	openings := 4 // taking on a key is dear, and most never come again
	for i, h := range b.hashes {
		if h <= s.limit {
			s.sawLow(b, i)
			continue
		}
		if w := s.hot[h%hotKeys]; w != nil && w.hash == h {
			w.saw(b, i, s.clock)
			continue
		}
		slot, tag := &s.sighted[h%uint64(len(s.sighted))], uint32(h>>32)
		if *slot == tag && openings > 0 {
			openings--
			if w := (&watched{hash: h}); s.makeHot(w) {
				w.saw(b, i, s.clock)
			}
		}
		*slot = tag
	}
}

func (s *Sampler) sawLow(b *batch, i int) {
	h := b.hashes[i]
	at := 0
	for at < len(s.low) && s.low[at].hash < h { // where look-ups are frequent, low keys are few
		at++
	}
	if at == len(s.low) || s.low[at].hash != h {
		s.low = slices.Insert(s.low, at, &watched{hash: h})
	}
	w := s.low[at]
	s.lowWeight -= w.weight
	w.saw(b, i, s.clock)
	s.lowWeight += w.weight

	for len(s.low) > lowKeys || s.lowWeight > lowWeight {
		last := len(s.low) - 1
		w := s.low[last]
		s.low = slices.Delete(s.low, last, last+1)
		s.limit = w.hash - 1
		s.lowWeight -= w.weight
		if len(w.Values) > 1 {
			s.makeHot(w)
		}
	}
}

// makeHot gives w its place among the hot keys, unless the key that holds it has gathered enough to be of use.
func (s *Sampler) makeHot(w *watched) bool {
	place := &s.hot[w.hash%hotKeys]
	if *place != nil && len((*place).Values) >= 3 {
		return false
	}
	*place = w
	return true
}

// all returns the keys for which s has values.
func (s *Sampler) all() []*watched {
	return slices.DeleteFunc(slices.Concat(s.low, s.hot[:]), func(w *watched) bool { return w == nil || len(w.Values) == 0 })
}

// watched is a key and the values kept for it.
type watched struct {
	Key    []byte
	Values []kept

	hash   uint64
	weight int
	next   int64 // no value is wanted before this time
}

type kept struct {
	At    Position
	Index int // in the batch
	Data  []byte

	clock int64
}

// weigh bounds the number and the size of records with one measure.
func weigh(key, value []byte) int { return 1 + (len(key)+len(value))/2048 }

// saw considers record i of b, a batch that began at the given time. Once w is
// full it takes values ever more rarely, each in place of the most crowded
// one, so that those it holds stay evenly spread.
func (w *watched) saw(b *batch, i int, clock int64) {
	clock += int64(i)
	if clock < w.next {
		return
	}
	key, value := b.record(i)
	if size := len(key) + len(value); size > maxRecord {
		w.next = clock + int64(size) // it was dear to encode, and the next may be too
		return
	}
	if len(w.Values) == 0 {
		w.Key = bytes.Clone(key)
	} else if !bytes.Equal(key, w.Key) {
		return // another key with the same hash
	}
	var spare []byte
	for w.weight += weigh(key, value); w.weight > keyWeight; w.weight -= weigh(key, spare) {
		spare = w.dropCrowded(clock)
		w.next = clock + (clock-w.Values[0].clock)/(keyWeight/2)
	}
	if cap(spare) > 2*len(value)+64 {
		spare = nil // it would hold memory that its weight does not show
	}
	w.Values = append(w.Values, kept{b.at, i, append(spare[:0], value...), clock})
}

// dropCrowded removes the value, other than the first, whose neighbours are closest, and returns its storage.
func (w *watched) dropCrowded(now int64) []byte {
	last := len(w.Values) - 1
	drop, gap := last, now-w.Values[last-1].clock
	for i := 1; i < last; i++ {
		if g := w.Values[i+1].clock - w.Values[i-1].clock; g < gap {
			drop, gap = i, g
		}
	}
	data := w.Values[drop].Data
	w.Values = slices.Delete(w.Values, drop, drop+1)
	return data
}
