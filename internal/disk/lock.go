package disk

import (
	"context"
	"errors"
	"os"
)

// ErrLocked says that a live process holds a lock.
var ErrLocked = errors.New("locked")

// A Lock is a file that one holder has at a time. The system lets go of it when
// the holder dies.
type Lock struct{ file *os.File }

// TryLock takes the lock at path, making the file if need be. Its error is
// [ErrLocked] if the lock is held, [fs.ErrNotExist] if the last holder has just
// removed it or its folder, and [errors.ErrUnsupported] on a file system without
// locks.
func TryLock(ctx context.Context, path string) (*Lock, error) {
	if err := faultsOf(ctx).before("open", path); err != nil {
		return nil, err
	}
	f, err := lock(path)
	if err != nil {
		return nil, err
	}
	return &Lock{f}, nil
}

// Release removes the file and lets go of it.
func (l *Lock) Release() error { return unlock(l.file) }
