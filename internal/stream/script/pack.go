package script

import (
	"archive/tar"
	"bytes"
	"errors"
	"io/fs"
)

// Pack returns all that has been shipped, for [Workspace.Unpack] on another
// machine. The same files give the same bytes.
func (w *Workspace) Pack() ([]byte, error) {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	err := fs.WalkDir(w.files.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		var content []byte
		header := &tar.Header{Name: name}
		switch entry.Type() {
		case fs.ModeDir:
			header.Typeflag = tar.TypeDir
		case fs.ModeSymlink:
			header.Typeflag = tar.TypeSymlink
			header.Linkname, err = w.files.Readlink(name)
		default:
			content, err = w.files.ReadFile(name)
			header.Size = int64(len(content))
		}
		if err = errors.Join(err, archive.WriteHeader(header)); err == nil {
			_, err = archive.Write(content)
		}
		return err
	})
	err = errors.Join(err, archive.Close())
	return packed.Bytes(), err
}

// Unpack ships what [Workspace.Pack] returned.
func (w *Workspace) Unpack(packed []byte) error { return untar(w.files, bytes.NewReader(packed)) }
