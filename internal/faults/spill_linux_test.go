package faults

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/faro-mapreduce/faro/internal/disk"
	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// runMeddling runs the job, and calls meddle just before it first reads a spill.
// A spill has no name, so meddle gets it by way of the process's open files.
func (s *site) runMeddling(meddle func(spill *os.File, info os.FileInfo)) error {
	var met int
	meet := sync.OnceFunc(func() {
		links, _ := filepath.Glob("/proc/self/fd/*")
		for _, link := range links {
			if target, _ := os.Readlink(link); !strings.HasPrefix(target, s.TempDir+"/") {
				continue
			}
			f, err := os.OpenFile(link, os.O_RDWR, 0)
			if err != nil {
				s.Error(err)
				return
			}
			if info, _ := f.Stat(); info.Size() > 0 {
				met++
				meddle(f, info)
			}
			_ = f.Close()
		}
	})
	_, err := s.run(disk.WithFaults(s.Context(), func(op, path string) error {
		if op == "read" && strings.HasPrefix(path, s.TempDir) {
			meet()
		}
		return nil
	}))
	if met == 0 {
		s.Fatalf("no spill was found; the job's error is %v", err)
	}
	return err
}

func TestFlippedBitInSpill(t *testing.T) {
	s := newSite(t)
	random := rand.New(rand.NewPCG(8, 8))
	for range 50 {
		err := s.runMeddling(func(spill *os.File, info os.FileInfo) {
			b, at := []byte{0}, random.Int64N(info.Size())
			_, readErr := spill.ReadAt(b, at)
			b[0] ^= 1 << random.IntN(8)
			if _, err := spill.WriteAt(b, at); err != nil || readErr != nil {
				t.Error(readErr, err)
			}
		})
		if !errors.Is(err, shuffle.ErrDamaged) {
			t.Fatalf("the error is %v, want %v", err, shuffle.ErrDamaged)
		}
		s.wantOnly("after the damage", nil)
	}
}

func TestSpillsArePrivate(t *testing.T) {
	s := newSite(t)
	err := s.runMeddling(func(_ *os.File, info os.FileInfo) {
		if info.Mode().Perm() != 0o600 {
			t.Errorf("a spill has the mode %v", info.Mode())
		}
		if names, err := os.ReadDir(s.TempDir); err != nil || len(names) > 0 {
			t.Errorf("the folder of spills shows %v, error %v", names, err)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}
