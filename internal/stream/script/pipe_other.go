//go:build !linux

package script

import "os"

// widen does nothing: only Linux can enlarge a pipe's buffer.
func widen(*os.File) {}
