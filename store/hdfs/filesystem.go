package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/colinmarc/hdfs/v2"

	"github.com/faro-mapreduce/faro/internal/store"
)

// A fileSystem is one cluster.
type fileSystem struct {
	client   *hdfs.Client
	defaults hdfs.ServerDefaults
	umask    fs.FileMode
	address  string // of the name nodes
}

var _ interface {
	store.FileSystem
	store.Board
} = (*fileSystem)(nil)

func (s *fileSystem) Address() string { return s.address }

// do calls the name node about the file at url, and words the error. The client
// knows no contexts, so a call that has begun runs to its end or its timeout.
func do(ctx context.Context, op, url string, call func(name string) error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return explain(op, url, call(nameOf(url)))
}

func nameOf(url string) string {
	u, _ := store.ParseURL(url)
	return path.Clean("/" + u.Key)
}

// explain names the whole URL, and brings out the message of a Java exception.
func explain(op, url string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	var remote hdfs.Error
	if errors.As(err, &remote) {
		message, _, _ := strings.Cut(remote.Message(), "\n")
		err = fmt.Errorf("%s: %w", message, err)
		if strings.Contains(message, "is not a directory") {
			err = fmt.Errorf("%w: %s", fs.ErrNotExist, message)
		}
	}
	return &fs.PathError{Op: op, Path: url, Err: err}
}

func entry(url string, info fs.FileInfo) store.Entry {
	id := strconv.FormatUint(info.Sys().(*hdfs.FileStatus).GetFileId(), 10)
	return store.Entry{
		File: store.File{Path: url, Size: info.Size(), ModTime: info.ModTime(), Version: id},
		Name: info.Name(),
		Dir:  info.IsDir(),
	}
}

func (s *fileSystem) Stat(ctx context.Context, url string) (e store.Entry, err error) {
	err = do(ctx, "stat", url, func(name string) error {
		info, err := s.client.Stat(name)
		if err == nil {
			e = entry(url, info)
		}
		return err
	})
	return e, err
}

func (s *fileSystem) ReadDir(ctx context.Context, url string) (entries []store.Entry, err error) {
	err = do(ctx, "list", url, func(name string) error {
		infos, err := s.client.ReadDir(name)
		for _, info := range infos {
			entries = append(entries, entry(store.Join(url, info.Name()), info))
		}
		return err
	})
	return entries, err
}

func (s *fileSystem) Rename(ctx context.Context, from, to string) error {
	return do(ctx, "rename", to, func(name string) error {
		if err := s.makeParents(name); err != nil {
			return err
		}
		return s.client.Rename(nameOf(from), name)
	})
}

func (s *fileSystem) makeParents(name string) error {
	return s.client.MkdirAll(path.Dir(name), 0o777&^s.umask)
}

func (s *fileSystem) Remove(ctx context.Context, url string) error {
	if err := do(ctx, "remove", url, s.client.Remove); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (s *fileSystem) RemoveAll(ctx context.Context, url string) error {
	return do(ctx, "remove", url, s.client.RemoveAll)
}

// A note is an attribute of an empty file. Unlike a file's content, that changes
// in one step and needs no data node.
const noteAttribute = "user.faro"

func (s *fileSystem) Get(ctx context.Context, url string) (text string, err error) {
	err = do(ctx, "read", url, func(name string) error {
		attributes, err := s.client.ListXAttrs(name)
		if _, written := attributes[noteAttribute]; written {
			attributes, err = s.client.GetXAttrs(name, noteAttribute)
		}
		text = attributes[noteAttribute]
		return err
	})
	return text, err
}

func (s *fileSystem) Put(ctx context.Context, url, text string) error {
	if err := s.annotate(ctx, url, text); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return s.PutNew(ctx, url, text)
}

func (s *fileSystem) PutNew(ctx context.Context, url, text string) error {
	w, err := s.Create(ctx, url)
	if err != nil {
		return err
	}
	// Once the file is there, others would wait for its text.
	return errors.Join(s.annotate(context.WithoutCancel(ctx), url, text), w.Close())
}

func (s *fileSystem) annotate(ctx context.Context, url, text string) error {
	return do(ctx, "write", url, func(name string) error { return s.client.SetXAttr(name, noteAttribute, text) })
}
