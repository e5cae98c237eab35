// Package script runs the programs of a streaming job.
//
// A script's three streams are served at once, each through a buffer of fixed
// size, so it may read, write or ignore them in any order. It runs in a folder
// of its own, among copies of the job's files, and in a process group that ends
// with it or with this process, whichever is first.
package script

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// A Script is one run of a program.
type Script struct {
	Name    string        // for errors, such as `mapper "cat" on in.txt`
	Args    []string      // from [Workspace.Command]
	Env     []string      // added to this process's environment; the last of a name wins
	Timeout time.Duration // how long it may keep the job waiting; 0 for ever
	AnyExit bool          // an exit status other than 0 is no failure, though a fatal signal is

	ReporterPrefix string    // starts the lines of standard error that are meant for faro
	Log            io.Writer // gets the other lines, each in one Write

	// Feed writes standard input, on a goroutine of its own. When the rest of the
	// input is not needed, ctx is canceled, writes fail and Feed's error is ignored.
	Feed func(ctx context.Context, stdin io.Writer) error
	// Drain reads standard output to its end, on the goroutine that calls Run.
	Drain func(stdout io.Reader) error
	// AllowUnreadInput, if set, is called after Drain. If it returns true, the script
	// may leave its input unread, or let grep discard it.
	AllowUnreadInput func() bool
}

func (s *Script) allowsUnreadInput() bool { return s.AllowUnreadInput != nil && s.AllowUnreadInput() }

// A Counter names what a script counts with reporter:counter: lines.
type Counter struct{ Group, Name string }

// Run runs s and returns its counters.
func (w *Workspace) Run(ctx context.Context, s Script) (map[Counter]int64, error) {
	dir, err := w.newTaskDir()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	defer remove(dir.root)
	p, err := w.start(s.Args, dir.work(), dir.environ(s.Env))
	if err != nil {
		return nil, fmt.Errorf("%s cannot start: %w", s.Name, err)
	}
	log := reporter{prefix: s.ReporterPrefix, log: s.Log}
	err = p.serve(ctx, &s, &log)
	if err == nil && log.grepDiscardedInput && !s.allowsUnreadInput() {
		err = Failure{errGrepDiscardedInput}
	}
	if err != nil {
		if p.cmd.Path != s.Args[0] {
			s.Name += ", which has no #! line and so ran in sh,"
		}
		return nil, log.explain(s.Name, err)
	}
	if err := dir.refuseSideFiles(); err != nil {
		return nil, fmt.Errorf("%s %w", s.Name, Failure{err})
	}
	return log.counters, nil
}

// A process is a running script, with this side of its pipes.
type process struct {
	cmd                   *exec.Cmd
	stdin, stdout, stderr *os.File
	stdinReader           *os.File // the script's end of stdin, for checkUnreadInput
	killGroup             func()   // may be called once
}

func (w *Workspace) start(args []string, dir string, env []string) (_ *process, err error) {
	var ours, theirs [3]*os.File
	defer func() {
		closeAll(theirs[1:]...)
		if err != nil {
			closeAll(theirs[0])
			closeAll(ours[:]...)
		}
	}()
	for fd := range ours {
		if fd == 0 {
			theirs[fd], ours[fd], err = os.Pipe()
		} else {
			ours[fd], theirs[fd], err = os.Pipe()
		}
		if err != nil {
			return nil, err
		}
	}
	widen(ours[0])
	widen(ours[1])
	cmd, kill, err := w.guard.start(&exec.Cmd{
		Path: args[0], Args: args, Dir: dir, Env: env,
		Stdin: theirs[0], Stdout: theirs[1], Stderr: theirs[2],
	})
	if err != nil {
		return nil, err
	}
	return &process{cmd, ours[0], ours[1], ours[2], theirs[0], kill}, nil
}

// serve returns when the script and all that it started are gone. Its error is
// the first thing that went wrong, never the broken pipe that follows from it.
func (p *process) serve(ctx context.Context, s *Script, log *reporter) (err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var (
		clock   = newClock(s.Timeout)
		kill    = sync.OnceFunc(p.killGroup)
		running sync.WaitGroup
		exited  = make(chan struct{})
	)
	// Closing the pipes frees whoever is blocked on them.
	feeding, stopFeeding := context.WithCancel(ctx)
	abort := func() { stopFeeding(); kill(); closeAll(p.stdin, p.stdinReader, p.stdout) }
	defer context.AfterFunc(ctx, abort)()

	running.Go(func() {
		defer close(exited)
		if err := p.cmd.Wait(); err != nil && (!s.AnyExit || !p.cmd.ProcessState.Exited()) {
			fail(Failure{fmt.Errorf("failed with %w", err)})
		}
		clock.exited()
	})
	running.Go(func() {
		defer closeAll(p.stdin)
		stdin := watchedWriter{p.stdin, clock}
		if err := clock.work(func() error { return s.Feed(feeding, stdin) }); err != nil && feeding.Err() == nil {
			fail(err)
		}
	})
	running.Go(func() {
		defer closeAll(p.stderr)
		if err := log.read(p.stderr, clock.progress); err != nil {
			fail(Failure{err})
		}
	})
	running.Go(func() {
		if err := clock.watch(); err != nil {
			fail(Failure{err})
		}
	})
	defer func() { // also if Drain panics
		abort()
		clock.stop()
		// Standard error has ended, unless a process left the group with it.
		timer := time.AfterFunc(time.Second, func() { closeAll(p.stderr) })
		defer timer.Stop()
		running.Wait()
		err = context.Cause(ctx)
	}()

	if err := clock.work(func() error { return s.Drain(watchedReader{p.stdout, clock}) }); err != nil {
		fail(err)
	}
	<-exited
	if !s.allowsUnreadInput() {
		kill() // so that no background process competes for the input
		if err := clock.work(func() error { return checkUnreadInput(p.stdinReader) }); err != nil {
			fail(err)
		}
	}
	return nil
}

// A Failure is the script's own doing, so its standard error may explain it.
type Failure struct{ error }

func (f Failure) Unwrap() error { return f.error }

func (r *reporter) explain(name string, err error) error {
	if _, ok := errors.AsType[Failure](err); !ok {
		return fmt.Errorf("%s: %w", name, err)
	}
	var words string
	if r.status != "" {
		words += "\nIts last status: " + r.status
	}
	if len(r.tail) > 0 {
		words += "\nThe end of its standard error:\n    " + strings.Join(r.tail, "\n    ")
	}
	return fmt.Errorf("%s %w%s", name, err, words)
}

// closeAll closes pipes, which hold nothing that a failed close could lose.
func closeAll(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close()
	}
}
