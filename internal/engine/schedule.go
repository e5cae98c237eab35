package engine

import (
	"slices"
	"sync"
)

// A schedule deals a stage's splits to its workers.
//
// Each worker starts with one long stretch, which keeps its tables warm and its
// runs few, and when it runs dry it takes the second half of the longest that is
// left. A stage that writes files as it goes cannot hold half of its output back,
// so there the workers take turns at the front instead.
type schedule struct {
	inTurn  bool
	before  []int64 // before[i] is the weight of the splits before i
	streams []bool  // which splits can only be read from their start

	mu     sync.Mutex
	front  int    // the first split not dealt, when in turn
	spans  []span // each worker's splits that it has not begun
	shared []int  // streams under way, which idle workers help with
}

type span struct{ from, to int }

const (
	splitCost = 8 << 10 // opening a split weighs as much as reading this many bytes
	turnSize  = 1 << 20
)

func newSchedule(splits []split, workers int, inTurn bool) *schedule {
	s := &schedule{inTurn: inTurn, before: []int64{0}, spans: make([]span, workers)}
	for i, split := range splits {
		s.before = append(s.before, s.before[i]+split.size+splitCost)
		s.streams = append(s.streams, split.open != nil)
	}
	if !inTurn {
		from := 0
		for w := range s.spans {
			to := s.at(s.before[len(splits)] * int64(w+1) / int64(workers))
			s.spans[w], from = span{from, to}, to
		}
	}
	return s
}

// at returns the first split with at least the given weight before it.
func (s *schedule) at(weight int64) int {
	i, _ := slices.BinarySearch(s.before, weight)
	return min(i, len(s.streams))
}

func (s *schedule) weight(sp span) int64 { return s.before[sp.to] - s.before[sp.from] }

// next returns the split that worker should read now, if any.
func (s *schedule) next(worker int) (split int, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	own := &s.spans[worker]
	switch {
	case own.from < own.to:
	case s.inTurn:
		turn := min(turnSize, s.before[len(s.streams)]/int64(8*len(s.spans))+1)
		*own = span{s.front, s.at(s.before[s.front] + turn)}
		s.front = own.to
	default:
		*own = s.steal()
	}
	if own.from < own.to {
		split = own.from
		own.from++
		if s.streams[split] {
			s.shared = append(s.shared, split)
		}
		return split, true
	}
	if len(s.shared) > 0 {
		return s.shared[worker%len(s.shared)], true
	}
	return 0, false
}

func (s *schedule) steal() span {
	victim := &s.spans[0]
	for i, sp := range s.spans {
		if s.weight(sp) > s.weight(*victim) {
			victim = &s.spans[i]
		}
	}
	middle := s.at(s.before[victim.from] + s.weight(*victim)/2)
	stolen := span{max(min(middle, victim.to-1), victim.from), victim.to}
	victim.to = stolen.from
	return stolen
}

// drained notes that a stream has no more pieces.
func (s *schedule) drained(split int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shared = slices.DeleteFunc(s.shared, func(i int) bool { return i == split })
}
