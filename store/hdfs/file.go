package hdfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/faro-mapreduce/faro/internal/store"
)

func (s *fileSystem) Open(ctx context.Context, f store.File) (store.Reader, error) {
	return store.Ranges(ctx, f, func(ctx context.Context, off, _ int64) (body io.ReadCloser, now store.File, err error) {
		err = do(ctx, "open", f.Path, func(name string) error {
			file, err := s.client.Open(name)
			if err != nil {
				return err
			}
			body, now = reader{file}, entry(f.Path, file.Stat()).File
			_, err = file.Seek(min(off, now.Size), io.SeekStart) // a file that has shrunk is refused by its size
			return err
		})
		return body, now, err
	}), nil
}

// A reader gives up on a silent data node.
type reader struct{ *hdfs.FileReader }

func (r reader) Read(p []byte) (int, error) {
	if err := r.SetDeadline(time.Now().Add(patience)); err != nil {
		return 0, err
	}
	return r.FileReader.Read(p)
}

func (s *fileSystem) Create(ctx context.Context, url string) (store.Writer, error) {
	var file *hdfs.FileWriter
	create := func(name string) (err error) {
		file, err = s.client.CreateFile(name, s.defaults.Replication, s.defaults.BlockSize, 0o666&^s.umask)
		return err
	}
	err := do(ctx, "create", url, create)
	// A job that is just ending may remove a parent again while it is empty.
	for try := 0; try < 3 && errors.Is(err, fs.ErrNotExist); try++ {
		if err = do(ctx, "create", url, s.makeParents); errors.Is(err, fs.ErrExist) {
			err = explain("create", url, errors.New("its parent is a file"))
		} else if err == nil {
			err = do(ctx, "create", url, create)
		}
	}
	if err != nil {
		return nil, err
	}
	return &writer{ctx, url, file}, nil
}

type writer struct {
	ctx  context.Context
	url  string
	file *hdfs.FileWriter
}

func (w *writer) Write(p []byte) (n int, err error) {
	if len(p) == 0 {
		return 0, nil // the client would start a block, and could not finish it
	}
	err = do(w.ctx, "write", w.url, func(string) error {
		// The deadline would end a writer that is only idle too, so it is lifted.
		_ = w.file.SetDeadline(time.Now().Add(patience))
		defer func() { _ = w.file.SetDeadline(time.Time{}) }()
		n, err = w.file.Write(p)
		return err
	})
	return n, err
}

// Close waits until the name node has heard of every block.
func (w *writer) Close() error {
	_ = w.file.SetDeadline(time.Now().Add(patience)) // a broken connection fails Close too
	for pause := 5 * time.Millisecond; ; pause *= 2 {
		err := w.file.Close()
		if !hdfs.IsErrReplicating(err) || pause > patience {
			return explain("close", w.url, err)
		}
		if err := store.Sleep(w.ctx, pause); err != nil {
			return err
		}
	}
}

func (w *writer) Discard() {
	_ = w.file.Abandon() // fails if no block is open, and the file is removed in any case
}
