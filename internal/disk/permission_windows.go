package disk

import (
	"context"
	"errors"

	"github.com/faro-mapreduce/faro/internal/permission"
)

// GetPermissions returns [errors.ErrUnsupported], as Windows has no POSIX permissions.
func GetPermissions(context.Context, string) (permission.Set, error) {
	return permission.Set{}, errors.ErrUnsupported
}

// SetOwner returns [errors.ErrUnsupported].
func SetOwner(_ context.Context, _, _, _ string) error { return errors.ErrUnsupported }

// SetAccess returns [errors.ErrUnsupported].
func SetAccess(context.Context, string, permission.Set) error { return errors.ErrUnsupported }
