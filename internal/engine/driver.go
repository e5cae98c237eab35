package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/faro-mapreduce/faro/internal/commit"
	"github.com/faro-mapreduce/faro/internal/shuffle"
	"github.com/faro-mapreduce/faro/internal/store"
)

// WithCluster returns a context under which a job's stages run on c. The job's
// Memory and Threads are then those of each task.
func WithCluster(ctx context.Context, c Cluster) context.Context {
	return withPlacement(ctx, func(j *Job) error {
		d := &driver{clustered: clustered{here{j}}, cluster: c, log: map[string][]byte{}, lots: map[int][]*lot{}}
		j.runner, j.spread = d, clusterSpread
		if j.Config.Parts == 0 {
			// Inputs need not be paths. If they are and are wrong, reading them will say so.
			files, _ := store.List(j.ctx, j.Config.Inputs)
			var size int64
			for _, f := range files {
				size += max(f.Size, 0)
			}
			j.Config.Parts = min(d.tasksToRead(size), shuffle.MaxParts)
		}
		return nil
	})
}

// A driver runs a job's builder and commits its outputs, and leaves the stages
// to a cluster. Of all the tries of a task, only the first to report counts.
type driver struct {
	clustered
	cluster Cluster
	rounds  int
	lots    map[int][]*lot  // by spool
	lanes   []time.Duration // of the timeline: when the last task in each ended

	mu     sync.Mutex
	log    map[string][]byte
	unsent []logEntry
}

func (d *driver) recall(what string, find func() []byte) ([]byte, bool) {
	d.mu.Lock()
	value, known := d.log[what]
	d.mu.Unlock()
	if known {
		return value, true
	}
	value = find()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.log[what], d.unsent = value, append(d.unsent, logEntry{what, value})
	return value, true
}

func (d *driver) begin(dir string) (staged, error) {
	if dir == store.Stdio {
		return nil, errors.New("a job on a cluster cannot write to standard output: give it a folder")
	}
	out, err := d.here.begin(dir)
	if err == nil {
		_, err = Remember(d.job, "output "+dir, func() (string, error) { return out.(*commit.Output).Attempts(), nil })
	}
	return out, err
}

func (d *driver) runStage(root *node, _ func(share) error) error {
	j := d.job
	tasks := d.divide(root)
	var size int64
	for _, t := range tasks {
		size += t.size
	}
	s := &stage{job: j, root: root}
	j.beginStage(s, size)
	defer j.endStage(s)

	spools := j.spools(root)
	bounds, err := d.chooseBounds(s, spools, tasks)
	if err != nil {
		return err
	}
	var o orders
	for _, spool := range spools {
		o.Outlets = append(o.Outlets, outlet{spool.id, o.Buckets, bounds[spool.id]})
		o.Buckets += max(spool.feeds*len(tasks), len(bounds[spool.id])+1)
	}
	round, tallies := d.rounds, make([]shuffle.Tally, o.Buckets)
	err = d.run(s, s.report.Name, o, tasks, func(r result) error {
		for i, t := range r.Tallies {
			tallies[i].Add(t)
		}
		for _, f := range r.Files {
			if err := j.outputs.sets[f.Set].adopt(r.Attempt, f); err != nil {
				return err
			}
		}
		s.done.Add(tasks[r.Task].size)
		return s.absorb(r.outcome, d.span(r.Elapsed))
	})
	if err != nil {
		return err
	}
	for i, spool := range spools {
		d.addLots(spool, round, o.Outlets[i], len(tasks), tallies)
	}
	return nil
}

// run runs a round, and passes done one result for each task.
func (d *driver) run(s *stage, name string, o orders, tasks []task, done func(result) error) error {
	j := d.job
	o.Name, o.Config, o.Tuning = j.report.Name, j.Config, j.Tuning
	o.Round, o.Tasks, o.Root, o.Splits = d.rounds, len(tasks), s.root.id, len(s.root.extents)
	d.rounds++
	d.mu.Lock()
	round := Round{Name: name, Orders: encode(o), Buckets: o.Buckets}
	if d.unsent != nil {
		round.Log, d.unsent = encode(d.unsent), nil
	}
	d.mu.Unlock()
	for i, t := range tasks {
		t.Task = i
		round.Tasks = append(round.Tasks, Assignment{encode(t.share), t.reads})
	}
	reported := make([]bool, len(tasks))
	err := d.cluster.Run(j.ctx, round, func(encoded []byte) error {
		r := decode[result](encoded)
		if r.Round != o.Round || reported[r.Task] {
			return nil
		}
		reported[r.Task] = true
		return done(r)
	})
	if i := slices.Index(reported, false); i >= 0 && err == nil {
		return fmt.Errorf("the cluster lost the result of task %d of %s", i, name)
	}
	return err
}

