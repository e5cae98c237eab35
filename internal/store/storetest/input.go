package storetest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/faro-mapreduce/faro/internal/store"
)

// list returns the names that a pattern selects, with spaces between them.
func (f folder) list(pattern string) (string, error) {
	found, err := store.List(f.t.Context(), []string{f.join(pattern)})
	names := make([]string, len(found))
	for i, file := range found {
		names[i] = f.name(file.Path)
	}
	return strings.Join(names, " "), err
}

func (f folder) wantList(pattern, want string) {
	f.t.Helper()
	if got, err := f.list(pattern); err != nil || got != want {
		f.t.Errorf("%s names %.200q, %v; want %.200q", pattern, got, err, want)
	}
}

func testList(t *testing.T, f folder) {
	f.put(files{
		"d/a.txt": "1", "d/b.csv": "", "d/_SUCCESS": "", "d/.hidden": "2", "d/_logs/x": "3",
		"d/sub/c.txt": "4", "d/sub.txt": "5", "d2/e.txt": "6", "odd[1]": "7",
	})
	for pattern, want := range map[string]string{
		"d":                 "d/a.txt d/b.csv d/sub.txt d/sub/c.txt",
		"d/":                "d/a.txt d/b.csv d/sub.txt d/sub/c.txt",
		"d/b.csv":           "d/b.csv",
		"d/_logs":           "d/_logs/x",
		"d*/?.txt":          "d/a.txt d2/e.txt",
		"d/*/*":             "d/sub/c.txt",
		"d/[!a].*":          "d/b.csv",
		"{d2,d/sub,absent}": "d/sub/c.txt d2/e.txt",
		"odd[1]":            "odd[1]",
	} {
		f.wantList(pattern, want)
	}
	for pattern, cause := range map[string]string{"d/a": "does not exist", "d/a.txt/x": "does not exist", "d/*.gz": "matches no files"} {
		_, err := f.list(pattern)
		wantError(t, err, cause)
	}
}

// testLongList goes past one page, which is 1,000 names in S3 and HDFS alike.
func testLongList(t *testing.T, f folder) {
	names := make([]string, 1010)
	var group errgroup.Group
	group.SetLimit(8)
	for i := range names {
		names[i] = fmt.Sprintf("d/%04d", i)
		group.Go(func() error { return f.write(f.join(names[i]), "") })
	}
	must(t, group.Wait())
	f.wantList("d", strings.Join(names, " "))
	if backend, ok := f.backend().(store.Writable); ok {
		must(t, backend.RemoveAll(t.Context(), f.join("d")))
		f.want(files{})
	}
}

func testUnfinished(t *testing.T, f folder) {
	f.put(files{"all/out/k=1/part-r-00000": "half", "all/out/" + store.Claim: "run-X", "all/other": "x"})
	for _, pattern := range []string{"all", "all/out", "all/out/k=1", "all/out/k=1/part-r-00000", "all/*/*/part-*", "*"} {
		_, err := f.list(pattern)
		wantError(t, err, "has not finished")
	}
	f.wantList("all/other", "all/other")
	f.put(files{"all/out/_SUCCESS": ""})
	f.wantList("all/out", "all/out/k=1/part-r-00000")
}

func testRead(t *testing.T, f folder) {
	const size = 2<<20 + 12345 // more than a block of the test cluster
	text := noise(size)
	f.put(files{"data": text, "empty": ""})
	r, err := store.Open(t.Context(), f.file("data"))
	must(t, err)

	var group errgroup.Group
	for _, span := range [][2]int{{0, 1}, {0, size}, {1<<20 - 3, 1<<20 + 3}, {size - 1, size}, {size - 5, size + 5}, {size, size + 1}, {7, 7}, {size - 9, math.MaxInt}} {
		from, to := span[0], span[1]
		group.Go(func() error {
			section := r.Section(int64(from), int64(to))
			got, err := io.ReadAll(section)
			if string(got) != text[from:] {
				t.Errorf("Section(%d, %d) gave %d bytes that are not the rest of the file", from, to, len(got))
			}
			return errors.Join(err, section.Close())
		})
		group.Go(func() error {
			p := make([]byte, min(to, size+5)-from)
			n, err := r.ReadAt(p, int64(from))
			if string(p[:n]) != text[from:min(to, size)] || (err != nil) != (to > size) || err != nil && !errors.Is(err, io.EOF) {
				t.Errorf("ReadAt from %d to %d = %d, %v", from, to, n, err)
			}
			return nil
		})
	}
	must(t, errors.Join(group.Wait(), r.Close()))
	if got, err := read(t.Context(), f.file("empty")); got != "" || err != nil {
		t.Errorf("an empty file gave %q, %v", got, err)
	}
	if store.Remote(f.path) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := read(ctx, f.file("data")); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled read gave %v", err)
		}
	}
}

func testChanged(t *testing.T, f folder) {
	for name, now := range map[string]string{"longer": "0123456789+", "shorter": "01", "rewritten": "9876543210"} {
		f.put(files{name: "0123456789"})
		listed := f.file(name)
		if name == "rewritten" && listed.Version == "" {
			continue // a clock may be too coarse to tell
		}
		f.put(files{name: now})
		r, err := store.Open(t.Context(), listed)
		if err == nil {
			_, err = r.ReadAt(make([]byte, 2), 5)
			err = errors.Join(err, r.Close())
		}
		if !errors.Is(err, store.ErrChanged) {
			t.Errorf("reading a file that is now %s gave %v", name, err)
		}
	}
}

// testMarkers has the empty objects with which other programs mark a folder.
func testMarkers(t *testing.T, f folder) {
	if _, ok := f.backend().(store.Bucket); !ok {
		t.Skip("this store has real folders")
	}
	f.put(files{"d/sub/a": "1"})
	f.put(files{"d/": "", "d/sub/": "", "d/empty/": ""})
	f.wantList("d", "d/sub/a")
	f.wantList("d/empty", "")
}
