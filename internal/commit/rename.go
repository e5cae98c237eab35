package commit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/faro-mapreduce/faro/internal/disk"
	"github.com/faro-mapreduce/faro/internal/store"
)

// A renameStage publishes on a file system, by renaming the run's new folder.
// The claim and the run's folder are in .OUTPUT.faro, beside the output.
//
// An earlier output is exchanged for the new one in one step where that can be
// done. Elsewhere, and in retract, it first moves to old. A run that is killed just
// then leaves both old and new, as it does at no other time, and the next run moves
// old back.
type renameStage struct {
	fs          store.FileSystem
	path        string
	work, run   string
	made        []string // the folders above path that did not exist, deepest first
	claim       claim
	staged      map[string]string
	permissions *permissionTree
	role        role
	occupied    bool   // path holds the output that is being replaced
	moves       []move // of retract and swap, unless undone
}

// A move is a rename or exchange, which the same move the other way undoes.
type move struct {
	do       func(ctx context.Context, from, to string) error
	from, to string
}

// A claim is a run's sole right to an output.
type claim interface {
	// verify returns an error if the claim has been lost.
	verify(ctx context.Context) error
	// release calls clean and gives up the claim.
	release(ctx context.Context, clean func() error) error
	// abandon leaves the claim as a dead run would.
	abandon()
}

func newRenameStage(ctx context.Context, fsys store.FileSystem, output, id string) (*renameStage, error) {
	if !store.Remote(output) {
		output = store.Resolve(output)
	}
	parent := store.Parent(output)
	if parent == output {
		return nil, ErrExists
	}
	name := path.Base(filepath.ToSlash(output))
	if len(name) > 200 { // leave room in a name of 255 bytes
		name = fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	}
	s := &renameStage{fs: fsys, path: output, work: store.Join(parent, "."+name+".faro")}
	s.run = store.Join(s.work, id)
	for dir := parent; dir != store.Parent(dir); dir = store.Parent(dir) {
		if found, err := exists(ctx, fsys, dir); err != nil {
			return nil, err
		} else if found {
			break
		}
		s.made = append(s.made, dir)
	}
	return s, nil
}

func (s *renameStage) acquire(ctx context.Context) (err error) {
	if board, ok := s.fs.(leaseStore); ok {
		s.claim, err = takeLease(ctx, board, store.Join(s.work, store.Claim), s.run, s.clearDead)
	} else {
		s.claim, err = takeLock(ctx, s.run, s.clearDead)
	}
	if err != nil {
		s.removeEmpty(context.WithoutCancel(ctx))
	}
	return err
}

func (s *renameStage) occupant(ctx context.Context) (bool, iter.Seq2[store.Entry, error], error) {
	e, err := s.fs.Stat(ctx, s.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil, nil
	case err != nil:
		return false, nil, err
	case !e.Dir:
		return false, nil, fmt.Errorf("%w, and is not a folder", ErrExists)
	}
	return true, listFiles(ctx, s.fs, s.path), nil
}

// preparePermissions reads the permissions of the output that is being replaced,
// and protects the staged files as well as that.
func (s *renameStage) preparePermissions(ctx context.Context) (err error) {
	if s.permissions, err = readPermissionTree(ctx, s.fs, s.path); err != nil {
		return err
	}
	return s.permissions.restrictRunDirectory(ctx, s.run)
}

func (s *renameStage) seal(ctx context.Context, staged map[string]string, replace bool, r role) error {
	s.staged, s.occupied, s.role = staged, replace, r
	if replace { // the permissions may have changed during the job
		if err := s.preparePermissions(ctx); err != nil {
			return err
		}
	}
	directory := store.Join(s.run, newName)
	files := maps.Clone(staged)
	files[store.Success] = store.Join(directory, store.Success)
	if err := writeFile(ctx, s.fs, files[store.Success], nil); err != nil {
		return err
	}
	for name, stagedPath := range files {
		if err := s.permissions.apply(ctx, stagedPath, name, false); err != nil {
			return err
		}
	}
	if err := syncPaths(ctx, s.path, slices.Collect(maps.Values(files)), []string{directory}); err != nil {
		return err
	}
	return r.writeSecondaries(ctx, s.fs, s.run)
}

// assemble moves the staged files into new. Globs match their final names, so
// this waits until just before the swap.
func (s *renameStage) assemble(ctx context.Context) error {
	root := store.Join(s.run, newName)
	for name, stagedPath := range s.staged {
		if err := s.fs.Rename(ctx, stagedPath, store.Join(root, name)); err != nil {
			return err
		}
	}
	// Children come first, as a parent's new owner could redirect their paths.
	names := foldersOf(maps.Keys(s.staged))
	delete(names, ".")
	var directories []string
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(names))) {
		directories = append(directories, store.Join(root, name))
		if err := s.permissions.apply(ctx, store.Join(root, name), name, true); err != nil {
			return err
		}
	}
	if err := s.permissions.apply(ctx, root, ".", true); err != nil {
		return err
	}
	return syncPaths(ctx, s.path, nil, append(directories, root))
}

