package commit

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path"

	"github.com/faro-mapreduce/faro/internal/store"
)

// A runReference locates the run of one output.
type runReference struct{ Output, Directory string }

// A receipt identifies the files that a secondary output publishes, so that
// recovery deletes no others.
type receipt struct {
	Primary runReference
	Files   map[string]fileVersion
}

type fileVersion struct {
	Size, ModTimeNanos int64
	Version            string
}

func getFileVersion(file store.Entry) fileVersion {
	return fileVersion{file.Size, file.ModTime.UnixNano(), file.Version}
}

// writeReceipt does nothing unless r is a secondary's role.
func (r role) writeReceipt(ctx context.Context, backend store.Writable, run string, files iter.Seq2[store.Entry, error]) error {
	if r.primary == nil {
		return nil
	}
	record := receipt{*r.primary, map[string]fileVersion{}}
	for file, err := range files {
		if err != nil {
			return err
		}
		record.Files[file.Name] = getFileVersion(file)
	}
	return writeRecord(ctx, backend, store.Join(run, receiptName), record)
}

// writeSecondaries does nothing unless r is the role of a primary with secondaries.
func (r role) writeSecondaries(ctx context.Context, backend store.Writable, run string) error {
	if len(r.secondaries) == 0 {
		return nil
	}
	return writeRecord(ctx, backend, store.Join(run, secondariesName), r.secondaries)
}

// readUncommittedReceipt returns the receipt of a dead run, if that was a
// secondary of a transaction which is known not to have committed.
func readUncommittedReceipt(ctx context.Context, backend store.Writable, run string) (*receipt, error) {
	var record receipt
	if found, err := readRecord(ctx, backend, store.Join(run, receiptName), &record); !found {
		return nil, err
	}
	if uncommitted, err := isUncommitted(ctx, record.Primary); !uncommitted {
		return nil, err
	}
	return &record, nil
}

// isUncommitted reports whether a primary's run is still waiting for its swap.
// That run outlives the secondaries' runs, so without it nothing is rolled back.
func isUncommitted(ctx context.Context, primary runReference) (bool, error) {
	backend, err := writable(ctx, primary.Directory)
	if err != nil {
		return false, err
	}
	if _, isBucket := backend.(store.Bucket); !isBucket {
		return exists(ctx, backend, store.Join(primary.Directory, newName))
	}
	if sealed, err := exists(ctx, backend, store.Join(primary.Directory, journalName)); !sealed {
		return false, err
	}
	committed, err := exists(ctx, backend, store.Join(primary.Output, store.Success))
	return !committed && err == nil, err
}

// countFiles returns how many of files the receipt lists unchanged, and how many it does not.
func (r *receipt) countFiles(files iter.Seq2[store.Entry, error]) (ownCount, foreignCount int, _ error) {
	for file, err := range files {
		if err != nil {
			return 0, 0, err
		}
		if version, found := r.Files[file.Name]; found && version == getFileVersion(file) {
			ownCount++
		} else {
			foreignCount++
		}
	}
	return ownCount, foreignCount, nil
}

func newModifiedOutputError(output, run string) error {
	return fmt.Errorf("%s has changed since a killed job replaced it; move its files away, and the next run restores the earlier output from %s", output, run)
}

// recoverSecondaries recovers the outputs that a dead primary's run lists. It has
// to succeed before the primary gets its earlier _SUCCESS back.
func recoverSecondaries(ctx context.Context, backend store.Writable, run string) error {
	var secondaries []runReference
	if _, err := readRecord(ctx, backend, store.Join(run, secondariesName), &secondaries); err != nil {
		return err
	}
	for _, secondary := range secondaries {
		if err := recoverOutput(ctx, secondary); err != nil {
			return fmt.Errorf("recover the output %s of the killed %s: %w", secondary.Output, path.Base(secondary.Directory), err)
		}
	}
	return nil
}

// recoverOutput takes and releases the claim on an output, which recovers its dead runs.
func recoverOutput(ctx context.Context, dead runReference) error {
	backend, err := writable(ctx, dead.Output)
	if err != nil {
		return err
	}
	s, _, err := newStage(ctx, backend, dead.Output)
	if err == nil {
		err = s.acquire(ctx)
	}
	if err == nil {
		return s.release(context.WithoutCancel(ctx))
	}
	if remains, statErr := exists(ctx, backend, dead.Directory); remains || statErr != nil {
		return errors.Join(err, statErr)
	}
	return nil // another job has recovered it, and may be writing it now
}
