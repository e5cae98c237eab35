// Package storetest is the suite that every store passes. It goes through
// packages store and commit, as a job does.
package storetest

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/internal/store"
)

// Run checks the store that holds the empty folder root.
func Run(t *testing.T, root string) {
	cases := map[string]func(*testing.T, folder){
		"List": testList, "LongList": testLongList, "Unfinished": testUnfinished,
		"Read": testRead, "Changed": testChanged,
		"Publish": testPublish, "Names": testNames, "Large": testLarge, "Overwrite": testOverwrite,
		"Abort": testAbort, "Attempts": testAttempts, "Race": testRace, "Permissions": testPermissions,
	}
	if store.Remote(root) {
		maps.Copy(cases, map[string]func(*testing.T, folder){"Notes": testNotes, "Markers": testMarkers, "Takeover": testTakeover})
	}
	for name, test := range cases {
		t.Run(name, func(t *testing.T) { test(t, folder{t, store.Join(root, name)}) })
	}
}

// files holds the content of each file by its slash-separated name.
type files = map[string]string

// A folder is one test's place in the store.
type folder struct {
	t    *testing.T
	path string
}

func (f folder) join(name string) string { return store.Join(f.path, name) }

func (f folder) sub(name string) folder { return folder{f.t, f.join(name)} }

func (f folder) backend() store.Backend {
	backend, err := store.For(f.t.Context(), f.path)
	must(f.t, err)
	return backend
}

// put writes files as another program would, in the place of any that are there.
func (f folder) put(content files) {
	f.t.Helper()
	for name, text := range content {
		must(f.t, f.write(f.join(name), text))
	}
}

func (f folder) write(path, text string) error {
	if !store.Remote(path) {
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
	}
	backend := f.backend().(store.Writable)
	w, err := backend.Create(f.t.Context(), path)
	if errors.Is(err, fs.ErrExist) && backend.Remove(f.t.Context(), path) == nil {
		w, err = backend.Create(f.t.Context(), path)
	}
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, text)
	return errors.Join(err, w.Close())
}

// name is the inverse of join.
func (f folder) name(path string) string { return filepath.ToSlash(path[len(f.path)+1:]) }

// all returns every file below f, hidden ones too.
func (f folder) all() files {
	f.t.Helper()
	found := files{}
	for todo := []string{f.path}; len(todo) > 0; todo = todo[1:] {
		entries, err := f.backend().ReadDir(f.t.Context(), todo[0])
		if !errors.Is(err, fs.ErrNotExist) {
			must(f.t, err)
		}
		for _, e := range entries {
			if e.Dir {
				todo = append(todo, e.Path)
				continue
			}
			found[f.name(e.Path)], err = read(f.t.Context(), e.File)
			must(f.t, err)
		}
	}
	return found
}

func (f folder) want(want files) {
	f.t.Helper()
	if got := f.all(); !maps.Equal(got, want) {
		f.t.Fatalf("%s holds %.40q, want %.40q", f.path, got, want)
	}
}

// file returns one file as a job would find it.
func (f folder) file(name string) store.File {
	f.t.Helper()
	found, err := store.List(f.t.Context(), []string{f.join(name)})
	must(f.t, err)
	return found[0]
}

func read(ctx context.Context, f store.File) (string, error) {
	r, err := store.Open(ctx, f)
	if err != nil {
		return "", err
	}
	section := r.Section(0, f.Size)
	var text strings.Builder
	_, err = io.Copy(&text, section)
	return text.String(), errors.Join(err, section.Close(), r.Close())
}

// noise returns n bytes with no period, so that any misplaced range shows.
func noise(n int) string {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // never fails
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}
