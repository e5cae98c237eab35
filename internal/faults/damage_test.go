package faults

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/store"
)

func TestInputThatChanges(t *testing.T) {
	changes := map[string]func(f *os.File, size int64) error{
		"grows":   func(f *os.File, size int64) error { _, err := f.WriteAt([]byte("key0 1\n"), size); return err },
		"shrinks": func(f *os.File, size int64) error { return f.Truncate(size / 2) },
		"empties": func(f *os.File, _ int64) error { return f.Truncate(0) },
		"is rewritten": func(f *os.File, _ int64) error {
			return os.Chtimes(f.Name(), time.Time{}, time.Now().Add(time.Hour))
		},
	}
	for how, change := range changes {
		for _, name := range []string{"a.txt", "b.txt.gz"} {
			t.Run(name+" "+how, func(t *testing.T) {
				s := newSite(t)
				path := filepath.Join(s.Inputs[0], name)
				changeOnce := sync.OnceFunc(func() {
					f, err := os.OpenFile(path, os.O_RDWR, 0)
					info, _ := f.Stat()
					if err = errors.Join(err, change(f, info.Size()), f.Close()); err != nil {
						t.Error(err)
					}
				})
				_, err := faro.Run(spilling(t.Context()), s.Config, listValues(func(string, *faro.Task) { changeOnce() }))
				if !errors.Is(err, store.ErrChanged) || !strings.Contains(err.Error(), path) {
					t.Errorf("the error is %v, want one that says that %s changed", err, path)
				}
				s.wantOnly("after the change", nil)
			})
		}
	}
}
