//go:build darwin || freebsd || netbsd

package store

import (
	"fmt"
	"io/fs"
	"syscall"
)

func getLocalVersion(info fs.FileInfo) string {
	stat := info.Sys().(*syscall.Stat_t)
	return fmt.Sprint(stat.Ino, stat.Ctimespec.Nano())
}
