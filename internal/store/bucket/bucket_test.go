package bucket_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"
	"testing"

	"gocloud.dev/blob/memblob"

	"github.com/faro-mapreduce/faro/internal/store"
	"github.com/faro-mapreduce/faro/internal/store/bucket"
	"github.com/faro-mapreduce/faro/internal/store/storetest"
)

// newBucket returns the URL of an empty bucket in memory.
func newBucket() string {
	store.Register(func(_ context.Context, u store.URL) (store.Backend, error) {
		return bucket.New(u, memblob.OpenBucket(nil), bucket.Service{}), nil
	}, "mem")
	return "mem://" + rand.Text() + "/"
}

func TestMemory(t *testing.T) {
	t.Parallel()
	storetest.Run(t, newBucket())
}

func TestFaults(t *testing.T) {
	t.Parallel()
	storetest.Faults(t, newBucket())
}

// Real servers differ on these keys, and S3 itself takes them all.
func TestOddKeys(t *testing.T) {
	root := newBucket()
	backend, err := store.For(t.Context(), root)
	if err != nil {
		t.Fatal(err)
	}
	for key, text := range map[string]string{"d": "", "d/sub": "", "d/sub/a": "1", "d//b": "2", "d/both": "3", "d/both/c": "4", "/lead": "5"} {
		if err := backend.(store.Board).Put(t.Context(), root+key, text); err != nil {
			t.Fatal(err)
		}
	}
	files, err := store.List(t.Context(), []string{root + "d"})
	var keys []string
	for _, f := range files {
		keys = append(keys, strings.TrimPrefix(f.Path, root))
	}
	if got, want := strings.Join(keys, " "), "d//b d/both d/both/c d/sub/a"; got != want || err != nil {
		t.Errorf("listed %s, %v; want %s", got, err, want)
	}
	if _, err := store.List(t.Context(), []string{root}); err == nil || !strings.Contains(err.Error(), "begin with a slash") {
		t.Errorf("a key that no URL can name gave %v", err)
	}
}

func TestErrors(t *testing.T) {
	for want, cause := range map[string]error{
		`copy mem://b/k: Put "https://host/k": reset`: &url.Error{Op: "Put", URL: "https://host/k?sig=secret", Err: errors.New("reset")},
		"copy mem://b/k: token: file does not exist":  fmt.Errorf("token: %w", fs.ErrNotExist),
	} {
		b := bucket.New(store.URL{Scheme: "mem", Host: "b"}, nil, bucket.Service{Copy: func(context.Context, string, string) error { return cause }})
		if err := b.Copy(t.Context(), "mem://b/k", "mem://b/to"); err.Error() != want || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v, want %s, which is not a missing object", err, want)
		}
	}
}

func TestTransactionFaults(t *testing.T) {
	t.Parallel()
	storetest.TransactionFaults(t, newBucket())
}

func TestMixedTransactionFaults(t *testing.T) {
	t.Parallel()
	storetest.MixedTransactionFaults(t, newBucket())
}

func TestRecoveryDeletesOnlyObjectsOfKilledRun(t *testing.T) {
	t.Parallel()
	storetest.RecoveryAfterUserWrite(t, newBucket())
}
