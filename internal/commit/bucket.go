package commit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/faro-mapreduce/faro/internal/store"
)

// bucketWork is the folder inside the output that holds the runs' folders, so
// that a job needs rights to its output's prefix alone.
const bucketWork = "_faro"

const journalName = "journal"

// A bucketStage publishes in an object store, which has no rename. _SUCCESS
// decides instead: while it is there, the files beside it are one whole output.
//
//  1. Copy the earlier output to old, and write the journal.
//  2. Remove _SUCCESS. With the claim there, faro now refuses to read the folder.
//  3. Copy the new files in, and remove the earlier ones that are left.
//  4. Write a secondary's receipt, and then _SUCCESS.
//
// Whoever finds a journal and no _SUCCESS, be it this run or the next, rolls back.
// No write is cancelled once it has begun, as it might land after the roll-back.
type bucketStage struct {
	bucket    store.Bucket
	path, run string
	claim     claim
	staged    map[string]string
	journal   journal
	swapping  bool // step 2 has begun, and has not been rolled back
	role      role
}

// A journal names the files of the earlier output, with its _SUCCESS, and those
// of the new one, without.
type journal struct {
	Old, New    []string
	BackupNames map[string]string // in old, for each file of Old that has another name there
}

func (j journal) getBackupPath(run, name string) string {
	return store.Join(run, oldName+"/"+cmp.Or(j.BackupNames[name], name))
}

func newBucketStage(bucket store.Bucket, output, id string) *bucketStage {
	return &bucketStage{bucket: bucket, path: output, run: store.Join(output, bucketWork+"/"+id)}
}

// checkUnclaimed rejects an output before it is claimed, since a claim in a
// user's directory of data would keep jobs from reading it.
func (s *bucketStage) checkUnclaimed(ctx context.Context, options Options) error {
	_, err := check(ctx, s, options, nil)
	if err != nil {
		if claimed, _ := exists(ctx, s.bucket, store.Join(s.path, store.Claim)); claimed {
			return nil // recovery may change the result
		}
	}
	return err
}

func (s *bucketStage) acquire(ctx context.Context) (err error) {
	s.claim, err = takeLease(ctx, s.bucket, store.Join(s.path, store.Claim), s.run, s.clearDead)
	return err
}

func (s *bucketStage) clearDead(ctx context.Context) error {
	return eachOtherRun(ctx, s.bucket, s.run, func(run string) error {
		if err := s.recover(ctx, run); err != nil {
			return fmt.Errorf("take back what a killed job was publishing: %w", err)
		}
		return s.clear(ctx, run)
	})
}

func (s *bucketStage) recover(ctx context.Context, run string) error {
	if err := recoverSecondaries(ctx, s.bucket, run); err != nil {
		return err
	}
	var j journal
	if found, err := readRecord(ctx, s.bucket, store.Join(run, journalName), &j); !found {
		return err
	}
	if slices.ContainsFunc(slices.Concat(j.Old, j.New, slices.Collect(maps.Values(j.BackupNames))), func(name string) bool { return !fs.ValidPath(name) }) {
		return fmt.Errorf("the journal in %s is corrupt", run)
	}
	if required, err := s.needsRollback(ctx, run, j); !required {
		return err
	}
	return s.rollBack(ctx, run, j)
}

func (s *bucketStage) needsRollback(ctx context.Context, run string, j journal) (bool, error) {
	record, err := readUncommittedReceipt(ctx, s.bucket, run)
	if err != nil {
		return false, err
	}
	if record == nil {
		whole, err := exists(ctx, s.bucket, store.Join(s.path, store.Success))
		return !whole && err == nil, err
	}
	_, foreignCount, err := record.countFiles(s.listDataObjects(ctx))
	if err == nil && foreignCount > 0 && len(j.Old) > 0 {
		err = newModifiedOutputError(s.path, run)
	}
	return foreignCount == 0 && err == nil, err
}

// listDataObjects is objects without _SUCCESS, which is written after the receipt.
func (s *bucketStage) listDataObjects(ctx context.Context) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		for object, err := range s.objects(ctx) {
			if object.Name != store.Success && !yield(object, err) {
				return
			}
		}
	}
}

// clear removes a run's folder, the journal first: it must not outlive old.
func (s *bucketStage) clear(ctx context.Context, run string) error {
	if err := s.bucket.Remove(ctx, store.Join(run, journalName)); err != nil {
		return err
	}
	return s.bucket.RemoveAll(ctx, run)
}

func (s *bucketStage) occupant(ctx context.Context) (bool, iter.Seq2[store.Entry, error], error) {
	if e, err := s.bucket.Stat(ctx, s.path); errors.Is(err, fs.ErrNotExist) {
		return false, nil, nil
	} else if err != nil {
		return false, nil, err
	} else if !e.Dir {
		return false, nil, fmt.Errorf("%w, and is not a folder", ErrExists)
	}
	for _, err := range s.objects(ctx) {
		return true, s.objects(ctx), err
	}
	return false, nil, nil
}

