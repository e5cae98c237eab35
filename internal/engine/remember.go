package engine

import (
	"errors"
	"fmt"
	"hash/crc64"
	"io/fs"
	"slices"

	"github.com/faro-mapreduce/faro/internal/codec"
)

// Replays reports whether the job's builder may run again in another process,
// as a task on a cluster or after a crash.
func (j *Job) Replays() bool {
	_, once := j.runner.(here)
	return !once
}

// Remember is how a builder learns anything from outside its graph. It returns
// what find returns; but a task on a cluster gets what the driver found, and a
// resumed job notices if that has changed. what must tell the result apart from
// others since the last plan ran.
func Remember[T any](j *Job, what string, find func() (T, error)) (value T, err error) {
	if !j.Replays() {
		return find()
	}
	c, err := codec.ValueOf[memory[T]]()
	if err != nil {
		return value, err
	}
	found := false
	encoded, ok := j.runner.recall(fmt.Sprintf("%s, in round %d", what, j.plans+1), func() []byte {
		value, err = find()
		found = true
		if err != nil {
			return c.Append(nil, memory[T]{Err: &pastError{err.Error(), errors.Is(err, fs.ErrNotExist)}})
		}
		return c.Append(nil, memory[T]{Value: value})
	})
	switch {
	case found:
		return value, err
	case !ok:
		return value, diverged("the task asked for " + what + ", and the driver did not")
	}
	m, _ := c.Decode(encoded)
	if m.Err != nil {
		return value, m.Err
	}
	return m.Value, nil
}

type memory[T any] struct {
	Value T
	Err   *pastError
}

// A pastError is what is left of an error that another process met.
type pastError struct {
	text     string
	notExist bool
}

func (e *pastError) Error() string        { return e.text }
func (e *pastError) Is(target error) bool { return e.notExist && target == fs.ErrNotExist }

func diverged(how string) error {
	return fmt.Errorf("the job is not built the same way twice: %s\n"+
		"  Each task runs the program again. Build the job only from flags, Job.ReadFile, Job.Counter and Collect,\n"+
		"  not from the clock, random numbers, local files or the order of a map", how)
}

// agree makes sure that plan is the one that the driver made.
func (j *Job) agree(plan []*node) error {
	if !j.Replays() {
		return nil
	}
	var mine []string
	for _, n := range plan {
		line := n.label.String() + n.digest
		for _, e := range n.inputs {
			line += fmt.Sprintf(", after step %d", e.from.id)
		}
		mine = append(mine, line)
	}
	theirs, err := Remember(j, "a plan", func() ([]string, error) { return mine, nil })
	if err != nil || slices.Equal(mine, theirs) {
		return err
	}
	for len(mine) > 0 && len(theirs) > 0 && mine[0] == theirs[0] {
		mine, theirs = mine[1:], theirs[1:]
	}
	const end = "nothing more"
	return diverged(fmt.Sprintf("where the driver has %s, a task has %s", append(theirs, end)[0], append(mine, end)[0]))
}

// shareCounters gives a task the counters that the driver has after a plan.
func (j *Job) shareCounters() error {
	if !j.Replays() {
		return nil
	}
	counters, err := Remember(j, "counters", func() (map[string]int64, error) { return j.Report().Counters, nil })
	if err == nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.report.Counters = counters
	}
	return err
}

// digestOf describes the first count records of a source that the builder made.
// It leaves out the contents of those that cannot be encoded.
func digestOf(n *node, count int, read func(emit emitter, i int)) string {
	var sum uint64
	if p, err := n.records.packing(); err == nil {
		table := crc64.MakeTable(crc64.ECMA)
		_ = n.job.Probe(Label{}, func(s *Step) { // a failure ends the sum at the same record every time
			b := newKeptWriter(s.Task, func(batch []byte) { sum = crc64.Update(sum, table, batch) })
			emit := p.add(b)
			for i := range count {
				read(emit, i)
			}
			b.flush()
		})
	}
	return fmt.Sprintf(" (%d records with the checksum %016x)", count, sum)
}

// encode and decode are for the engine's own types, which all have codecs.
func encode[T any](v T) []byte { return mustCodec[T]().Append(nil, v) }

// decode's strings point into data.
func decode[T any](data []byte) T {
	v, _ := mustCodec[T]().Decode(data)
	return v
}

func mustCodec[T any]() *codec.Value[T] {
	c, err := codec.ValueOf[T]()
	if err != nil {
		panic(err)
	}
	return c
}
