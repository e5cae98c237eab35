//go:build !(linux || openbsd || dragonfly || solaris || darwin || freebsd || netbsd)

package store

import "io/fs"

func getLocalVersion(fs.FileInfo) string { return "" }
