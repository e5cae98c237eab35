package commit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/faro-mapreduce/faro/internal/disk"
	"github.com/faro-mapreduce/faro/internal/permission"
	"github.com/faro-mapreduce/faro/internal/store"
)

// local makes the local back end a [store.FileSystem].
type local struct{ store.Backend }

// Stat finds a link that leads nowhere too, as it is in the way of a rename.
func (l local) Stat(ctx context.Context, path string) (store.Entry, error) {
	e, err := l.Backend.Stat(ctx, path)
	if errors.Is(err, fs.ErrNotExist) && isLink(path) {
		return store.Entry{Link: true}, nil
	}
	return e, err
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func (local) Create(ctx context.Context, path string) (store.Writer, error) {
	if err := disk.MkdirAll(ctx, filepath.Dir(path)); err != nil {
		return nil, err
	}
	w, err := disk.Create(ctx, path)
	if err != nil {
		return nil, err
	}
	return localWriter{w}, nil
}

type localWriter struct{ *disk.Writer }

func (w localWriter) Discard() { _ = w.Close() }

func (local) Rename(ctx context.Context, from, to string) error {
	// On a case-insensitive file system, k=a/part-r-00000 would replace k=A/part-r-00000.
	if _, err := os.Lstat(to); err == nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: fs.ErrExist}
	}
	if err := disk.MkdirAll(ctx, filepath.Dir(to)); err != nil {
		return err
	}
	return disk.Rename(ctx, from, to)
}

func (local) Remove(_ context.Context, path string) error {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return nil // only folders are removed one by one here, and a file in the place of one is not ours
	}
	return os.Remove(path)
}

func (local) RemoveAll(ctx context.Context, dir string) error { return disk.RemoveAll(ctx, dir) }

func (local) GetPermissions(ctx context.Context, path string) (permission.Set, error) {
	return disk.GetPermissions(ctx, path)
}

func (local) SetOwner(ctx context.Context, path, owner, group string) error {
	return disk.SetOwner(ctx, path, owner, group)
}

func (local) SetAccess(ctx context.Context, path string, set permission.Set) error {
	return disk.SetAccess(ctx, path, set)
}

// A lock is the claim on a local output. The system ends it with its process, so
// whoever gets it knows that any other run in the folder is dead.
type lock struct {
	path string
	held *disk.Lock // nil on a file system without locks
}

// takeLock makes the folder run, in a work folder that this process has made and
// locked. A work folder that it finds is cleared, removed and made again, so that
// a run never works in one that another user has set up.
func takeLock(ctx context.Context, run string, clearDead func(context.Context) error) (claim, error) {
	work := filepath.Dir(run)
	var err error
	for range 10 {
		if err = disk.MkdirAll(ctx, filepath.Dir(work)); err != nil {
			return nil, err
		}
		if err = disk.Mkdir(ctx, work); errors.Is(err, fs.ErrExist) {
			if err = clearWork(ctx, work, clearDead); err == nil {
				err = fmt.Errorf("%s is in the way", work)
				continue
			}
		} else if err == nil {
			var l *lock
			if l, err = startRun(ctx, run); err == nil {
				return l, nil
			}
		}
		if errors.Is(err, disk.ErrLocked) {
			return nil, ErrBusy
		} else if !errors.Is(err, fs.ErrNotExist) { // that would be a job that ended just now, and took a folder with it
			break
		}
	}
	return nil, err
}

func startRun(ctx context.Context, run string) (l *lock, err error) {
	l = &lock{path: filepath.Join(filepath.Dir(run), store.Claim)}
	// Without locks, having made the work folder has to do for a claim.
	if l.held, err = disk.TryLock(ctx, l.path); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return nil, err
	}
	if err := writeFile(ctx, local{}, filepath.Join(run, aliveName), nil); err != nil {
		return nil, errors.Join(err, l.release(ctx, func() error { return os.RemoveAll(run) }))
	}
	return l, nil
}

func clearWork(ctx context.Context, work string, clearDead func(context.Context) error) error {
	if isLink(work) {
		return nil
	}
	held, err := disk.TryLock(ctx, filepath.Join(work, store.Claim))
	if errors.Is(err, errors.ErrUnsupported) {
		return fmt.Errorf("%w, or was killed; if so, remove %s", ErrBusy, work)
	} else if err != nil {
		return err
	}
	if err := errors.Join(clearDead(ctx), held.Release()); err != nil {
		return err
	}
	_ = os.Remove(work) // fails if another job has come in, which the next round will show
	return nil
}

func (*lock) verify(context.Context) error { return nil }

func (l *lock) release(_ context.Context, clean func() error) error {
	if l.held == nil {
		return errors.Join(clean(), os.Remove(l.path))
	}
	return errors.Join(clean(), l.held.Release())
}

func (l *lock) abandon() {
	if l.held != nil {
		_ = l.held.Release() // the run has failed already
	}
}
