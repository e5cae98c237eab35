package gcs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"gocloud.dev/blob/driver"
	"gocloud.dev/gcerrors"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/storage/v1"

	"github.com/faro-mapreduce/faro/internal/store"
)

// A jsonDriver is as much of a gocloud.dev driver as package bucket uses, on
// Google's client for the JSON API. The ready one, gcsblob, brings gRPC's service
// mesh with it, which takes as long to compile as all the other stores together.
type jsonDriver struct {
	objects *storage.ObjectsService
	bucket  string
}

// retry repeats a call that failed for a reason that passes.
func retry[T any](ctx context.Context, call func(...googleapi.CallOption) (T, error)) (T, error) {
	for pause := 200 * time.Millisecond; ; pause *= 2 {
		result, err := call()
		if !passing(err) || pause > 5*time.Second || store.Sleep(ctx, pause) != nil {
			return result, err
		}
	}
}

func passing(err error) bool {
	_, network := errors.AsType[*net.OpError](err)
	code := status(err)
	return network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		code == http.StatusRequestTimeout || code == http.StatusTooManyRequests || code >= 500
}

func status(err error) int {
	if refusal, ok := errors.AsType[*googleapi.Error](err); ok {
		return refusal.Code
	}
	return 0
}

func (*jsonDriver) ErrorCode(err error) gcerrors.ErrorCode {
	switch status(err) {
	case http.StatusNotFound:
		return gcerrors.NotFound
	case http.StatusUnauthorized, http.StatusForbidden:
		return gcerrors.PermissionDenied
	case http.StatusPreconditionFailed:
		return gcerrors.FailedPrecondition
	}
	return gcerrors.Unknown
}

func listed(o *storage.Object) *driver.ListObject {
	updated, _ := time.Parse(time.RFC3339, o.Updated) // the generation tells of changes without it
	return &driver.ListObject{Key: o.Name, Size: int64(o.Size), ModTime: updated, AsFunc: generation(strconv.FormatInt(o.Generation, 10)).As}
}

func (d *jsonDriver) Attributes(ctx context.Context, key string) (*driver.Attributes, error) {
	object, err := retry(ctx, d.objects.Get(d.bucket, key).Context(ctx).Do)
	if err != nil {
		return nil, err
	}
	o := listed(object)
	return &driver.Attributes{Size: o.Size, ModTime: o.ModTime, AsFunc: o.AsFunc}, nil
}

func (d *jsonDriver) ListPaged(ctx context.Context, options *driver.ListOptions) (*driver.ListPage, error) {
	call := d.objects.List(d.bucket).Prefix(options.Prefix).Delimiter(options.Delimiter).PageToken(string(options.PageToken))
	if options.PageSize > 0 {
		call.MaxResults(int64(options.PageSize))
	}
	found, err := retry(ctx, call.Context(ctx).Do)
	if err != nil {
		return nil, err
	}
	page := &driver.ListPage{NextPageToken: []byte(found.NextPageToken)}
	for _, o := range found.Items {
		page.Objects = append(page.Objects, listed(o))
	}
	for _, prefix := range found.Prefixes {
		page.Objects = append(page.Objects, &driver.ListObject{Key: prefix, IsDir: true})
	}
	return page, nil
}

func (d *jsonDriver) NewRangeReader(ctx context.Context, key string, off, n int64, _ *driver.ReaderOptions) (driver.Reader, error) {
	call := d.objects.Get(d.bucket, key).Context(ctx)
	if n > 0 {
		call.Header().Set("Range", fmt.Sprintf("bytes=%d-%d", off, off+n-1))
	}
	response, err := retry(ctx, call.Download)
	if err != nil {
		return nil, err
	}
	r := &reader{response.Body, generation(response.Header.Get("X-Goog-Generation")), response.ContentLength}
	switch _, size, partial := strings.Cut(response.Header.Get("Content-Range"), "/"); {
	case response.Header.Get("X-Goog-Stored-Content-Encoding") == "gzip": // the service unpacks it, and ignores the range
		err = errors.New("it is stored with Content-Encoding: gzip; clear that, and let its name end in .gz")
	case partial:
		r.size, err = strconv.ParseInt(size, 10, 64)
	case off > 0:
		err = errors.New("the service sent the whole object in the place of a range")
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

type reader struct {
	io.ReadCloser
	generation
	size int64
}

func (r *reader) Attributes() *driver.ReaderAttributes { return &driver.ReaderAttributes{Size: r.size} }

func (d *jsonDriver) NewTypedWriter(ctx context.Context, key, contentType string, options *driver.WriterOptions) (driver.Writer, error) {
	call := d.objects.Insert(d.bucket, &storage.Object{Name: key, ContentType: contentType}).Name(key)
	if options.IfNotExist {
		call.IfGenerationMatch(0)
	}
	r, w := io.Pipe()
	done := make(chan error, 1)
	go func() {
		_, err := call.Context(ctx).WithRetry(nil, nil).Media(r, googleapi.ChunkSize(options.BufferSize), googleapi.EnableAutoChecksum()).Do()
		r.CloseWithError(err)
		done <- err
	}()
	return writer{w, done}, nil
}

type writer struct {
	*io.PipeWriter
	done <-chan error
}

func (w writer) Close() error { return errors.Join(w.PipeWriter.Close(), <-w.done) }

// Copy may take several calls, each of which goes on where the last one stopped.
func (d *jsonDriver) Copy(ctx context.Context, to, from string, _ *driver.CopyOptions) error {
	call := d.objects.Rewrite(d.bucket, from, d.bucket, to, &storage.Object{}).Context(ctx)
	for {
		progress, err := retry(ctx, call.Do)
		if err != nil || progress.Done {
			return err
		}
		call.RewriteToken(progress.RewriteToken)
	}
}

func (d *jsonDriver) Delete(ctx context.Context, key string, _ *driver.DeleteOptions) error {
	_, err := retry(ctx, func(...googleapi.CallOption) (any, error) {
		return nil, d.objects.Delete(d.bucket, key).Context(ctx).Do()
	})
	return err
}

func (*jsonDriver) SignedURL(context.Context, string, *driver.SignedURLOptions) (string, error) {
	return "", errors.ErrUnsupported
}

func (*jsonDriver) As(any) bool                        { return false }
func (*jsonDriver) ErrorAs(err error, target any) bool { return errors.As(err, target) }
func (*jsonDriver) Close() error                       { return nil }
