package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// List returns the files that the patterns name: pattern by pattern, and by
// path within each.
//
// A pattern is "-", a file, a folder with its subfolders, or one of Hadoop's
// globs. A path that exists is never taken for a glob. Names that start with _
// or . are skipped unless they are spelled out. It is an error if a pattern
// names nothing, or reaches an output that was never finished.
func List(ctx context.Context, patterns []string) ([]File, error) {
	return new(Snapshot).List(ctx, patterns)
}

// A Snapshot lists each pattern once, so that every pass over an input sees the
// same files. The zero Snapshot is empty. It is not safe for concurrent use.
type Snapshot struct{ filesByPattern map[string][]File }

// List is [List], but for a pattern that it has listed before it returns the same files.
func (s *Snapshot) List(ctx context.Context, patterns []string) ([]File, error) {
	if s.filesByPattern == nil {
		s.filesByPattern = map[string][]File{Stdio: {{Path: Stdio, Size: -1}}}
	}
	var files []File
	checked := map[string]bool{}
	for i, pattern := range patterns {
		if pattern != Stdio {
			pattern = Clean(pattern)
		} else if slices.Contains(patterns[:i], Stdio) {
			return nil, errors.New("standard input can be read only once")
		}
		if _, listed := s.filesByPattern[pattern]; !listed {
			l, err := list(ctx, pattern)
			if err == nil {
				err = l.checkParents(ctx, checked)
			}
			if err != nil {
				return nil, err
			}
			slices.SortFunc(l.files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
			s.filesByPattern[pattern] = slices.CompactFunc(l.files, func(a, b File) bool { return a.Path == b.Path })
		}
		files = append(files, s.filesByPattern[pattern]...)
	}
	return files, nil
}

// lookAhead is how many folders are looked at together, because each costs a
// remote store a round trip.
const lookAhead = 16

// A listing gathers what one pattern names.
type listing struct {
	backend Backend
	group   *errgroup.Group

	mu      sync.Mutex
	matched []string // the files and folders that the pattern itself names
	files   []File
	links   []glob // the symbolic links that were met, each with the levels left to match
}

// list returns as much as it found, even with an error.
func list(ctx context.Context, pattern string) (*listing, error) {
	l := new(listing)
	if pattern == "" {
		return l, errors.New("an input path is empty")
	}
	var err error
	if l.backend, err = For(ctx, pattern); err != nil {
		return l, err
	}
	globs, err := interpret(ctx, l.backend, pattern)
	if err != nil {
		return l, err
	}
	l.group, ctx = errgroup.WithContext(ctx)
	l.group.SetLimit(lookAhead)
	for _, g := range globs {
		l.group.Go(func() error { return l.visitPath(ctx, g.base, g.levels) })
	}
	switch err := l.group.Wait(); {
	case err != nil || len(l.matched) > 0:
		return l, err
	case len(globs) == 1 && len(globs[0].levels) == 0:
		return l, fmt.Errorf("input %s: %w", pattern, fs.ErrNotExist)
	default:
		return l, fmt.Errorf("input %s matches no files", pattern)
	}
}

// interpret returns the globs that pattern stands for.
func interpret(ctx context.Context, backend Backend, pattern string) ([]glob, error) {
	if strings.ContainsAny(pattern, wildcards+"{") {
		// Any error will do: Windows calls a name with * invalid, not missing.
		if _, err := backend.Stat(ctx, pattern); err != nil {
			return parseGlob(pattern)
		}
	}
	return []glob{{base: pattern}}, nil
}

// visitPath is visit for a path that may not exist.
func (l *listing) visitPath(ctx context.Context, path string, levels []string) error {
	e, err := l.backend.Stat(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return l.visit(ctx, e, levels)
}

// visit adds what the remaining levels of a glob select below e.
func (l *listing) visit(ctx context.Context, e Entry, levels []string) error {
	if e.Link {
		var err error
		if e, err = l.follow(ctx, e, levels); err != nil {
			return err
		}
	}
	switch {
	case len(levels) == 0:
		add(l, &l.matched, e.Path)
		return l.walk(ctx, e)
	case !e.Dir:
		return nil
	}
	return l.readDir(ctx, e.Path, func(entries []Entry) error {
		for _, e := range entries {
			if matches(levels[0], e.Name) {
				if err := l.visit(ctx, e, levels[1:]); err != nil {
					return err
				}
			}
		}
		if levels[0] == "." || levels[0] == ".." { // in no listing, yet in every folder
			return l.visitPath(ctx, Join(e.Path, levels[0]), levels[1:])
		}
		return nil
	})
}

// walk adds a file, or the files in and below a folder.
func (l *listing) walk(ctx context.Context, e Entry) error {
	if e.Link {
		var err error
		if e, err = l.follow(ctx, e, nil); err != nil {
			return err
		}
	}
	if !e.Dir {
		add(l, &l.files, e.File)
		return nil
	}
	return l.readDir(ctx, e.Path, func(entries []Entry) error {
		if Holds(entries, Claim) && !Holds(entries, Success) {
			return unfinished(e.Path)
		}
		for _, e := range entries {
			if !Hidden(e.Name) {
				if err := l.walk(ctx, e); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// readDir hands a folder's entries to use, on another goroutine if one is free.
func (l *listing) readDir(ctx context.Context, dir string, use func([]Entry) error) error {
	read := func() error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		entries, err := l.backend.ReadDir(ctx, dir)
		if err != nil {
			return err
		}
		return use(entries)
	}
	if l.group.TryGo(read) {
		return nil
	}
	return read()
}

// follow returns what a local symbolic link leads to.
func (l *listing) follow(ctx context.Context, link Entry, levels []string) (Entry, error) {
	add(l, &l.links, glob{link.Path, levels})
	e, err := l.backend.Stat(ctx, link.Path)
	if err != nil || !e.Dir || len(levels) > 0 { // a glob has a last level, so it cannot loop
		return e, err
	}
	target := Resolve(link.Path)
	for dir := link.Path; dir != Parent(dir); {
		if dir = Parent(dir); Resolve(dir) == target {
			return e, fmt.Errorf("input %s is a symbolic link that loops back to %s", link.Path, dir)
		}
	}
	return e, nil
}

func add[T any](l *listing, list *[]T, item T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	*list = append(*list, item)
}

// Holds reports whether one of the entries has the given name.
func Holds(entries []Entry, name string) bool {
	return slices.ContainsFunc(entries, func(e Entry) bool { return e.Name == name })
}

// checkParents refuses a match inside an unfinished output. It adds the folders
// that it looks at to checked.
func (l *listing) checkParents(ctx context.Context, checked map[string]bool) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(lookAhead)
	for _, path := range l.matched {
		for dir := Parent(path); !checked[dir]; dir = Parent(dir) {
			checked[dir] = true
			parent := dir
			group.Go(func() error { return checkFinished(ctx, l.backend, parent) })
			if !Remote(dir) && !filepath.IsAbs(dir) {
				dir = Resolve(dir)
			}
		}
	}
	return group.Wait()
}

func checkFinished(ctx context.Context, backend Backend, dir string) error {
	_, err := backend.Stat(ctx, Join(dir, Claim))
	if err == nil {
		if _, err = backend.Stat(ctx, Join(dir, Success)); errors.Is(err, fs.ErrNotExist) {
			return unfinished(dir)
		}
	}
	// The right to read a file need not extend to the folders above it.
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

func unfinished(dir string) error {
	return fmt.Errorf("input %s is the output of a job that has not finished: it holds %s and no %s", dir, Claim, Success)
}
