package disk

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Scratch returns an empty file in dir that only its owner can read, and that
// vanishes when it is closed or the process dies. If dir is "", it is the first
// usual place that can be written and is not kept in memory.
func Scratch(ctx context.Context, dir string) (*File, error) {
	faults := faultsOf(ctx)
	if err := faults.before("open", filepath.Join(dir, "spill")); err != nil {
		return nil, err
	}
	dirs := []string{dir}
	if dir == "" {
		dirs = scratchDirs()
	}
	var errs []error
	for _, candidate := range dirs {
		f, err := scratchIn(candidate)
		if err == nil && dir == "" && inMemory(f) {
			err = errors.Join(fmt.Errorf("%s is kept in memory", candidate), f.Close())
		}
		if err == nil {
			return &File{f, faults}, nil
		}
		errs = append(errs, err)
	}
	return nil, fmt.Errorf("no place for temporary files; name one with -tmp: %w", errors.Join(errs...))
}

func scratchDirs() []string {
	dirs := []string{os.TempDir(), "/var/tmp", "."}
	if cache, err := os.UserCacheDir(); err == nil {
		return append([]string{filepath.Join(cache, "faro")}, dirs...)
	}
	return dirs
}

func scratchIn(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return createVanishing(dir)
}
