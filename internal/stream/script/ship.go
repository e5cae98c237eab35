package script

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/faro-mapreduce/faro/internal/store"
)

// Ship copies a file or folder into the workspace, under its base name or the
// name that follows a # in uri. With unpack, an archive becomes a folder.
// Scripts get copies so that nothing they do can change the user's own files.
// If the same path has been shipped under that name, Ship does nothing.
func (w *Workspace) Ship(ctx context.Context, uri string, unpack bool) error {
	source, name, _ := strings.Cut(uri, "#")
	source = store.Clean(source)
	if name == "" {
		name = path.Base(filepath.ToSlash(source))
	}
	if name = filepath.Clean(name); !filepath.IsLocal(name) || name == "." {
		return fmt.Errorf("%q is no name for a file in the working folder: give one after a #", name)
	}
	if previous, ok := w.sourceByName[name]; ok {
		if relative, _ := store.Within(previous, source); relative == "." {
			return nil
		}
	}
	if _, err := w.files.Lstat(name); err == nil {
		return fmt.Errorf("another file is already named %s: give this one a name of its own after a #", name)
	}
	w.sourceByName[name] = source
	if extract := extractor(source); unpack && extract != nil {
		return w.unpack(ctx, source, name, extract)
	}
	return w.copy(ctx, source, name)
}

// copy follows symbolic links, which would lead back to the user's files.
func (w *Workspace) copy(ctx context.Context, source, name string) error {
	backend, err := store.For(ctx, source)
	if err != nil {
		return err
	}
	entry, err := backend.Stat(ctx, source)
	if err != nil {
		return err
	}
	if !entry.Dir {
		return read(ctx, entry.File, func(r store.Reader) (err error) {
			section := r.Section(0, entry.Size)
			return errors.Join(create(w.files, name, section), section.Close())
		})
	}
	if _, inside := store.Within(source, w.dir); inside {
		return fmt.Errorf("%s holds faro's temporary folder: choose another with -tmp", source)
	}
	if err := w.files.MkdirAll(name, 0o755); err != nil {
		return err
	}
	entries, err := backend.ReadDir(ctx, source)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if _, loops := store.Within(e.Path, source); e.Link && loops {
			return fmt.Errorf("%s is a symbolic link to a folder that holds it", e.Path)
		}
		if err := w.copy(ctx, e.Path, filepath.Join(name, e.Name)); err != nil {
			return err
		}
	}
	return nil
}

func read(ctx context.Context, f store.File, use func(store.Reader) error) error {
	r, err := store.Open(ctx, f)
	if err != nil {
		return err
	}
	return errors.Join(use(r), r.Close())
}

// create makes a file that is read-only and executable, as on a cluster.
func create(root *os.Root, name string, content io.Reader) error {
	if err := makeRoom(root, name); err != nil {
		return err
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o555)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Close())
}

// makeRoom makes the folders above name and removes what is there already: of an
// archive's members with one name, the last counts.
func makeRoom(root *os.Root, name string) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	if err := root.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// An extractFunc unpacks an archive. The root refuses members that lead out of it.
type extractFunc func(root *os.Root, archive *io.SectionReader) error

func extractor(name string) extractFunc {
	switch name = strings.ToLower(name); {
	case strings.HasSuffix(name, ".zip"), strings.HasSuffix(name, ".jar"):
		return unzip
	case strings.HasSuffix(name, ".tar"):
		return func(root *os.Root, archive *io.SectionReader) error { return untar(root, archive) }
	case strings.HasSuffix(name, ".tar.gz"), strings.HasSuffix(name, ".tgz"):
		return func(root *os.Root, archive *io.SectionReader) error {
			plain, err := gzip.NewReader(archive)
			if err != nil {
				return err
			}
			return untar(root, plain)
		}
	}
	return nil
}

// unpack works from a local copy, since a store is slow at many small reads.
func (w *Workspace) unpack(ctx context.Context, source, name string, extract extractFunc) (err error) {
	if err := w.copy(ctx, source, name); err != nil {
		return err
	}
	packed := filepath.Join(w.dir, "archive")
	if err := os.Rename(filepath.Join(w.files.Name(), name), packed); err != nil {
		return err
	}
	defer remove(packed)
	archive, err := os.Open(packed)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, archive.Close()) }()
	info, err := archive.Stat()
	if err != nil {
		return err
	}
	if err := w.files.Mkdir(name, 0o755); err != nil {
		return err
	}
	root, err := w.files.OpenRoot(name)
	if err != nil {
		return err
	}
	return errors.Join(extract(root, io.NewSectionReader(archive, 0, info.Size())), root.Close())
}

func unzip(root *os.Root, archive *io.SectionReader) error {
	members, err := zip.NewReader(archive, archive.Size())
	if err != nil {
		return err
	}
	for _, member := range members.File {
		if member.Mode().IsDir() {
			err = root.MkdirAll(member.Name, 0o755)
		} else if content, openErr := member.Open(); openErr != nil {
			err = openErr
		} else {
			err = errors.Join(create(root, member.Name, content), content.Close())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func untar(root *os.Root, archive io.Reader) error {
	members := tar.NewReader(archive)
	for {
		member, err := members.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, archive) // gzip's checksum comes last
			return err
		} else if err != nil {
			return err
		}
		switch member.Typeflag {
		case tar.TypeDir:
			err = root.MkdirAll(member.Name, 0o755)
		case tar.TypeReg, tar.TypeGNUSparse:
			err = create(root, member.Name, members)
		case tar.TypeSymlink:
			if err = makeRoom(root, member.Name); err == nil {
				err = root.Symlink(member.Linkname, member.Name)
			}
		case tar.TypeLink:
			if err = makeRoom(root, member.Name); err == nil {
				err = root.Link(member.Linkname, member.Name)
			}
		}
		if err != nil {
			return err
		}
	}
}
