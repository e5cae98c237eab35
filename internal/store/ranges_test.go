package store_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/faro-mapreduce/faro/internal/store"
)

func TestSectionAsksForLittleMoreThanItNeeds(t *testing.T) {
	const k = 1 << 10
	f := store.File{Size: 1000 * k}
	var asked []int64
	r := store.Ranges(t.Context(), f, func(_ context.Context, _, n int64) (io.ReadCloser, store.File, error) {
		asked = append(asked, n/k)
		return io.NopCloser(strings.NewReader(strings.Repeat("x", int(n)))), f, nil
	})
	n, err := io.Copy(io.Discard, r.Section(100*k, 200*k))
	if want := []int64{164, 128, 256, 352}; n != 900*k || err != nil || !slices.Equal(asked, want) {
		t.Errorf("read %d bytes, %v, in requests of %v KiB; want %v", n, err, asked, want)
	}
}

func TestBrokenResponses(t *testing.T) {
	const text = "0123456789abcdefghij"
	listed := store.File{Path: "s3://b/k", Size: int64(len(text)), Version: "1"}
	// Each response brings up to three bytes, and then goes wrong.
	for name, c := range map[string]struct {
		end   error
		later func(now *store.File, body *string) error // from the second request on
		want  string
	}{
		"reset":    {end: io.ErrUnexpectedEOF},
		"short":    {end: io.EOF},
		"stuck":    {io.EOF, func(_ *store.File, body *string) error { *body = ""; return nil }, "keeps breaking off at byte 3"},
		"replaced": {io.EOF, func(now *store.File, _ *string) error { now.Version = "2"; return nil }, "it was rewritten"},
		"hung up":  {io.EOF, func(*store.File, *string) error { return &fs.PathError{Err: io.EOF} }, "EOF"},
		"removed":  {io.EOF, func(*store.File, *string) error { return fs.ErrNotExist }, "it was removed"},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := store.Ranges(t.Context(), listed, func(_ context.Context, off, n int64) (_ io.ReadCloser, _ store.File, err error) {
				now, body := listed, text[off:off+min(n, 3)]
				if off > 0 && c.later != nil {
					err = c.later(&now, &body)
				}
				return io.NopCloser(io.MultiReader(strings.NewReader(body), iotest.ErrReader(c.end))), now, err
			})
			got, err := io.ReadAll(r.Section(0, listed.Size))
			if c.want == "" && (err != nil || string(got) != text) ||
				c.want != "" && (err == nil || errors.Is(err, io.EOF) || !strings.Contains(err.Error(), c.want)) {
				t.Errorf("%s: read %q, %v", name, got, err)
			}
		})
	}
}
