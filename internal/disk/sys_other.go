//go:build !linux

package disk

import (
	"errors"
	"os"
)

func openDirect(string, int) (f *os.File, memory []byte, free func(), err error) {
	return nil, nil, nil, errors.ErrUnsupported
}

func syncFileSystem(*os.File) error { return errors.ErrUnsupported }

func inMemory(*os.File) bool { return false }
