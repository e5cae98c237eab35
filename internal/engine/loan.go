package engine

import (
	"context"
	"iter"
	"sync"

	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// A loan lets a sink read a group on any goroutine, as an upload that is fed
// through a pipe does. So it cannot unwind the task: a failure ends the stage's
// context, and then the batches.
type loan struct {
	stage *stage

	mu     sync.Mutex
	groups *shuffle.Groups // nil once the loan is over
	repaid bool            // it ended well, so whoever still reads is losing records
}

const errLoanOver = UsageError("a part's records were read after WritePart returned")

// lend calls borrow with the batches of the current group.
func lend(t *Task, groups *shuffle.Groups, borrow func(batches iter.Seq[[]byte])) {
	l := &loan{stage: t.stage, groups: groups}
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.groups = nil
	}()
	borrow(l.batches)
	t.Must(context.Cause(t.ctx))
	l.mu.Lock()
	defer l.mu.Unlock()
	l.repaid = true
}

func (l *loan) batches(yield func([]byte) bool) {
	var rest shuffle.Pass
	c := l.read(func() (shuffle.Chunk, error) {
		rest = l.groups.Rest()
		return l.groups.First, nil
	})
	for c.N > 0 && yield(c.Data) {
		c = l.read(rest.Next)
	}
}

// read returns what next does, or an empty chunk after a failure.
func (l *loan) read(next func() (shuffle.Chunk, error)) shuffle.Chunk {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.repaid {
		panic(errLoanOver)
	}
	// On a cluster the job may outlive a cancelled task, whose cut part could then
	// replace the whole one of another attempt.
	if l.groups == nil || l.stage.ctx.Err() != nil && !l.stage.job.Replays() {
		return shuffle.Chunk{}
	}
	c, err := next()
	if err != nil {
		l.stage.cancel(err)
		return shuffle.Chunk{}
	}
	return c
}
