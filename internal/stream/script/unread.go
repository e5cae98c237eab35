package script

import (
	"errors"
	"fmt"
	"io"
)

const (
	// maxUnreadBytes is how much input a script may leave unread. It is the default
	// capacity of a Linux pipe, which Hadoop can fill without noticing a script's exit.
	maxUnreadBytes = 64 << 10
	// maxCountedBytes bounds the count, since the job's standard input may be infinite.
	maxCountedBytes = 256 << 20
)

// ErrUnreadInput is wrapped by the error of a script that exits with more than
// 64 KiB of its standard input unread.
var ErrUnreadInput = errors.New("standard input unread")

// grepBinaryMessage is the only sign that GNU grep has lost lines: after a NUL byte
// it prints no more matches, yet consumes the rest of its input and exits with 0.
const grepBinaryMessage = "grep: (standard input): binary file matches"

var errGrepDiscardedInput = errors.New("lost lines, because grep treated its input as binary: use grep -a")

// checkUnreadInput consumes the standard input of a script that has exited.
//
// Waiting for EPIPE instead would make the result depend on the pipe's capacity
// and on whether the last write precedes the exit.
func checkUnreadInput(stdin io.Reader) error {
	unreadBytes, err := io.Copy(io.Discard, io.LimitReader(stdin, maxCountedBytes))
	if err != nil || unreadBytes <= maxUnreadBytes {
		return err
	}
	qualifier := ""
	if unreadBytes == maxCountedBytes {
		qualifier = "at least "
	}
	return Failure{fmt.Errorf("exited with %s%d bytes of its %w; the limit is %d", qualifier, unreadBytes, ErrUnreadInput, maxUnreadBytes)}
}
