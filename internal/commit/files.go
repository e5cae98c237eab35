package commit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"
	"sync"

	"github.com/faro-mapreduce/faro/internal/store"
)

// A fileSet is the files that one process writes for one output. It lets them
// be discarded while other goroutines still write.
type fileSet struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	dir     string
	newFile func(ctx context.Context, path string) (store.Writer, error)

	// busy is read-locked during each call to the store. Since ctx ends first,
	// whoever takes the write lock knows that no more will be made.
	busy sync.RWMutex

	mu     sync.Mutex
	staged map[string]string // by name, where each file is
	open   map[*file]bool
	err    error // the first failure, after which the set can never be whole
}

func newFileSet(ctx context.Context, dir string, newFile func(context.Context, string) (store.Writer, error)) *fileSet {
	s := &fileSet{dir: dir, newFile: newFile, staged: map[string]string{}, open: map[*file]bool{}}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	return s
}

// getStagedName returns the name that a file has until it is published, or while
// it is a backup. Readers such as DuckDB descend into hidden directories, so no
// glob for the final name may match it.
func getStagedName(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:16])
}

// add records that the file with this name is in dir, and returns its path.
func (s *fileSet) add(dir, name string) (string, error) {
	if _, err := filepath.Localize(name); err != nil || name == "." {
		return "", fmt.Errorf("%q is not a name for a file inside it", name)
	}
	for element := range strings.SplitSeq(name, "/") {
		if element == store.Success || element == store.Claim || element == bucketWork {
			return "", fmt.Errorf("the name %q is reserved", name)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, ok := s.staged[name]; ok {
		return "", fmt.Errorf("%q is written twice", name)
	}
	s.staged[name] = store.Join(dir, getStagedName(name))
	return s.staged[name], nil
}

func (s *fileSet) create(name string) (io.WriteCloser, error) {
	path, err := s.add(s.dir, name)
	if err != nil {
		return nil, err
	}
	f := &file{set: s, name: name, path: path}
	err = s.do(func() (err error) {
		if f.w, err = s.newFile(s.ctx, path); err == nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.open[f] = true
		}
		return f.annotateError(err)
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// do makes a call to the store, unless the set has been discarded.
func (s *fileSet) do(call func() error) error {
	s.busy.RLock()
	defer s.busy.RUnlock()
	err := context.Cause(s.ctx)
	if err == nil {
		err = call()
	}
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.err = cmp.Or(s.err, err)
	}
	return err
}

// finish returns the files, if all are complete.
func (s *fileSet) finish() (map[string]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := cmp.Or(s.err, context.Cause(s.ctx)); err != nil {
		return nil, err
	}
	for f := range s.open {
		return nil, fmt.Errorf("%s was not closed", f.name)
	}
	return maps.Clone(s.staged), nil
}

// discard ends all writing.
func (s *fileSet) discard() {
	s.cancel(errEnded)
	s.busy.Lock()
	defer s.busy.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	for f := range s.open {
		f.w.Discard()
	}
	clear(s.open)
}

type file struct {
	set    *fileSet
	name   string
	path   string
	w      store.Writer
	closed bool
}

// annotateError adds the file's final name to an error about its opaque path.
func (f *file) annotateError(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == f.path {
		return &fs.PathError{Op: pathErr.Op, Path: f.path + " for " + f.name, Err: pathErr.Err}
	}
	return err
}

func (f *file) Write(p []byte) (n int, err error) {
	if f.closed {
		return 0, &fs.PathError{Op: "write", Path: f.name, Err: fs.ErrClosed}
	}
	err = f.set.do(func() error {
		n, err = f.w.Write(p)
		return f.annotateError(err)
	})
	return n, err
}

func (f *file) Close() error {
	if f.closed {
		return &fs.PathError{Op: "close", Path: f.name, Err: fs.ErrClosed}
	}
	f.closed = true
	return f.set.do(func() error {
		if err := f.w.Close(); err != nil {
			return f.annotateError(err) // it stays open, so that finish cannot slip in before do has the error
		}
		f.set.mu.Lock()
		defer f.set.mu.Unlock()
		delete(f.set.open, f)
		return nil
	})
}
