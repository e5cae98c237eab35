package bucket

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
	"golang.org/x/sync/errgroup"

	"github.com/faro-mapreduce/faro/internal/store"
)

// A large file goes up in chunks of ChunkSize, Chunks at a time.
const (
	ChunkSize = 8 << 20
	Chunks    = 4
)

func (b *bucket) writerOptions(ifNew bool) *blob.WriterOptions {
	return &blob.WriterOptions{
		ContentType: "application/octet-stream",
		BufferSize:  ChunkSize, MaxConcurrency: Chunks,
		BeforeWrite: b.service.BeforeWrite,
		IfNotExist:  ifNew,
	}
}

func (b *bucket) Create(ctx context.Context, url string) (store.Writer, error) {
	ctx, cancel := context.WithCancel(ctx)
	upload, err := b.objects.NewWriter(ctx, b.key(url), b.writerOptions(false))
	if err != nil {
		cancel()
		return nil, b.explain("create", url, err)
	}
	return &writer{bucket: b, url: url, upload: upload, cancel: cancel}, nil
}

type writer struct {
	bucket *bucket
	url    string
	upload *blob.Writer
	cancel context.CancelFunc
	closed bool
}

func (w *writer) Write(p []byte) (int, error) {
	n, err := w.upload.Write(p)
	return n, w.bucket.explain("write", w.url, err)
}

func (w *writer) Close() error {
	defer w.cancel()
	w.closed = true
	return w.bucket.explain("write", w.url, w.upload.Close())
}

func (w *writer) Discard() {
	if w.cancel(); !w.closed {
		_ = w.Close() // waits for the upload to give up
	}
}

func (b *bucket) Copy(ctx context.Context, from, to string) error {
	if b.service.Copy != nil {
		return b.explain("copy", from, b.service.Copy(ctx, b.key(from), b.key(to)))
	}
	return b.explain("copy", from, b.objects.Copy(ctx, b.key(to), b.key(from), nil))
}

func (b *bucket) Remove(ctx context.Context, url string) error {
	if err := b.explain("remove", url, b.objects.Delete(ctx, b.key(url))); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (b *bucket) RemoveAll(ctx context.Context, dir string) error {
	if b.service.AbortUploads != nil {
		b.service.AbortUploads(ctx, b.prefix(dir))
	}
	var folders []string
	if e, err := b.statObject(ctx, dir); err == nil && e.Dir {
		folders = append(folders, dir)
	}
	group, going := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for e, err := range b.list(going, dir, "") {
		switch {
		case err != nil:
			group.Go(func() error { return err })
		case e.Dir:
			folders = append(folders, e.Path)
		default:
			group.Go(func() error { return b.Remove(going, e.Path) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	// Where folders are real, as in Azure Data Lake, only an empty one can go.
	slices.Sort(folders)
	for _, folder := range slices.Backward(folders) {
		if err := b.Remove(ctx, folder); err != nil {
			return err
		}
	}
	return nil
}

func (b *bucket) Get(ctx context.Context, url string) (string, error) {
	text, err := b.objects.ReadAll(ctx, b.key(url))
	return string(text), b.explain("read", url, err)
}

func (b *bucket) Put(ctx context.Context, url, text string) error {
	return b.explain("write", url, b.objects.WriteAll(ctx, b.key(url), []byte(text), b.writerOptions(false)))
}

func (b *bucket) PutNew(ctx context.Context, url, text string) error {
	err := b.objects.WriteAll(ctx, b.key(url), []byte(text), b.writerOptions(true))
	if gcerrors.Code(err) == gcerrors.FailedPrecondition {
		return &fs.PathError{Op: "create", Path: url, Err: fs.ErrExist}
	}
	return b.explain("create", url, err)
}
