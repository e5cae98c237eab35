package disk

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func exchange(a, b string) error {
	err := unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
	if errors.Is(err, unix.EINVAL) { // how NFS and others decline the flag
		return errors.ErrUnsupported
	}
	return err
}

func createNameless(dir string) (*os.File, error) {
	return os.OpenFile(dir, os.O_RDWR|os.O_EXCL|unix.O_TMPFILE, 0o600)
}

// openDirect opens a file for writes that bypass the page cache, and maps the
// aligned memory that those need.
func openDirect(path string, size int) (f *os.File, memory []byte, free func(), err error) {
	if f, err = os.OpenFile(path, os.O_WRONLY|unix.O_DIRECT, 0); err != nil {
		return nil, nil, nil, err
	}
	if memory, err = unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE); err != nil {
		return nil, nil, nil, errors.Join(err, f.Close())
	}
	return f, memory, func() { _ = unix.Munmap(memory) }, nil
}

// syncFileSystem declines all but the local file systems whose syncfs is known
// to be as good as an fsync of each file.
func syncFileSystem(f *os.File) error {
	switch fileSystem(f) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return os.NewSyscallError("syncfs", unix.Syncfs(int(f.Fd())))
	}
	return errors.ErrUnsupported
}

func inMemory(f *os.File) bool {
	kind := fileSystem(f)
	return kind == unix.TMPFS_MAGIC || kind == unix.RAMFS_MAGIC
}

// fileSystem returns the magic number of f's file system, or 0.
func fileSystem(f *os.File) uint32 {
	var stat unix.Statfs_t
	if unix.Fstatfs(int(f.Fd()), &stat) != nil {
		return 0
	}
	return uint32(stat.Type)
}
