package commit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"

	"github.com/faro-mapreduce/faro/internal/store"
)

func (s *renameStage) clearDead(ctx context.Context) error {
	return eachOtherRun(ctx, s.fs, s.run, func(run string) error {
		if err := s.recoverRun(ctx, run); err != nil {
			return fmt.Errorf("roll back what a killed job was publishing: %w", err)
		}
		return s.fs.RemoveAll(ctx, run)
	})
}

// recoverRun restores the output that a dead run was replacing. It may be killed
// and repeated at any point.
func (s *renameStage) recoverRun(ctx context.Context, run string) error {
	if err := recoverSecondaries(ctx, s.fs, run); err != nil {
		return err
	}
	record, err := readUncommittedReceipt(ctx, s.fs, run)
	if err == nil && record != nil {
		err = s.unpublish(ctx, run, record)
	}
	if err != nil {
		return err
	}
	entries, err := s.fs.ReadDir(ctx, run)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !store.Holds(entries, oldName) || record == nil && !store.Holds(entries, newName) {
		return nil
	}
	if occupied, err := exists(ctx, s.fs, s.path); err != nil {
		return err
	} else if occupied {
		return newModifiedOutputError(s.path, run)
	}
	return s.fs.Rename(ctx, store.Join(run, oldName), s.path)
}

// unpublish moves the files of an uncommitted secondary back into its run, unless
// the output holds any other file. It leaves the replaced output in old.
func (s *renameStage) unpublish(ctx context.Context, run string, record *receipt) error {
	staged := store.Join(run, newName)
	if found, isOwn, err := s.matchReceipt(ctx, staged, record); err != nil || isOwn {
		return err // the swap did not happen
	} else if found { // an exchange has put the replaced output there
		if err := s.fs.Rename(ctx, staged, store.Join(run, oldName)); err != nil {
			return err
		}
	}
	if _, isOwn, err := s.matchReceipt(ctx, s.path, record); err != nil || !isOwn {
		return err
	}
	if trusted, err := s.isRunTrusted(ctx, run); !trusted {
		return err
	}
	return s.fs.Rename(ctx, s.path, store.Join(run, discardedName))
}

// matchReceipt reports whether directory exists, and whether it holds files of
// record and no others.
func (s *renameStage) matchReceipt(ctx context.Context, directory string, record *receipt) (found, isOwn bool, _ error) {
	entry, err := s.fs.Stat(ctx, directory)
	if errors.Is(err, fs.ErrNotExist) {
		return false, false, nil
	} else if err != nil || !entry.Dir {
		return true, false, err
	}
	ownCount, foreignCount, err := record.countFiles(listFiles(ctx, s.fs, directory))
	return true, ownCount > 0 && foreignCount == 0, err
}

// isRunTrusted reports whether run belongs to the output's owner or to this local
// user. In a directory such as /tmp, anybody else could forge a receipt.
func (s *renameStage) isRunTrusted(ctx context.Context, run string) (bool, error) {
	runPermissions, runErr := s.fs.GetPermissions(ctx, run)
	outputPermissions, outputErr := s.fs.GetPermissions(ctx, s.path)
	if err := errors.Join(runErr, outputErr); err != nil {
		if errors.Is(err, errors.ErrUnsupported) {
			return true, nil
		}
		return false, err
	}
	if runPermissions.Owner == outputPermissions.Owner {
		return true, nil
	}
	// The output may have kept another user's ownership. This run's directory
	// exists only under a lease.
	if !store.Remote(run) {
		return runPermissions.Owner == strconv.Itoa(os.Geteuid()), nil
	}
	ownPermissions, err := s.fs.GetPermissions(ctx, s.run)
	return err == nil && runPermissions.Owner == ownPermissions.Owner, err
}
