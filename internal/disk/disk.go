// Package disk is faro's one door to the local file system.
//
// It adds two things to package os: the few calls that differ between systems
// (locks, renames that do not replace, files that vanish), and a hook through
// which tests fail each operation in turn.
package disk

import (
	"context"
	"io/fs"
	"os"
)

// WithFaults returns a context under which every operation first calls fault,
// and fails with what it returns. The operations are "open", "read", "write",
// "sync", "close", "stat", "list", "mkdir", "rename", "exchange", "remove" and
// "chmod", which stands for any change of permissions. Files keep the hook of the
// context that opened them. fault may be called concurrently.
func WithFaults(ctx context.Context, fault func(op, path string) error) context.Context {
	return context.WithValue(ctx, faultsKey{}, faults(fault))
}

type (
	faultsKey struct{}
	faults    func(op, path string) error
)

func faultsOf(ctx context.Context) faults {
	f, _ := ctx.Value(faultsKey{}).(faults)
	return f
}

func (f faults) before(op, path string) error {
	if f == nil {
		return nil
	}
	if err := f(op, path); err != nil {
		return &fs.PathError{Op: op, Path: path, Err: err}
	}
	return nil
}

// Stat is [os.Stat].
func Stat(ctx context.Context, path string) (fs.FileInfo, error) {
	if err := faultsOf(ctx).before("stat", path); err != nil {
		return nil, err
	}
	return os.Stat(path)
}

// ReadDir is [os.ReadDir].
func ReadDir(ctx context.Context, path string) ([]fs.DirEntry, error) {
	if err := faultsOf(ctx).before("list", path); err != nil {
		return nil, err
	}
	return os.ReadDir(path)
}

// Mkdir is [os.Mkdir], with permissions left to the umask.
func Mkdir(ctx context.Context, path string) error {
	if err := faultsOf(ctx).before("mkdir", path); err != nil {
		return err
	}
	return os.Mkdir(path, 0o777)
}

// MkdirAll is [os.MkdirAll], with permissions left to the umask.
func MkdirAll(ctx context.Context, path string) error {
	if err := faultsOf(ctx).before("mkdir", path); err != nil {
		return err
	}
	return os.MkdirAll(path, 0o777)
}

// Rename is [os.Rename], which never puts a folder in the place of a file or of
// a folder that holds anything.
func Rename(ctx context.Context, from, to string) error {
	if err := faultsOf(ctx).before("rename", to); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// Exchange swaps two folders in one step. Where the system or the file system
// cannot, its error is [errors.ErrUnsupported].
func Exchange(ctx context.Context, a, b string) error {
	if err := faultsOf(ctx).before("exchange", b); err != nil {
		return err
	}
	if err := exchange(a, b); err != nil {
		return &os.LinkError{Op: "exchange", Old: a, New: b, Err: err}
	}
	return nil
}
