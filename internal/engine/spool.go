package engine

import (
	"runtime"
	"slices"

	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// A spool is a shuffle that some stages write and later ones read.
type spool struct {
	*shuffle.Shuffle
	id int // the same in every process of a job

	// At most one of these is set. With neither, its keys have to be seen first.
	feeds  int             // it is a list, with no keys, written under this many feeds
	bounds func() [][]byte // the least key of each bucket after the first

	away     int64 // bytes that are on a cluster, and not here
	samplers samplers
	counted  shuffle.Stats
}

// newSpool returns a spool that lasts until closeSpool or the job's end.
func (j *Job) newSpool(partitioned bool, groupLen func([]byte) int) *spool {
	s := &spool{id: j.spoolCount, Shuffle: shuffle.New(shuffle.Config{
		Pool: j.pool, TempDir: j.Config.TempDir,
		Partitioned: partitioned, GroupLen: groupLen,
		BlockSize: j.Tuning.BlockSize, ChunkSize: j.Tuning.BlockSize, FanIn: j.Tuning.FanIn,
	})}
	if partitioned {
		s.bounds = func() [][]byte { return shuffle.PartBounds(j.Config.Parts) }
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.open[s], j.spoolCount = true, j.spoolCount+1
	return s
}

func (j *Job) closeSpool(s *spool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.dropSpool(s)
}

// dropSpool needs j.mu.
func (j *Job) dropSpool(s *spool) {
	delete(j.open, s)
	j.report.Totals.Add(s.newSpills()) // if no gather has read it
	if !j.hasAbandonedTasks {          // which may still use its memory
		s.Close()
	}
}

// closeWith closes s once the program can no longer reach n.
func (j *Job) closeWith(n *node, s *spool) { runtime.AddCleanup(n, j.closeSpool, s) }

// newSpills returns what s has spilled since it was last asked.
func (s *spool) newSpills() Totals {
	now, before := s.Stats(), s.counted
	s.counted = now
	return Totals{
		Spills:         now.Spills - before.Spills,
		SpilledRecords: now.SpilledRecords - before.SpilledRecords,
		SpilledBytes:   now.SpilledBytes - before.SpilledBytes,
	}
}

// spools returns those that root's stage writes.
func (j *Job) spools(root *node) (spools []*spool) {
	root.walk(func(n *node) {
		if n.writes != nil && !slices.Contains(spools, n.writes) {
			spools = append(spools, n.writes)
		}
	})
	if root.canSkip() {
		spools = append(spools, j.rejects.shuffle)
	}
	return spools
}

func (j *Job) seal(s *spool) error { return s.Seal(j.ctx, j.Config.Threads, j.Limits.Task/4) }

// export empties s into parcels.
func (j *Job) export(s *spool, task int, bounds [][]byte, send func(feed, bucket int, t shuffle.Tally, parcel []byte) error) error {
	return s.Export(j.ctx, shuffle.Export{ID: s.id, Task: task, Bounds: bounds, Memory: j.Limits.Task / 4, Send: send})
}

// importInto puts the parcels that source yields into spools, and seals those.
func (j *Job) importInto(spools []*spool, source func(add func(parcel []byte) error) error) error {
	byID := map[int]*shuffle.Shuffle{}
	for _, s := range spools {
		byID[s.id] = s.Shuffle
	}
	im := shuffle.NewImport(j.ctx, byID)
	if err := source(im.Add); err != nil {
		return err
	}
	im.Finish()
	for _, s := range spools {
		if err := j.seal(s); err != nil {
			return err
		}
	}
	return nil
}
