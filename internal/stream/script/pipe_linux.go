package script

import (
	"os"

	"golang.org/x/sys/unix"
)

// pipeSize lets both ends work in large steps. It is no larger because all of a
// user's pipes share a quota, 64 MiB by default, past which new ones are tiny.
const pipeSize = 256 << 10

// widen enlarges a pipe's buffer. If that is refused the pipe is only slower.
func widen(pipe *os.File) {
	if conn, err := pipe.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, pipeSize) })
	}
}