func (s *renameStage) retract(ctx context.Context) error {
	if count := len(s.moves); count > 0 && s.moves[count-1].to == s.path {
		return s.undoLastMove(ctx)
	} else if !s.occupied {
		return nil
	}
	if err := s.claim.verify(ctx); err != nil {
		return err
	}
	if err := s.moveAside(ctx); err != nil {
		return err
	}
	return syncPaths(ctx, s.path, nil, []string{s.run, store.Parent(s.path)})
}

func (s *renameStage) moveAside(ctx context.Context) error {
	s.occupied = false
	return s.applyMove(ctx, move{s.fs.Rename, s.path, store.Join(s.run, oldName)})
}

func (s *renameStage) swap(ctx context.Context) error {
	staged := store.Join(s.run, newName)
	if err := s.assemble(ctx); err != nil {
		return err
	}
	if err := s.role.writeReceipt(ctx, s.fs, s.run, listFiles(ctx, s.fs, staged)); err != nil {
		return err
	}
	if err := s.claim.verify(ctx); err != nil {
		return err
	}
	var err error
	if !s.occupied {
		err = s.applyMove(ctx, move{s.fs.Rename, staged, s.path})
	} else if err = s.applyMove(ctx, move{exchange, staged, s.path}); errors.Is(err, errors.ErrUnsupported) {
		if err = s.moveAside(ctx); err == nil {
			err = s.applyMove(ctx, move{s.fs.Rename, staged, s.path})
		}
	}
	if err != nil {
		return err
	}
	changed := []string{store.Parent(s.path)}
	for _, dir := range s.made {
		changed = append(changed, store.Parent(dir))
	}
	return syncPaths(ctx, s.path, nil, changed)
}

func (s *renameStage) applyMove(ctx context.Context, m move) error {
	err := m.do(ctx, m.from, m.to)
	moved := err == nil
	if !moved && store.Remote(m.from) && !errors.Is(err, errors.ErrUnsupported) { // only the response may be lost
		stayed, _ := exists(context.WithoutCancel(ctx), s.fs, m.from)
		moved = !stayed
	}
	if moved {
		s.moves = append(s.moves, m)
	}
	return err
}

func (s *renameStage) undoLastMove(ctx context.Context) error {
	if err := s.claim.verify(ctx); err != nil { // the output may be another run's by now
		return err
	}
	last := s.moves[len(s.moves)-1]
	s.moves = s.moves[:len(s.moves)-1]
	return last.do(ctx, last.to, last.from)
}

func (s *renameStage) undo(ctx context.Context) (err error) {
	for len(s.moves) > 0 && err == nil {
		err = s.undoLastMove(ctx)
	}
	return err
}

func (s *renameStage) verifyClaim(ctx context.Context) error { return s.claim.verify(ctx) }

func (s *renameStage) abandon() { s.claim.abandon() }

func (s *renameStage) release(ctx context.Context) error {
	defer s.removeEmpty(ctx)
	return s.claim.release(ctx, func() error { return s.fs.RemoveAll(ctx, s.run) })
}

// removeEmpty removes the folders that were made for the run, as far up as they
// hold nothing: neither the output nor another job's work.
func (s *renameStage) removeEmpty(ctx context.Context) {
	for _, dir := range append([]string{s.work}, s.made...) {
		if s.fs.Remove(ctx, dir) != nil {
			return
		}
	}
}

// syncPaths makes files and directories in the store of location durable. A
// remote file is durable once it is closed.
func syncPaths(ctx context.Context, location string, files, directories []string) error {
	if store.Remote(location) {
		return nil
	}
	return disk.Sync(ctx, files, directories)
}

func exchange(ctx context.Context, a, b string) error {
	if store.Remote(a) {
		return errors.ErrUnsupported
	}
	return disk.Exchange(ctx, a, b)
}

// eachOtherRun visits the folders of the runs beside run.
func eachOtherRun(ctx context.Context, backend store.Backend, run string, visit func(run string) error) error {
	entries, err := backend.ReadDir(ctx, store.Parent(run))
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.Dir && strings.HasPrefix(e.Name, runPrefix) && e.Path != run {
			if err := visit(e.Path); err != nil {
				return err
			}
		}
	}
	return nil
}

func exists(ctx context.Context, backend store.Backend, path string) (bool, error) {
	_, err := backend.Stat(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
