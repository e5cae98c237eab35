package commit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/faro-mapreduce/faro/internal/store"
)

// writeRecord stores value as JSON at an unused path, atomically and durably.
func writeRecord(ctx context.Context, backend store.Writable, path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	fsys, ok := backend.(store.FileSystem)
	if !ok { // a cancelled write could still land after the rollback
		return backend.(store.Bucket).Put(context.WithoutCancel(ctx), path, string(data))
	}
	temporary := path + "-partial"
	if err := writeFile(ctx, fsys, temporary, data); err != nil {
		return err
	}
	if err := syncPaths(ctx, path, []string{temporary}, nil); err != nil {
		return err
	}
	if err := fsys.Rename(ctx, temporary, path); err != nil {
		return err
	}
	return syncPaths(ctx, path, nil, []string{store.Parent(path)})
}

// readRecord decodes the record at path into value, and reports whether it exists.
func readRecord(ctx context.Context, backend store.Writable, path string, value any) (found bool, _ error) {
	data, err := readFile(ctx, backend, path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return false, fmt.Errorf("%s is corrupt: %w", path, err)
	}
	return true, nil
}

func readFile(ctx context.Context, backend store.Writable, path string) ([]byte, error) {
	if bucket, ok := backend.(store.Bucket); ok {
		text, err := bucket.Get(ctx, path)
		return []byte(text), err
	}
	entry, err := backend.Stat(ctx, path)
	if err != nil {
		return nil, err
	}
	reader, err := backend.Open(ctx, entry.File)
	if err != nil {
		return nil, err
	}
	section := reader.Section(0, entry.Size)
	data, err := io.ReadAll(section)
	return data, errors.Join(err, section.Close(), reader.Close())
}

func writeFile(ctx context.Context, backend store.Writable, path string, data []byte) error {
	w, err := backend.Create(ctx, path)
	if err != nil {
		return err
	}
	if _, err = w.Write(data); err == nil {
		err = w.Close()
	}
	if err != nil {
		w.Discard()
	}
	return err
}
