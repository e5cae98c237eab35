package commit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/faro-mapreduce/faro/internal/store"
)

// A transaction publishes a job's outputs, which may be in different stores. The
// primary output's _SUCCESS is its commit record:
//
//  1. Seal every output. The primary's run lists the secondaries' runs.
//  2. Retract the output that the primary replaces.
//  3. Swap each secondary, whose run holds a receipt for its files.
//  4. Swap the primary.
//
// recovery.go rolls back a transaction that was killed before step 4.
type transaction struct {
	primary     *Output
	secondaries []*Output
}

// A role is an output's part in a transaction. It is empty for a job's only output.
type role struct {
	primary     *runReference  // set for a secondary
	secondaries []runReference // set for the primary
}

// Publish makes the outputs durable and then visible, each with a _SUCCESS file.
// If it fails, all of them are aborted and what they replaced is back.
//
// The first output that is a directory is the primary. Even after a kill, its
// _SUCCESS implies that all outputs are whole and from one run.
func Publish(ctx context.Context, outputs ...*Output) error {
	if len(outputs) == 0 {
		return nil
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	for _, o := range outputs {
		defer context.AfterFunc(o.files.ctx, func() { cancel(context.Cause(o.files.ctx)) })()
		o.mu.Lock()
		defer o.mu.Unlock()
	}
	index := max(0, slices.IndexFunc(outputs, func(o *Output) bool { return o.path != store.Stdio }))
	t := transaction{outputs[index], slices.Delete(slices.Clone(outputs), index, index+1)}
	err := t.seal(ctx, outputs)
	if err == nil {
		err = t.commit(ctx)
	}
	// After a commit the job has succeeded. What cannot be removed now is hidden,
	// and the next run removes it.
	if endErr := t.end(); err != nil {
		return errors.Join(err, endErr)
	}
	return nil
}

func (t transaction) seal(ctx context.Context, outputs []*Output) error {
	for _, o := range outputs {
		for _, other := range outputs {
			if _, inside := store.Within(other.path, o.path); inside && other != o {
				return o.wrap(fmt.Errorf("it is inside the output %s", other.path))
			}
		}
		if err := o.seal(ctx, t.getRole(o)); err != nil {
			return o.wrap(err)
		}
	}
	return nil
}

func (t transaction) getRole(o *Output) (r role) {
	if o != t.primary {
		return role{primary: &t.primary.run}
	}
	for _, secondary := range t.secondaries {
		if secondary.path != store.Stdio {
			r.secondaries = append(r.secondaries, secondary.run)
		}
	}
	return r
}

func (t transaction) commit(ctx context.Context) error {
	var steps []func() error
	addStep := func(o *Output, step func(context.Context) error) {
		steps = append(steps, func() error { return o.wrap(step(ctx)) })
	}
	if t.hasStoredSecondary() {
		addStep(t.primary, t.primary.stage.retract)
	}
	for _, o := range t.secondaries {
		addStep(o, o.stage.swap)
	}
	for _, o := range t.secondaries { // a run that takes one over rolls it back
		addStep(o, o.stage.verifyClaim)
	}
	addStep(t.primary, t.primary.stage.swap)

	for i, step := range steps {
		err := context.Cause(ctx)
		if err == nil {
			err = step()
		}
		if err != nil {
			return errors.Join(err, t.rollBack(context.WithoutCancel(ctx), i == len(steps)-1))
		}
	}
	return nil
}

func (t transaction) hasStoredSecondary() bool { return len(t.getRole(t.primary).secondaries) > 0 }

// rollBack restores the primary last, and only if every secondary is restored.
func (t transaction) rollBack(ctx context.Context, primaryMayBeVisible bool) (err error) {
	if primaryMayBeVisible && t.hasStoredSecondary() {
		if err := t.primary.stage.retract(ctx); err != nil {
			for _, o := range t.secondaries {
				o.needsRecovery = true
			}
			return t.primary.recordRollbackError(err)
		}
	}
	for _, o := range slices.Backward(t.secondaries) {
		err = errors.Join(err, o.recordRollbackError(o.stage.undo(ctx)))
	}
	if err != nil {
		t.primary.needsRecovery = true
		return err
	}
	return t.primary.recordRollbackError(t.primary.stage.undo(ctx))
}

// end keeps the primary's run while a secondary's is left, as the next run for
// the primary finds the secondaries through it.
func (t transaction) end() (err error) {
	for _, o := range slices.Backward(t.secondaries) {
		err = errors.Join(err, o.end())
	}
	t.primary.needsRecovery = t.primary.needsRecovery || err != nil
	return errors.Join(err, t.primary.end())
}
