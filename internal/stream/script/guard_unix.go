//go:build unix

package script

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"syscall"
)

// guardScript outlives this process to clean up after it. Each line that it
// reads lists the process groups then running, and its input ends when the
// workspace is closed or this process dies, even by SIGKILL.
const guardScript = `
trap '' HUP INT TERM
while read -r line; do groups=$line; done
[ -z "$groups" ] || kill -s KILL -- $groups
rm -rf -- "$1"
`

// A guard sees to it that no script outlives this process.
type guard struct {
	shell *exec.Cmd

	mu       sync.Mutex
	lifeline io.WriteCloser
	groups   map[int]bool
}

func newGuard(dir string) (*guard, error) {
	shell := exec.Command("/bin/sh", "-c", guardScript, "faro-guard", dir)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of reach of a signal to our group
	lifeline, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &guard{shell: shell, lifeline: lifeline, groups: map[int]bool{}}, shell.Start()
}

// start runs a copy of cmd in a new process group, which kill ends.
func (g *guard) start(cmd *exec.Cmd) (started *exec.Cmd, kill func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	direct := *cmd
	started = &direct
	if err = started.Start(); errors.Is(err, syscall.ENOEXEC) {
		// As in Java, a script with no #! line is for the shell.
		started = cmd
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh"}, cmd.Args...)
		err = cmd.Start()
	}
	if errors.Is(err, syscall.ENOENT) {
		return nil, nil, fmt.Errorf("%w; check its #! line, which must name an installed program and not end in CR", err)
	} else if err != nil {
		return nil, nil, err
	}
	group := started.Process.Pid
	g.track(group, true)
	return started, func() {
		_ = syscall.Kill(-group, syscall.SIGKILL) // fails if the group is already empty
		g.track(group, false)
	}, nil
}

func (g *guard) track(group int, running bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.groups[group] = true; !running {
		delete(g.groups, group)
	}
	var line strings.Builder
	for group := range g.groups {
		fmt.Fprint(&line, " ", -group)
	}
	fmt.Fprintln(g.lifeline, line.String())
}

// close waits for the shell, whose exit status tells nothing that matters here.
func (g *guard) close() {
	_ = g.lifeline.Close()
	_ = g.shell.Wait()
}
