//go:build unix

package disk

import (
	"context"
	"os"
	"strconv"
	"syscall"

	"github.com/faro-mapreduce/faro/internal/permission"
)

// GetPermissions returns the permissions of path. On Windows its error is
// [errors.ErrUnsupported].
func GetPermissions(ctx context.Context, path string) (permission.Set, error) {
	info, err := Stat(ctx, path)
	if err != nil {
		return permission.Set{}, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	set := permission.Set{Mode: info.Mode() & permission.ModeMask, Owner: formatID(stat.Uid), Group: formatID(stat.Gid)}
	set.ACL, set.DefaultACL, err = getACLs(path)
	return set, err
}

// SetOwner sets the numeric owner and group of path. An empty one stays unchanged.
func SetOwner(ctx context.Context, path, owner, group string) error {
	if err := faultsOf(ctx).before("chmod", path); err != nil {
		return err
	}
	return os.Lchown(path, parseID(owner), parseID(group))
}

// SetAccess sets the mode and ACLs of path.
func SetAccess(ctx context.Context, path string, set permission.Set) error {
	if err := faultsOf(ctx).before("chmod", path); err != nil {
		return err
	}
	if err := setACLs(path, set); err != nil {
		return err
	}
	return os.Chmod(path, set.Mode)
}

func formatID(id uint32) string { return strconv.FormatUint(uint64(id), 10) }

// parseID returns -1, which system calls take for no ID, for the empty string.
func parseID(text string) int {
	id, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return -1
	}
	return int(id)
}
