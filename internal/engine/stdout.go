package engine

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/faro-mapreduce/faro/internal/store"
)

// resolveStdout returns dir, or "-" for any spelling of standard output. It
// rejects a write that needs a directory where there is only that stream.
func resolveStdout(in *node, dir string) (string, error) {
	switch {
	case strings.TrimRight(filepath.ToSlash(dir), "/") == store.Stdio:
		if in.inFolders {
			return "", errors.New("InFolders needs a directory, but the output is standard output (-)")
		}
		return store.Stdio, nil
	case in.job.Config.Output == store.Stdio && strings.HasPrefix(dir, store.Stdio):
		return "", fmt.Errorf("cannot write to %q, since OUTPUT is standard output (-): give a directory as OUTPUT, or write to %q for a directory of that name", dir, "./"+dir)
	}
	return dir, nil
}

// openStdoutPart returns a writer that appends a part to the one file that
// standard output holds. Concatenated files would repeat the format's header and
// footer. Parts must be written one at a time, in order.
func (s *fileSet) openStdoutPart() (_ io.WriteCloser, err error) {
	if s.stdout == nil {
		s.stdout, err = s.createFile(Place{})
	}
	return nopCloser{s.stdout}, err
}

// closeStdout ends the file on standard output, if one is open.
func (s *fileSet) closeStdout() error {
	file := s.stdout
	if s.stdout = nil; file == nil {
		return nil
	}
	return file.Close()
}
