package disk

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// syncEachLimit is the most paths that are worth syncing one by one. Syncing the
// whole file system takes one flush of the device, but waits for other programs'
// data too.
const syncEachLimit = 256

// Sync makes files and folders on one file system durable.
func Sync(ctx context.Context, files, folders []string) error {
	if len(files)+len(folders) > syncEachLimit && len(folders) > 0 {
		if err := syncPath(ctx, folders[0], os.O_RDONLY, syncFileSystem); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	var group errgroup.Group
	group.SetLimit(16)  // concurrent syncs share a commit of the journal
	flag := os.O_RDONLY // the file may be read-only
	if runtime.GOOS == "windows" {
		flag = os.O_WRONLY
	}
	for _, path := range files {
		group.Go(func() error { return syncPath(ctx, path, flag, (*os.File).Sync) })
	}
	for _, path := range folders {
		group.Go(func() error { return syncFolder(ctx, path) })
	}
	return group.Wait()
}

// syncFolder does nothing where folders cannot be synced: on Windows, on some
// network file systems, and in a folder that may be written but not read.
func syncFolder(ctx context.Context, path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	err := syncPath(ctx, path, os.O_RDONLY, (*os.File).Sync)
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

func syncPath(ctx context.Context, path string, flag int, sync func(*os.File) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	f, err := openFile(ctx, path, flag, 0)
	if err != nil {
		return err
	}
	return cmp.Or(f.faults.before("sync", path), sync(f.os), f.Close())
}
