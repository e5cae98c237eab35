// Package bucket makes a store of any bucket that gocloud.dev can open.
package bucket

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"gocloud.dev/blob"

	"github.com/faro-mapreduce/faro/internal/store"
)

// A Service holds what gocloud.dev leaves to each service. Any field may be unset.
type Service struct {
	// Address tells the bucket from all others, if its URLs can have several hosts.
	Address string
	// Describe looks at a listed object, at attributes or at a reader, through
	// its As method. It returns the object's version, and whether the object
	// only stands for a folder.
	Describe func(as func(any) bool) (version string, folder bool)
	// Explain returns the short form of an error, or the error itself.
	Explain func(err error) error
	// BeforeList and BeforeWrite are gocloud.dev's hooks.
	BeforeList, BeforeWrite func(as func(any) bool) error
	// Copy takes the place of the driver's.
	Copy func(ctx context.Context, from, to string) error
	// AbortUploads drops the unfinished uploads of keys with a prefix.
	AbortUploads func(ctx context.Context, prefix string)
}

// New returns the store whose URLs begin with root.
func New(root store.URL, objects *blob.Bucket, service Service) store.Bucket {
	return &bucket{root.String(), objects, service}
}

type bucket struct {
	root    string // ends with a slash
	objects *blob.Bucket
	service Service
}

func (b *bucket) Address() string { return b.service.Address }

func (b *bucket) key(url string) string { return strings.TrimPrefix(url, b.root) }

// prefix returns how the keys in a folder begin.
func (b *bucket) prefix(dir string) string {
	if dir == b.root {
		return ""
	}
	return b.key(dir) + "/"
}

func (b *bucket) describe(as func(any) bool) (version string, folder bool) {
	if b.service.Describe == nil {
		return "", false
	}
	return b.service.Describe(as)
}

// Stat takes a name for a folder if there are keys below it, unless an object
// with content has the name.
func (b *bucket) Stat(ctx context.Context, url string) (store.Entry, error) {
	e, missing := b.statObject(ctx, url)
	if missing != nil && !errors.Is(missing, fs.ErrNotExist) && !errors.Is(missing, fs.ErrPermission) || e.Size > 0 {
		return e, missing
	}
	below, _, err := b.objects.ListPage(ctx, blob.FirstPageToken, 1, &blob.ListOptions{Prefix: b.prefix(url)})
	switch {
	case err != nil && missing != nil:
		return e, b.listError(url, err)
	case len(below) > 0 || url == b.root:
		return store.Entry{File: store.File{Path: url}, Dir: true}, nil
	case missing != nil:
		// S3 denies that a key is missing to those who may list only some folders.
		return e, &fs.PathError{Op: "stat", Path: url, Err: fs.ErrNotExist}
	}
	return e, nil
}

func (b *bucket) statObject(ctx context.Context, url string) (store.Entry, error) {
	if url == b.root {
		return store.Entry{}, fs.ErrNotExist
	}
	attributes, err := b.objects.Attributes(ctx, b.key(url))
	if err != nil {
		return store.Entry{}, b.explain("stat", url, err)
	}
	e := store.Entry{File: store.File{Path: url, Size: attributes.Size, ModTime: attributes.ModTime}}
	e.Version, e.Dir = b.describe(attributes.As)
	return e, nil
}

func (b *bucket) ReadDir(ctx context.Context, dir string) ([]store.Entry, error) {
	var entries []store.Entry
	folders := map[string]bool{}
	for e, err := range b.list(ctx, dir, "/") {
		if err != nil {
			return nil, err
		}
		if e.Name == "" { // the folder's own marker
			continue
		}
		if e.Dir {
			e.Path, e.Name = strings.TrimSuffix(e.Path, "/"), strings.TrimSuffix(e.Name, "/")
			if e.Path == b.root {
				return nil, &fs.PathError{Op: "list", Path: dir, Err: errors.New("keys that begin with a slash cannot be read")}
			} else if folders[e.Name] {
				continue
			}
			folders[e.Name] = true
		}
		entries = append(entries, e)
	}
	return slices.DeleteFunc(entries, func(e store.Entry) bool { return !e.Dir && e.Size == 0 && folders[e.Name] }), nil
}

func (b *bucket) Objects(ctx context.Context, dir string) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		for e, err := range b.list(ctx, dir, "") {
			if !e.Dir && !yield(e, err) {
				return
			}
		}
	}
}

// list yields the keys below dir, page by page. An entry's name is the rest of
// its key, with any slash at the end.
func (b *bucket) list(ctx context.Context, dir, delimiter string) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		prefix := b.prefix(dir)
		options := &blob.ListOptions{Prefix: prefix, Delimiter: delimiter, BeforeList: b.service.BeforeList}
		// Not gocloud.dev's iterator: it ends with io.EOF, and so can a broken connection.
		for token := blob.FirstPageToken; len(token) > 0; {
			page, next, err := b.objects.ListPage(ctx, token, 1000, options)
			if err != nil {
				yield(store.Entry{}, b.listError(dir, err))
				return
			}
			for _, o := range page {
				if !yield(b.entry(prefix, o), nil) {
					return
				}
			}
			token = next
		}
	}
}

func (b *bucket) entry(prefix string, o *blob.ListObject) store.Entry {
	version, folder := b.describe(o.As)
	return store.Entry{
		File: store.File{Path: b.root + o.Key, Size: o.Size, ModTime: o.ModTime, Version: version},
		Name: strings.TrimPrefix(o.Key, prefix),
		Dir:  folder || strings.HasSuffix(o.Key, "/"),
	}
}

func (b *bucket) Open(ctx context.Context, f store.File) (store.Reader, error) {
	return store.Ranges(ctx, f, func(ctx context.Context, off, n int64) (io.ReadCloser, store.File, error) {
		r, err := b.objects.NewRangeReader(ctx, b.key(f.Path), off, n, nil)
		if err == nil {
			version, _ := b.describe(r.As)
			return r, store.File{Size: r.Size(), Version: version}, nil // its time lacks the listing's fraction of a second
		}
		// A range past the end of an object that has shrunk is an error too.
		if now, statErr := b.statObject(ctx, f.Path); statErr == nil && now.Size != f.Size {
			return nil, store.File{}, f.Unchanged(now.File)
		}
		return nil, store.File{}, b.explain("read", f.Path, err)
	}), nil
}
