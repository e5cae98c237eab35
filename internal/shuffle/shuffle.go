// Package shuffle sorts records of key and value bytes, stably and within a
// memory budget, and reads them back in groups.
//
// Each [Writer] sorts a buffer at a time into a run. Runs stay in memory while the
// budget allows; after that the buffer grows as large as it may, and runs go to
// disk. The key space is then cut into ranges, and each [Groups] merges
// one range of every run, so a single sorted output still uses every thread.
//
// Equal keys come in input order because every run covers one unbroken stretch
// of input, runs are kept in the order of their stretches, only neighbours are
// merged, and a tie goes to the earlier run.
package shuffle

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/faro-mapreduce/faro/internal/mem"
)

// MaxParts is the most partitions that a shuffle can have.
const MaxParts = 1 << (8 * partBytes)

// MaxRecord is the most that a key and value can take together.
const MaxRecord = 1 << 30

// With several partitions, every stored key starts with its partition's number.
const partBytes = 2

// Config describes a shuffle. The zero value of each size means its default.
type Config struct {
	Pool    *mem.Pool // pays for runs that stay in memory
	TempDir string

	// Partitioned sorts by partition first, and by key within it.
	Partitioned bool
	// GroupLen, if set, returns how much of key decides its group; the rest only
	// orders the group's values. No group may be a prefix of another.
	GroupLen func(key []byte) int

	BlockSize int // of a run
	ChunkSize int // the most of one group's values that is read ahead
	FanIn     int // the most runs in one merge
}

// Order places a stretch of input among the others, lexicographically.
type Order [3]int64

// A Shuffle is written by any number of Writers, sealed, read by any number of
// Groups, and closed.
type Shuffle struct {
	cfg     Config
	spilled struct{ runs, records, bytes atomic.Int64 }

	mu   sync.Mutex
	runs []*run
	file *spillFile // where new runs on disk go
}

// New returns an empty shuffle.
func New(cfg Config) *Shuffle {
	if cfg.ChunkSize == 0 {
		cfg.ChunkSize = 512 << 10
	}
	if cfg.FanIn == 0 {
		cfg.FanIn = 512
	}
	return &Shuffle{cfg: cfg}
}

// Stats describes what a shuffle holds, and what it wrote to disk on the way.
type Stats struct {
	Records, Bytes                       int64
	Spills, SpilledRecords, SpilledBytes int64
}

// Add adds other to s.
func (s *Stats) Add(other Stats) {
	s.Records += other.Records
	s.Bytes += other.Bytes
	s.Spills += other.Spills
	s.SpilledRecords += other.SpilledRecords
	s.SpilledBytes += other.SpilledBytes
}

// Stats may be called at any time.
func (s *Shuffle) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	st := Stats{
		Spills:         s.spilled.runs.Load(),
		SpilledRecords: s.spilled.records.Load(),
		SpilledBytes:   s.spilled.bytes.Load(),
	}
	for _, r := range s.runs {
		st.Records += r.records
		st.Bytes += r.size
	}
	return st
}

func (s *Shuffle) add(runs ...*run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs = append(s.runs, runs...)
}

// Seal ends the writing. It merges neighbouring runs until a reader can open
// all of them at once with memory bytes of buffers.
func (s *Shuffle) Seal(ctx context.Context, threads, memory int) error {
	slices.SortStableFunc(s.runs, func(a, b *run) int { return slices.Compare(a.order[:], b.order[:]) })
	for s.mergeable(s.runs, memory) < len(s.runs) {
		if err := s.mergePass(ctx, threads, memory); err != nil {
			return err
		}
	}
	return nil
}

// mergeable returns how many of the leading runs one merge can take. Two always
// can, or nothing would ever shrink.
func (s *Shuffle) mergeable(runs []*run, memory int) int {
	for i, r := range runs {
		memory -= r.readCost()
		if i >= 2 && (memory < 0 || i >= s.cfg.FanIn) {
			return i
		}
	}
	return len(runs)
}

func (s *Shuffle) mergePass(ctx context.Context, threads, memory int) error {
	s.retireFile() // so that the space of the merged runs is freed with it
	old := s.runs
	var batches [][]*run
	for rest := old; len(rest) > 0; {
		n := s.mergeable(rest[:min(len(rest), max(2, (len(old)+threads-1)/threads))], memory)
		batches, rest = append(batches, rest[:n]), rest[n:]
	}
	merged := make([]*run, len(batches))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(threads)
	for i, batch := range batches {
		group.Go(func() (err error) {
			merged[i], err = s.merge(ctx, batch)
			return err
		})
	}
	err := group.Wait()

	s.mu.Lock()
	defer s.mu.Unlock()
	freeRuns(old)
	s.runs = slices.DeleteFunc(merged, func(r *run) bool { return r == nil })
	return err
}

// merge writes neighbouring runs as one run on disk.
func (s *Shuffle) merge(ctx context.Context, runs []*run) (*run, error) {
	w, err := s.newDiskRun(ctx)
	if err != nil {
		return nil, err
	}
	var m merger
	for m.seek(runs, Range{}); m.top != nil && w.err == nil; m.next() {
		w.add(m.top.key, m.top.value)
	}
	w.run.order = runs[0].order
	return w.finish(m.err)
}

// Close frees the shuffle's memory and disk space. It may be called again.
func (s *Shuffle) Close() {
	s.retireFile()
	s.mu.Lock()
	defer s.mu.Unlock()
	freeRuns(s.runs)
	s.runs = nil
}

// groupLen is Config.GroupLen for a stored key.
func (s *Shuffle) groupLen(key []byte) int {
	switch {
	case s.cfg.GroupLen == nil:
		return len(key)
	case s.cfg.Partitioned:
		return partBytes + s.cfg.GroupLen(key[partBytes:])
	}
	return s.cfg.GroupLen(key)
}
