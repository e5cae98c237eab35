//go:build unix && !linux && !darwin

package disk

import (
	"errors"
	"os"
)

func exchange(_, _ string) error { return errors.ErrUnsupported }

func createNameless(string) (*os.File, error) { return nil, errors.ErrUnsupported }
