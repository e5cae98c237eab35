package storetest

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro/internal/commit"
	"github.com/faro-mapreduce/faro/internal/permission"
	"github.com/faro-mapreduce/faro/internal/store"
)

// A fault is what befalls one call to a store.
type fault string

const (
	refused    fault = "refused"    // it fails
	unanswered fault = "unanswered" // it takes effect, yet fails
	killed     fault = "killed"     // it and all later ones fail, as if the process had died
)

var errInjected = errors.New("injected fault")

// Faults breaks the calls to the remote store that holds root, one after the
// other, in a job that replaces an output.
func Faults(t *testing.T, root string) {
	for _, kind := range []fault{refused, unanswered, killed} {
		t.Run(string(kind), func(t *testing.T) {
			for n := 1; ; n++ {
				f := folder{t, store.Join(root, fmt.Sprint("Faults/", kind, n))}
				if !f.breakCall(kind, n) {
					if n < 10 {
						t.Errorf("only %d calls were broken", n-1)
					}
					return
				}
			}
		})
	}
}

// breakCall reports whether the job made as many as n calls.
func (f folder) breakCall(kind fault, n int) bool {
	t, old, replaced := f.t, published(earlier), published(later)
	f.put(old)
	b := &broken{Writable: f.backend().(store.Writable), real: f.path, kind: kind, at: int64(n)}
	err := folder{t, b.register()}.job(commit.WithLeaseTerm(t.Context(), time.Hour), overwrite, later)
	if err != nil && !errors.Is(err, errInjected) {
		t.Fatalf("call %d: the error has lost its cause: %v", n, err)
	}

	if _, isBucket := f.backend().(store.Bucket); isBucket {
		f.checkNoStagedPartNames()
	}

	// Another job reads a whole output or none, and the right one if this job lived.
	const before, after = "out/part-r-00000 out/part-r-00001", "out/k=1/part-r-00000 out/part-r-00000"
	names, listErr := f.list("out")
	if want := map[bool]string{true: after, false: before}[err == nil]; names != want &&
		(err == nil || kind != killed || listErr == nil && names != after) {
		t.Fatalf("call %d: after %v, the output reads as %q, %v", n, err, names, listErr)
	}

	// The next run puts things right, even if it is then refused.
	if err := f.job(commit.WithLeaseTerm(t.Context(), 6*time.Millisecond), commit.Options{}, nil); !errors.Is(err, commit.ErrExists) {
		t.Fatalf("call %d: the next run gave %v", n, err)
	}
	if got, want := f.all(), map[bool]files{true: replaced, false: old}[names == after]; !maps.Equal(got, want) {
		t.Fatalf("call %d: after %v and another run, the folder holds %q, want %q", n, err, got, want)
	}
	return b.calls.Load() >= b.at
}

// A broken store shows a folder of a real one under a URL of its own.
type broken struct {
	store.Writable
	real, url string
	kind      fault
	at        int64
	calls     atomic.Int64
}

var brokenStores atomic.Int64

func (b *broken) register() (url string) {
	scheme := fmt.Sprint("broken", brokenStores.Add(1)) // parallel tests must not replace each other's dialer
	b.url = scheme + "://host/folder"
	store.Register(func(context.Context, store.URL) (store.Backend, error) {
		if _, ok := b.Writable.(store.Bucket); ok {
			return brokenBucket{b}, nil
		}
		return brokenFileSystem{b}, nil
	}, scheme)
	return b.url
}

func (b *broken) inward(url string) string { return strings.Replace(url, b.url, b.real, 1) }

func (b *broken) do(call func() error) error {
	switch n := b.calls.Add(1); {
	case n == b.at && b.kind == unanswered:
		_ = call() // the answer is lost
		return errInjected
	case n == b.at, n > b.at && b.kind == killed:
		return errInjected
	}
	return call()
}

func (b *broken) Stat(ctx context.Context, url string) (e store.Entry, err error) {
	err = b.do(func() error {
		e, err = b.Writable.Stat(ctx, b.inward(url))
		return err
	})
	return e, err
}

func (b *broken) ReadDir(ctx context.Context, url string) (entries []store.Entry, err error) {
	err = b.do(func() error {
		entries, err = b.Writable.ReadDir(ctx, b.inward(url))
		return err
	})
	for i, e := range entries {
		entries[i].Path = store.Join(url, e.Name)
	}
	return entries, err
}

func (b *broken) Create(ctx context.Context, url string) (store.Writer, error) {
	var w store.Writer
	err := b.do(func() (err error) {
		w, err = b.Writable.Create(ctx, b.inward(url))
		return err
	})
	if err != nil && w != nil {
		w.Discard()
	}
	return brokenWriter{w, b}, err
}

type brokenWriter struct {
	store.Writer
	store *broken
}

func (w brokenWriter) Close() error { return w.store.do(w.Writer.Close) }

func (b *broken) Remove(ctx context.Context, url string) error {
	return b.do(func() error { return b.Writable.Remove(ctx, b.inward(url)) })
}

func (b *broken) RemoveAll(ctx context.Context, url string) error {
	return b.do(func() error { return b.Writable.RemoveAll(ctx, b.inward(url)) })
}

func (b *broken) Get(ctx context.Context, url string) (text string, err error) {
	err = b.do(func() error {
		text, err = b.Writable.(store.Board).Get(ctx, b.inward(url))
		return err
	})
	return text, err
}

func (b *broken) Put(ctx context.Context, url, text string) error {
	return b.do(func() error { return b.Writable.(store.Board).Put(ctx, b.inward(url), text) })
}

func (b *broken) PutNew(ctx context.Context, url, text string) error {
	return b.do(func() error { return b.Writable.(store.Board).PutNew(ctx, b.inward(url), text) })
}

type brokenFileSystem struct{ *broken }

func (b brokenFileSystem) Rename(ctx context.Context, from, to string) error {
	return b.do(func() error { return b.Writable.(store.FileSystem).Rename(ctx, b.inward(from), b.inward(to)) })
}

func (b brokenFileSystem) GetPermissions(ctx context.Context, url string) (set permission.Set, err error) {
	err = b.do(func() error {
		set, err = b.Writable.(store.FileSystem).GetPermissions(ctx, b.inward(url))
		return err
	})
	return set, err
}

func (b brokenFileSystem) SetOwner(ctx context.Context, url, owner, group string) error {
	return b.do(func() error { return b.Writable.(store.FileSystem).SetOwner(ctx, b.inward(url), owner, group) })
}

func (b brokenFileSystem) SetAccess(ctx context.Context, url string, set permission.Set) error {
	return b.do(func() error { return b.Writable.(store.FileSystem).SetAccess(ctx, b.inward(url), set) })
}

type brokenBucket struct{ *broken }

func (b brokenBucket) Copy(ctx context.Context, from, to string) error {
	return b.do(func() error { return b.Writable.(store.Bucket).Copy(ctx, b.inward(from), b.inward(to)) })
}

func (b brokenBucket) Objects(ctx context.Context, dir string) iter.Seq2[store.Entry, error] {
	if err := b.do(func() error { return nil }); err != nil {
		return func(yield func(store.Entry, error) bool) { yield(store.Entry{}, err) }
	}
	return b.Writable.(store.Bucket).Objects(ctx, b.inward(dir))
}
