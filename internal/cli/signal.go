package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// Exit codes. As in a shell, a signal gives 128 and its number.
const (
	ExitFailed = 1
	ExitUsage  = 2

	exitSignal      = 128
	exitInterrupted = exitSignal + int(syscall.SIGINT)
	exitClosedPipe  = exitSignal + int(syscall.SIGPIPE)
)

// A signalError is why a job was cancelled.
type signalError struct{ signal syscall.Signal }

func (e signalError) Error() string { return "stopped by a signal (" + e.signal.String() + ")" }

func (signalError) Unwrap() error { return context.Canceled }

// cancelOnSignal returns a context that the first signal cancels. Should cleaning
// up hang, one that comes more than a second later kills the process.
func cancelOnSignal() (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	stops, pipes := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(stops, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(stops, syscall.SIGHUP)
	}
	signal.Notify(pipes, syscall.SIGPIPE) // makes a closed pipe an error, so that the job cleans up
	go func() {
		select {
		case s := <-stops:
			cancel(signalError{s.(syscall.Signal)})
			time.AfterFunc(time.Second, func() { signal.Stop(stops) })
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		signal.Stop(stops)
		signal.Stop(pipes)
		cancel(nil)
	}
}

func exitCodeOf(err error) int {
	if err == nil {
		return 0
	}
	if e, ok := errors.AsType[signalError](err); ok {
		return exitSignal + int(e.signal)
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == os.Stdout.Name() && errors.Is(e, syscall.EPIPE) {
		return exitClosedPipe
	}
	return ExitFailed
}

// Exit ends the process with a code from [Run]. After Ctrl-C it dies of that
// signal, for only then does a shell stop the script or loop that started it.
func Exit(code int) {
	if code == exitInterrupted {
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(os.Interrupt) == nil {
			time.Sleep(lastGrace) // another thread may be the one to get it
		}
	}
	os.Exit(code)
}
