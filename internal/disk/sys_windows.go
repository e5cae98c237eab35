package disk

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// lock relies on package os never sharing the right to delete: while one handle
// is to delete the file on close, no other can be opened.
func lock(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o666)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return nil, ErrLocked
	}
	return f, err
}

func unlock(f *os.File) error { return f.Close() }

func createVanishing(dir string) (*os.File, error) {
	const flag = os.O_RDWR | os.O_CREATE | os.O_EXCL | windows.O_FILE_FLAG_DELETE_ON_CLOSE
	return os.OpenFile(filepath.Join(dir, ".faro-spill-"+rand.Text()), flag, 0o600)
}

func exchange(_, _ string) error { return errors.ErrUnsupported }