// objects yields what is in the output, apart from the claim and the runs.
func (s *bucketStage) objects(ctx context.Context) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		for object, err := range s.bucket.Objects(ctx, s.path) {
			if object.Name != store.Claim && !strings.HasPrefix(object.Name, bucketWork+"/") && !yield(object, err) {
				return
			}
		}
	}
}

func (s *bucketStage) seal(ctx context.Context, staged map[string]string, replace bool, r role) error {
	s.staged, s.role, s.journal.New = staged, r, slices.Sorted(maps.Keys(staged))
	if replace {
		s.journal.BackupNames = map[string]string{}
		for object, err := range s.objects(ctx) {
			if err != nil {
				return err
			}
			s.journal.Old = append(s.journal.Old, object.Name)
			s.journal.BackupNames[object.Name] = getStagedName(object.Name)
		}
	}
	err := each(ctx, s.journal.Old, func(ctx context.Context, name string) error {
		return s.bucket.Copy(ctx, store.Join(s.path, name), s.journal.getBackupPath(s.run, name))
	})
	if err != nil {
		return err
	}
	if err := r.writeSecondaries(ctx, s.bucket, s.run); err != nil {
		return err
	}
	return writeRecord(ctx, s.bucket, store.Join(s.run, journalName), s.journal)
}

func (s *bucketStage) retract(ctx context.Context) error {
	if err := s.claim.verify(ctx); err != nil {
		return err
	}
	s.swapping = true
	return s.bucket.Remove(context.WithoutCancel(ctx), store.Join(s.path, store.Success))
}

func (s *bucketStage) swap(ctx context.Context) error {
	if err := s.retract(ctx); err != nil {
		return err
	}
	if err := s.install(ctx, s.journal.New, s.journal.Old, func(name string) string { return s.staged[name] }); err != nil {
		return err
	}
	if err := s.role.writeReceipt(ctx, s.bucket, s.run, s.listDataObjects(ctx)); err != nil {
		return err
	}
	if err := s.claim.verify(ctx); err != nil {
		return err
	}
	return s.bucket.Put(context.WithoutCancel(ctx), store.Join(s.path, store.Success), "")
}

// install takes step 3: it puts the files in, in the place of out.
func (s *bucketStage) install(ctx context.Context, in, out []string, source func(name string) string) error {
	in = slices.DeleteFunc(slices.Sorted(slices.Values(in)), func(name string) bool { return name == store.Success })
	err := each(ctx, in, func(ctx context.Context, name string) error {
		return s.bucket.Copy(ctx, source(name), store.Join(s.path, name))
	})
	if err != nil {
		return err
	}
	return each(ctx, out, func(ctx context.Context, name string) error {
		if _, replaced := slices.BinarySearch(in, name); replaced {
			return nil
		}
		return s.bucket.Remove(ctx, store.Join(s.path, name))
	})
}

func (s *bucketStage) rollBack(ctx context.Context, run string, j journal) error {
	// In this order, each state that a kill can leave calls for a rollback.
	for _, path := range []string{store.Join(s.path, store.Success), store.Join(run, receiptName)} {
		if err := s.bucket.Remove(context.WithoutCancel(ctx), path); err != nil {
			return err
		}
	}
	old := func(name string) string { return j.getBackupPath(run, name) }
	if err := s.install(ctx, j.Old, j.New, old); err != nil || len(j.Old) == 0 {
		return err
	}
	return s.bucket.Copy(ctx, old(store.Success), store.Join(s.path, store.Success))
}

func (s *bucketStage) undo(ctx context.Context) error {
	if !s.swapping {
		return nil
	}
	if err := s.claim.verify(ctx); err != nil { // a run that took over rolls back
		return err
	}
	return s.rollBack(ctx, s.run, s.journal)
}

func (s *bucketStage) verifyClaim(ctx context.Context) error { return s.claim.verify(ctx) }

func (s *bucketStage) abandon() { s.claim.abandon() }

func (s *bucketStage) release(ctx context.Context) error {
	return s.claim.release(ctx, func() error { return s.clear(ctx, s.run) })
}

// each calls do for many names at once. After a failure it starts no more calls,
// but lets those in flight end.
func each(ctx context.Context, names []string, do func(ctx context.Context, name string) error) error {
	group, going := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for _, name := range names {
		group.Go(func() error {
			if going.Err() != nil {
				return context.Cause(going)
			}
			return do(context.WithoutCancel(ctx), name)
		})
	}
	return group.Wait()
}
