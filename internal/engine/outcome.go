package engine

import (
	"sync"

	"github.com/faro-mapreduce/faro/internal/check"
)

// An outcome is all that a stage, or a share of one, adds to its job besides
// records. It is taken in one process and absorbed in another.
type outcome struct {
	Totals   Totals
	Records  int64
	Counters map[string]int64
	HotKeys  []HotKey
	Checks   []CheckReport
	Samplers map[int][][]byte // by spool
}

// observe returns the outcome of run, which runs root's stage in this process.
func (j *Job) observe(root *node, run func() error) (outcome, error) {
	before, spools := j.Report(), j.spools(root)
	samplers := make([]int, len(spools))
	for i, s := range spools {
		samplers[i] = len(s.samplers.list)
	}
	if err := run(); err != nil {
		return outcome{}, err
	}
	after := j.Report()
	stage := after.Stages[len(after.Stages)-1]
	o := outcome{
		Totals: stage.Totals, Records: stage.Records, HotKeys: stage.HotKeys, Checks: after.Checks[len(before.Checks):],
		Counters: map[string]int64{}, Samplers: map[int][][]byte{},
	}
	for name, sum := range after.Counters {
		if earlier, known := before.Counters[name]; !known || sum != earlier {
			o.Counters[name] = sum - earlier
		}
	}
	for i, s := range spools {
		for _, sampler := range s.samplers.list[samplers[i]:] {
			encoded, err := sampler.MarshalBinary()
			if err != nil {
				return o, err
			}
			o.Samplers[s.id] = append(o.Samplers[s.id], encoded)
		}
	}
	return o, nil
}

// absorb adds an outcome to the stage that is under way, as if a task had been
// busy with it in this process.
func (s *stage) absorb(o outcome, busy ...Span) error {
	j := s.job
	for _, spool := range j.spools(s.root) {
		for _, encoded := range o.Samplers[spool.id] {
			if err := spool.samplers.add().UnmarshalBinary(encoded); err != nil {
				return err
			}
		}
	}
	for _, c := range o.Checks {
		j.AddCheck(c)
	}
	s.records.Add(o.Records)
	j.rejects.stageCount.Add(o.Totals.Rejected)
	t := &Task{stage: s, Totals: o.Totals, hotKeys: o.HotKeys, busy: busy}
	t.counters.byName = map[string]*int64{}
	for name, sum := range o.Counters {
		t.counters.byName[name] = &sum
	}
	return j.addTask(t)
}

// samplers hold what tasks have seen of a combiner's input.
type samplers struct {
	mu   sync.Mutex
	list []*check.Sampler
}

func (s *samplers) add() *check.Sampler {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = append(s.list, check.NewSampler())
	return s.list[len(s.list)-1]
}

// NewSampler returns a sampler for one task that feeds x.
func (x *Exchange) NewSampler() *check.Sampler { return x.shuffle.samplers.add() }

// Samples is for Sealed. It returns what x's samplers kept, wherever they ran.
func (x *Exchange) Samples() []check.Sample {
	list := x.shuffle.samplers.list
	x.shuffle.samplers.list = nil
	return check.Merge(list...)
}
