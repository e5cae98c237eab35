package commit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/bits"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/faro-mapreduce/faro/internal/permission"
	"github.com/faro-mapreduce/faro/internal/store"
)

// A permissionTree holds the permissions of an output that is being replaced,
// for the new one. A nil tree leaves permissions as they are.
type permissionTree struct {
	fs     store.FileSystem
	byName map[string]permission.Set // the root is "."
	// templates names the entry whose permissions a new name in a directory gets.
	templates map[templateKey]string
}

type templateKey struct {
	directory string
	isDir     bool
}

// readPermissionTree returns nil if the file system has no POSIX permissions.
func readPermissionTree(ctx context.Context, fsys store.FileSystem, output string) (*permissionTree, error) {
	root, err := fsys.GetPermissions(ctx, output)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	tree := &permissionTree{fsys, map[string]permission.Set{".": root}, map[templateKey]string{}}
	for entry, err := range walkDirectory(ctx, fsys, output) {
		if err == nil {
			tree.byName[entry.Name], err = fsys.GetPermissions(ctx, store.Join(output, entry.Name))
		}
		if err != nil {
			return nil, err
		}
		for directory := entry.Name; directory != "."; {
			directory = path.Dir(directory)
			key := templateKey{directory, entry.Dir}
			if current, found := tree.templates[key]; !found || tree.compareTemplates(entry.Name, current) < 0 {
				tree.templates[key] = entry.Name
			}
		}
	}
	return tree, nil
}

// compareTemplates ranks data before metadata such as _SUCCESS, then the nearest
// entry first, then the most restrictive.
func (t *permissionTree) compareTemplates(a, b string) int {
	getRank := func(name string) []int {
		hidden := 0
		if store.Hidden(path.Base(name)) {
			hidden = 1
		}
		return []int{hidden, strings.Count(name, "/"), bits.OnesCount32(uint32(t.byName[name].Mode.Perm()))}
	}
	return cmp.Or(slices.Compare(getRank(a), getRank(b)), cmp.Compare(a, b))
}

// findPermissions returns the permissions of the replaced entry with this name,
// or else of its nearest relative. Without one, a new entry keeps what it inherits.
func (t *permissionTree) findPermissions(name string, isDir bool) (permission.Set, bool) {
	if set, found := t.byName[name]; found && set.Mode.IsDir() == isDir {
		return set, true
	}
	for directory := name; directory != "."; {
		directory = path.Dir(directory)
		if template, found := t.templates[templateKey{directory, isDir}]; found {
			return t.byName[template], true
		}
		if set := t.byName[directory]; isDir && set.Mode.IsDir() {
			return set, true
		}
	}
	return permission.Set{}, false
}

// apply sets the permissions of the file at target, which will be name in the output.
func (t *permissionTree) apply(ctx context.Context, target, name string, isDir bool) error {
	if t == nil {
		return nil
	}
	set, found := t.findPermissions(name, isDir)
	if !found {
		return nil
	}
	return t.setPermissions(ctx, target, set)
}

// restrictRunDirectory keeps users who cannot read all of the replaced output out
// of run. Staged files inherit from run the group and default ACL of that output.
func (t *permissionTree) restrictRunDirectory(ctx context.Context, run string) error {
	if t == nil {
		return nil
	}
	set := t.byName["."]
	set.Owner, set.Mode = "", set.Mode|0o700
	for _, entry := range t.byName {
		if !entry.AdmitsAllUsersOf(set) {
			set.Mode &^= 0o077
			break
		}
	}
	return t.setPermissions(ctx, run, set)
}

// setPermissions changes only what differs, as some file systems allow no change.
func (t *permissionTree) setPermissions(ctx context.Context, target string, set permission.Set) error {
	current, err := t.fs.GetPermissions(ctx, target)
	if err != nil {
		return err
	}
	if set.Group != current.Group {
		if err := t.fs.SetOwner(ctx, target, "", set.Group); err != nil && (set.DependsOnGroup() || !isOwnerRejected(err)) {
			return fmt.Errorf("cannot preserve the group %s of the output that -overwrite replaces: %w", set.Group, err)
		}
	}
	if set.Mode != current.Mode || !set.HasEqualACLs(current) {
		if err := t.fs.SetAccess(ctx, target, set); err != nil {
			return fmt.Errorf("cannot preserve the mode %v of the output that -overwrite replaces: %w", set.Mode, err)
		}
	}
	if set.Owner != "" && set.Owner != current.Owner {
		if err := t.fs.SetOwner(ctx, target, set.Owner, ""); !isOwnerRejected(err) { // only a superuser may
			return err
		}
	}
	return nil
}

// isOwnerRejected includes EINVAL, for an ID outside the user namespace.
func isOwnerRejected(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported)
}
