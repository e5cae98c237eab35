package disk

import (
	"cmp"
	"context"
	"io/fs"
	"os"
)

// A File is an open file. Its methods are those of [os.File].
type File struct {
	os     *os.File
	faults faults
}

// Open opens a file for reading.
func Open(ctx context.Context, path string) (*File, error) {
	return openFile(ctx, path, os.O_RDONLY, 0)
}

func openFile(ctx context.Context, path string, flag int, perm fs.FileMode) (*File, error) {
	faults := faultsOf(ctx)
	if err := faults.before("open", path); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, flag, perm)
	if err != nil {
		return nil, err
	}
	return &File{f, faults}, nil
}

// Name returns the path by which the file was opened.
func (f *File) Name() string { return f.os.Name() }

// Stat describes the file as it is now.
func (f *File) Stat() (fs.FileInfo, error) {
	if err := f.faults.before("stat", f.Name()); err != nil {
		return nil, err
	}
	return f.os.Stat()
}

// Read implements [io.Reader].
func (f *File) Read(p []byte) (int, error) {
	if err := f.faults.before("read", f.Name()); err != nil {
		return 0, err
	}
	return f.os.Read(p)
}

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(p []byte, off int64) (int, error) {
	if err := f.faults.before("read", f.Name()); err != nil {
		return 0, err
	}
	return f.os.ReadAt(p, off)
}

// WriteAt implements [io.WriterAt].
func (f *File) WriteAt(p []byte, off int64) (int, error) {
	if err := f.faults.before("write", f.Name()); err != nil {
		return 0, err
	}
	return f.os.WriteAt(p, off)
}

// Close releases the file, even if it returns an error.
func (f *File) Close() error {
	return cmp.Or(f.faults.before("close", f.Name()), f.os.Close())
}
