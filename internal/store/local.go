package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"syscall"

	"github.com/faro-mapreduce/faro/internal/disk"
)

// local is the back end of paths that are not URLs.
type local struct{}

func (local) Stat(ctx context.Context, path string) (Entry, error) {
	info, err := disk.Stat(ctx, cmp.Or(path, "."))
	if errors.Is(err, syscall.ENOTDIR) {
		err = &fs.PathError{Op: "stat", Path: path, Err: fs.ErrNotExist}
	}
	if err != nil {
		return Entry{}, err
	}
	return localEntry(path, info), nil
}

func (local) ReadDir(ctx context.Context, path string) ([]Entry, error) {
	found, err := disk.ReadDir(ctx, cmp.Or(path, "."))
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(found))
	for _, e := range found {
		info, err := e.Info()
		if errors.Is(err, fs.ErrNotExist) {
			continue // removed since the folder was read
		} else if err != nil {
			return nil, err
		}
		entries = append(entries, localEntry(Join(path, e.Name()), info))
	}
	return entries, nil
}

func localEntry(path string, info fs.FileInfo) Entry {
	e := Entry{
		File: File{Path: path, Size: -1, ModTime: info.ModTime()},
		Name: info.Name(),
		Dir:  info.IsDir(),
		Link: info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0, // a junction on Windows is irregular
	}
	if info.Mode().IsRegular() {
		// The version is the inode and ctime, which no program can set back. It omits the
		// device number, since a reboot may change that.
		e.Size, e.Version = info.Size(), getLocalVersion(info)
	}
	return e
}

func (local) Open(ctx context.Context, f File) (Reader, error) {
	file, err := disk.Open(ctx, f.Path)
	if err != nil {
		return nil, err
	}
	r := &localReader{file, f}
	if err := r.check(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return r, nil
}

// A localReader looks for a change when it is opened, whenever a read reaches
// the end, and when it is closed.
type localReader struct {
	file   *disk.File
	listed File
}

func (r *localReader) check() error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	return r.listed.Unchanged(File{Size: info.Size(), ModTime: info.ModTime()})
}

func (r *localReader) ReadAt(p []byte, off int64) (int, error) {
	left := max(0, r.listed.Size-off)
	n, err := r.file.ReadAt(p[:min(int64(len(p)), left)], off)
	switch {
	case errors.Is(err, io.EOF):
		return n, cmp.Or(r.check(), r.listed.Unchanged(File{Size: off + int64(n)}))
	case err == nil && int64(n) == left:
		if err := r.check(); err != nil {
			return 0, err // with all n bytes, io.ReadFull would drop the error
		}
		if n < len(p) {
			return n, io.EOF
		}
	}
	return n, err
}

func (r *localReader) Section(off, _ int64) io.ReadCloser {
	const unbounded = 1 << 62 // so that ReadAt meets the end, even of an empty file
	return io.NopCloser(io.NewSectionReader(r, off, unbounded))
}

func (r *localReader) Close() error {
	return cmp.Or(r.check(), r.file.Close())
}
