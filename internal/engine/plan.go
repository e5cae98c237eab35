package engine

import (
	"errors"
	"runtime"
	"slices"
	"weak"
)

// A node is a root, a step or a sink, without its record type.
type node struct {
	job    *Job
	label  Label
	detail string // for people: what it reads or writes
	inputs []edge
	role   role

	prepare func() error // before any stage of the plan runs
	// run runs a root's stage, or finishes a sink after the last stage that feeds it.
	run    func() error
	settle func() // after the plan has run

	// These are for a flow.
	records       records
	fresh         bool // nothing else holds the records that it emits
	grip          weak.Pointer[grip]
	kept          *kept          // where it is stored, or about to be
	recomputation *recomputation // if it had to be stored, and cannot be

	// These tell a runner what a stage reads and writes.
	extents   []extent // a source's splits
	reads     []*spool // a gather's exchanges, or where a kept flow is
	rankLimit *int64   // how many records a gather takes, if their ranks matter
	writes    *spool   // a sink's, unless it is direct
	digest    string   // of a source that the builder made

	ordered  bool // it needs records in the dataset's order, not part by part
	scatters bool // its records do not come in the order of their output files
	regroups bool // a sink that forgets which file its records were meant for
	reduces  bool // its records come from a shuffle

	interceptsPanics bool // a sink that runs user code only under Task.InterceptPanic

	inFolders bool // InFolders has assigned its records to subdirectories

	readsFiles    bool // a root whose bad records may be skipped
	keptFromFiles bool // a kept root that holds records of such a root
	internal      bool // a root that the engine added, and whose records are not counted
	serial        bool // a root that one task must read alone

	unread int  // readers that have not run
	ran    bool // in an earlier plan

	// These hold for the plan that is running.
	id        int // in the report's graph
	readers   []*node
	taps      []tap
	feeds     int // paths from roots to here
	scattered bool
	reduced   bool
	fromFiles bool // some of its records come from files, with no shuffle between
	last      bool // the job ends with it
	direct    bool // a sink that writes files as records arrive
}

type role int

const (
	stepRole   role = iota
	sourceRole      // a root that can be read again
	gatherRole      // a root that reads its inputs, which are sinks
	sinkRole
)

type edge struct {
	from *node
	tap  *tap // nil when from is a sink
}

var errExplained = errors.New("the plan ends where the job first needs a result")

// compute runs the pending sinks. Unless this is the job's final plan, it also
// keeps the datasets that a later one would have to compute again.
func (j *Job) compute(final bool) error {
	if j.err == nil {
		plan := j.plan(final)
		if j.err == nil {
			j.err = j.execute(plan)
		}
		j.plans++
		for _, n := range plan {
			n.readers, n.taps, n.ran = nil, nil, true
			if n.settle != nil && j.err == nil {
				n.settle()
			}
		}
	}
	return j.err
}

// plan returns the nodes that the pending sinks need, each after its inputs,
// with their readers attached.
func (j *Job) plan(final bool) []*node {
	var plan []*node
	seen := map[*node]bool{}
	wanted := map[*node]bool{} // by a reader that has not run before
	var visit func(n *node)
	visit = func(n *node) {
		if seen[n] {
			return
		}
		seen[n] = true
		n.feeds, n.scattered, n.reduced = 0, n.scatters, n.reduces
		n.fromFiles = n.readsFiles || n.keptFromFiles
		for _, e := range n.inputs {
			visit(e.from)
			e.from.readers = append(e.from.readers, n)
			if e.tap == nil {
				continue
			}
			e.from.taps = append(e.from.taps, *e.tap)
			n.feeds += e.from.feeds
			if !n.ran {
				e.from.unread--
				wanted[e.from] = true
			}
		}
		n.feeds = max(n.feeds, 1)
		plan = append(plan, n)
	}
	for _, sink := range j.pending {
		visit(sink)
	}
	j.pending = nil
	if !final {
		unkept := slices.DeleteFunc(slices.Clone(plan), func(n *node) bool {
			return n.role == sourceRole || n.role == sinkRole || n.kept != nil || n.recomputation != nil
		})
		held := j.stillHeld(unkept)
		for i, n := range unkept {
			if n.unread > 0 || n.ran && wanted[n] || slices.Contains(held, i) {
				if sink, err := n.keep(); err == nil {
					visit(sink)
				} else {
					n.recomputation = &recomputation{cause: err}
				}
			}
		}
	}
	for _, n := range plan {
		if n.recomputation != nil {
			visit(n.newChecksumSink())
		}
	}
	if final && len(plan) > 0 {
		plan[len(plan)-1].last = true
	}
	return plan
}

// stillHeld returns the places of the flows that the program may use later, which
// only the garbage collector knows. Storing every flow instead would store each
// word of a word count; computing one again would run closures whose variables a
// loop has changed since. The collection also frees the data of earlier rounds.
func (j *Job) stillHeld(flows []*node) []int {
	if len(flows) == 0 {
		return nil
	}
	held, err := Remember(j, "the datasets in use", func() (held []int, _ error) {
		runtime.GC()
		for i, n := range flows {
			if n.grip.Value() != nil {
				held = append(held, i)
			}
		}
		return held, nil
	})
	j.Refuse(flows[0].label, err)
	return held
}

func (j *Job) execute(plan []*node) error {
	for _, n := range plan {
		if n.role == stepRole || n.role == sinkRole {
			for _, e := range n.inputs {
				n.scattered = n.scattered || e.from.scattered || n.feeds > 1
				n.reduced = n.reduced || e.from.reduced
				n.fromFiles = n.fromFiles || e.from.fromFiles
			}
		}
		if n.prepare != nil {
			if err := n.prepare(); err != nil {
				return err
			}
		}
	}
	j.explain(plan)
	if j.Config.Explain {
		return errExplained
	}
	if err := j.agree(plan); err != nil {
		return err
	}
	for _, n := range plan {
		if n.run != nil && j.runner.runs(n) {
			if err := n.run(); err != nil {
				return err
			}
			if err := j.rejects.endStage(j); err != nil {
				return err
			}
		}
	}
	return j.shareCounters()
}

// walk calls f for each node that n reaches within its stage, once per path.
func (n *node) walk(f func(*node)) {
	for _, r := range n.readers {
		f(r)
		if r.role != sinkRole {
			r.walk(f)
		}
	}
}

// reaches reports whether f holds for a node that n reaches within its stage.
func (n *node) reaches(f func(*node) bool) (found bool) {
	n.walk(func(r *node) { found = found || f(r) })
	return found
}
