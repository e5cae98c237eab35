//go:build interop && linux

package report

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"testing"

	"golang.org/x/sys/unix"
)

func TestBarsOnATerminal(t *testing.T) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	defer func() { _ = screen.Close() }()
	fd := int(screen.Fd())
	must(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	must(t, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 100}))
	n, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", n), os.O_WRONLY|unix.O_NOCTTY, 0)
	must(t, err)

	cmd := job(t, "Lines", "slow\n")
	cmd.Stderr, cmd.Env = terminal, append(cmd.Env, "TERM=xterm")
	must(t, cmd.Start())
	must(t, terminal.Close())
	shown, _ := io.ReadAll(screen) // ends in an error when the job does
	must(t, cmd.Wait())

	// A running bar is wiped for the message, and each stage leaves a full one.
	want := regexp.MustCompile(`(?s)\r1  Lines → Map +░+ +0%[^\n]*\r +\r[\d/ :]+ a message\r\n.*1  Lines → Map +█+ 100%.*\n.*3  Reduce → WriteText +█+ 100%.*Lines: done in`)
	if !want.Match(shown) {
		t.Errorf("the terminal got %q", shown)
	}
}