// chooseBounds returns the keys that cut each spool into buckets. Where those are
// not fixed, a survey runs a sample of the stage to find out. Bounds that are off
// cost balance, and never change an answer.
func (d *driver) chooseBounds(s *stage, spools []*spool, tasks []task) (map[int][][]byte, error) {
	bounds := map[int][][]byte{}
	var o orders
	for _, spool := range spools {
		if spool.bounds != nil {
			bounds[spool.id] = spool.bounds()
		} else if spool.feeds == 0 {
			o.Outlets = append(o.Outlets, outlet{Spool: spool.id})
		}
	}
	small := (s.root.reads != nil || s.report.InBytes) && s.report.Size < d.cluster.TaskSize()/64
	if len(o.Outlets) == 0 || small {
		return bounds, nil
	}
	// A task can read any run of buckets, so more of them balance better; but the
	// cluster moves a block for every task and bucket.
	readers := max(len(tasks), d.job.Config.Parts, d.cluster.Slots())
	buckets := max(min(16*readers, 4096), 2*readers)

	if s.root.reads == nil {
		tasks = divideSplits(s.root.extents, max(len(tasks)/surveyStride, min(len(tasks), d.cluster.Slots())), false)
	}
	tasks = slices.Clone(tasks)
	for i := range tasks {
		tasks[i].Survey = true
	}
	o.Marks = 4 * buckets / len(tasks)
	marks, sizes := map[int][]shuffle.Range{}, map[int]int64{}
	err := d.run(s, "Survey of "+s.report.Name, o, tasks, func(r result) error {
		for id, list := range r.Marks {
			for _, m := range list {
				marks[id], sizes[id] = append(marks[id], m), sizes[id]+m.Size
			}
		}
		return nil
	})
	for id, list := range marks {
		for _, r := range shuffle.Cut(list, sizes[id]/int64(buckets)+1)[1:] {
			bounds[id] = append(bounds[id], bytes.Clone(r.From))
		}
	}
	return bounds, err
}

// addLots notes where a round has left the records of a spool.
func (d *driver) addLots(s *spool, round int, o outlet, tasks int, tallies []shuffle.Tally) {
	add := func(feed, first, n int) {
		l := &lot{round: round, first: first, feed: feed, bounds: o.Bounds, before: make([]shuffle.Tally, n+1)}
		for i, t := range tallies[first:][:n] {
			t.Add(l.before[i])
			l.before[i+1] = t
		}
		if l.before[n].Records > 0 {
			d.lots[s.id], s.away = append(d.lots[s.id], l), s.away+l.before[n].Bytes
		}
	}
	if s.feeds == 0 {
		add(0, o.First, len(o.Bounds)+1)
	}
	for feed := range s.feeds {
		add(feed, o.First+feed*tasks, tasks)
	}
	slices.SortStableFunc(d.lots[s.id], func(a, b *lot) int { return a.feed - b.feed })
}

func (d *driver) load(s *spool) error {
	if s.away == 0 {
		return nil
	}
	s.away = 0
	var all []Buckets
	for _, l := range d.lots[s.id] {
		all = append(all, l.buckets(0, l.len()))
	}
	return d.job.importInto([]*spool{s}, func(add func([]byte) error) error {
		return d.cluster.Fetch(d.job.ctx, all, add)
	})
}

// span places a task that has just ended on the timeline.
func (d *driver) span(elapsed time.Duration) Span {
	j := d.job
	end := time.Since(j.report.Start)
	lane := slices.IndexFunc(d.lanes, func(free time.Duration) bool { return free <= end-elapsed })
	if lane < 0 {
		lane, d.lanes = len(d.lanes), append(d.lanes, 0)
	}
	d.lanes[lane] = end
	j.mu.Lock()
	defer j.mu.Unlock()
	j.report.Cluster, j.report.Threads = true, max(d.cluster.Slots(), len(d.lanes))
	return Span{lane, end - elapsed, end}
}
