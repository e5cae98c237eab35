package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/dustin/go-humanize"

	"github.com/faro-mapreduce/faro/internal/mem"
	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// Config holds a job's settings. The root package documents them.
type Config struct {
	Inputs         []string
	Output         string
	Memory         int64
	Threads        int
	Parts          int
	TempDir        string
	Compress       string
	Overwrite      bool
	DropFolders    bool
	SkipBad        int64
	VerifyCombiner bool
	Sample         int64
	Explain        bool
}

func (c Config) check() error {
	var errs []error
	if c.Memory != 0 && c.Memory < mem.MinBudget {
		errs = append(errs, fmt.Errorf("memory is %d bytes; it must be at least %s", c.Memory, humanize.IBytes(mem.MinBudget)))
	}
	if c.Parts > shuffle.MaxParts {
		errs = append(errs, fmt.Errorf("parts is %d; it can be at most %d", c.Parts, shuffle.MaxParts))
	}
	for _, setting := range []struct {
		name  string
		value int64
	}{{"threads", int64(c.Threads)}, {"parts", int64(c.Parts)}, {"skip-bad", c.SkipBad}, {"sample", c.Sample}} {
		if setting.value < 0 {
			errs = append(errs, fmt.Errorf("%s is %d; it cannot be negative", setting.name, setting.value))
		}
	}
	return errors.Join(errs...)
}

// Limits are what follows from a job's memory budget.
type Limits struct {
	Record   int // the longest input record
	Task     int // the working memory of one task
	reserved int64
}

const (
	maxRecord       = 64 << 20
	minTaskMemory   = 4 << 20
	maxTaskMemory   = 512 << 20
	budgetPerThread = 32 << 20
)

// reserve fills in the defaults, and takes the tasks' working memory from the
// pool. What it leaves there keeps sorted data off the disk.
func (j *Job) reserve() {
	c := &j.Config
	if c.Memory == 0 {
		c.Memory, j.pool = mem.DefaultBudget(), mem.DefaultPool()
	} else {
		j.pool = mem.ForBudget(c.Memory)
	}
	c.Parts = cmp.Or(c.Parts, 1)
	c.Threads = min(cmp.Or(c.Threads, runtime.GOMAXPROCS(0)), int(c.Memory/budgetPerThread))

	task := min(max(j.pool.Free()*3/4/int64(c.Threads), minTaskMemory), maxTaskMemory)
	if j.Tuning.TaskMemory > 0 {
		task, j.pool = int64(j.Tuning.TaskMemory), mem.NewPool(0)
	}
	j.Limits = Limits{Record: int(min(c.Memory/32, maxRecord)), Task: int(task), reserved: task * int64(c.Threads)}
	j.pool.Take(j.Limits.reserved)
}

// heldLimit is the most that a program may ask to have in memory at once.
func (j *Job) heldLimit() int64 { return j.Config.Memory / 4 }

// pendingLimit is the most that a task may buffer until a user's function returns.
func (j *Job) pendingLimit() int { return int(j.heldLimit()) / j.Config.Threads }

func (j *Job) tooLargeToHold(what any) error {
	return fmt.Errorf("%v is too large to hold in memory: the limit is %s, a quarter of the budget; process it as a dataset, or raise the budget",
		what, humanize.IBytes(uint64(j.heldLimit())))
}

// Tuning overrides sizes that must never change an answer, so that tests can
// reach on small data what only large data would. Zero means the usual.
type Tuning struct {
	SplitSize  int64
	BlockSize  int  // of input, of runs and of output batches
	TaskMemory int  // also keeps all shuffled data on disk
	FanIn      int  // at least 2
	NoCombine  bool // never run a combiner
	NoReuse    bool // give Values.Reused a fresh value each time
}

type tuningKey struct{}

// WithTuning returns a context under which jobs run with t.
func WithTuning(ctx context.Context, t Tuning) context.Context {
	return context.WithValue(ctx, tuningKey{}, t)
}
