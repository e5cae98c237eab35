package engine

import (
	"context"
	"math"

	"github.com/faro-mapreduce/faro/internal/commit"
	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// A runner decides where a job's stages run, and where their records wait for
// the next. The rest of the engine does not know which one it has:
//
//   - [here] runs each stage in this process.
//   - A [driver] cuts each stage into shares and sends them to a cluster.
//   - A [Worker] builds the job again, skips to one stage, and runs one share.
//   - A [resumer] saves each stage to disk, and skips those that it finds there.
type runner interface {
	// runs reports whether a node of the current plan is to be run.
	runs(n *node) bool
	// direct reports whether sink may write files as records arrive in their order.
	direct(sink *node) bool
	// runStage has run called, somewhere, for shares that add up to root's stage.
	runStage(root *node, run func(share) error) error
	// load brings all the records of a shuffle here, and seals it.
	load(s *spool) error
	// recall returns what find returns in the process that decides, if it was called there.
	recall(what string, find func() []byte) (value []byte, ok bool)
	// begin starts an output.
	begin(dir string) (staged, error)
	// close is called once the job has ended.
	close(succeeded bool)
}

// A share is the part of a stage that one process runs.
type share struct {
	Task     int           // its place among the stage's shares
	From, To int           // the splits of a source
	Keys     shuffle.Range // the keys of a gather
	Ranks    *Ranks        // set if this process holds only part of a sort
	// Survey says to read only a sample, in order to learn how keys are spread.
	Survey bool
}

var wholeStage = share{To: math.MaxInt}

// here is the runner that does everything in this process.
type here struct{ job *Job }

func (here) runs(*node) bool                               { return true }
func (here) direct(*node) bool                             { return true }
func (here) runStage(_ *node, run func(share) error) error { return run(wholeStage) }
func (here) load(*spool) error                             { return nil }
func (here) close(bool)                                    {}

func (here) recall(_ string, find func() []byte) ([]byte, bool) { return find(), true }

func (h here) begin(dir string) (staged, error) {
	c := h.job.Config
	return commit.Begin(h.job.ctx, dir, commit.Options{Overwrite: c.Overwrite, DropFolders: c.DropFolders})
}

// A placement gives a new job its runner, and may change its settings.
type placement func(j *Job) error

type placementKey struct{}

func withPlacement(ctx context.Context, p placement) context.Context {
	return context.WithValue(ctx, placementKey{}, p)
}

// place chooses the job's runner, which a job started by this one does not inherit.
func (j *Job) place() error {
	p, _ := j.ctx.Value(placementKey{}).(placement)
	j.runner, j.ctx = here{j}, withPlacement(j.ctx, nil)
	if p == nil || j.Config.Explain {
		return nil
	}
	return p(j)
}
