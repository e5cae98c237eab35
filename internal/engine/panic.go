package engine

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/faro-mapreduce/faro/internal/codec"
)

// A UsageError is a panic with which faro reports a misuse of its API.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// An internalPanic began in faro's own code, so no record is its cause.
type internalPanic struct{ error }

func (p internalPanic) Unwrap() error { return p.error }

// InterceptPanic must be deferred around a call from user code into a later step.
// It makes a panic the task's failure before that code can recover from it.
func (t *Task) InterceptPanic() { t.Rethrow(recover()) }

// Rethrow is InterceptPanic for the result of the caller's own recover.
func (t *Task) Rethrow(p any) {
	if p != nil {
		t.recordPanic(p)
		panic(unwind{})
	}
}

// try runs f, and leaves its failure or panic in t.err.
func (t *Task) try(f func()) {
	defer func() {
		if p := recover(); p != nil {
			t.recordPanic(p)
		}
	}()
	f()
}

func (t *Task) recordPanic(p any) {
	if t.err != nil {
		return
	}
	t.err = panicError(p)
	if _, internal := t.err.(internalPanic); !internal { //nolint:errorlint // a wrapped one is another job's
		t.err = t.blame(Label{}, t.err)
	}
}

// protect returns f's error, or its panic as one.
func protect(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = panicError(p)
		}
	}()
	return f()
}

// panicError describes a recovered panic. Call it while the deferred function runs.
// The stack of a panic in user code omits faro's frames.
func panicError(p any) error {
	if err, ok := p.(*codec.Error); ok {
		return err
	}
	cause, ok := p.(error)
	if !ok {
		cause = fmt.Errorf("%v", p)
	}
	frames := getPanicFrames()
	_, isMisuse := p.(UsageError)
	internal := !isMisuse && beganInEngine(frames)
	var stack strings.Builder
	for _, f := range frames {
		if !strings.HasPrefix(f.Function, "sync.") && (internal || !ownFrame(f)) {
			fmt.Fprintf(&stack, "\n  %s\n      %s:%d", f.Function, f.File, f.Line)
		}
	}
	if internal {
		return internalPanic{fmt.Errorf("panic in faro, from a nil function argument or a bug of its own: %w%s", cause, &stack)}
	}
	return fmt.Errorf("panic: %w%s", cause, &stack)
}

// getPanicFrames returns the stack of the current panic, innermost first and without the runtime's frames.
func getPanicFrames() (frames []runtime.Frame) {
	var pcs [128]uintptr
	callers := runtime.CallersFrames(pcs[:runtime.Callers(0, pcs[:])])
	for more, belowPanic := true, false; more; {
		var f runtime.Frame
		f, more = callers.Next()
		if belowPanic = belowPanic || f.Function == "runtime.gopanic"; belowPanic && !strings.HasPrefix(f.Function, "runtime.") {
			frames = append(frames, f)
		}
	}
	return frames
}

// beganInEngine reports whether a panic began in faro, or in a library function that
// an internal package called. The root package calls only the user's functions, which
// may be a library's, as in Filter(d, re.MatchString).
func beganInEngine(frames []runtime.Frame) bool {
	for i, f := range frames {
		if !isLibraryFrame(f) {
			return ownFrame(f) && (i == 0 || strings.HasPrefix(f.Function, modulePath+"/internal/"))
		}
	}
	return false
}

// isLibraryFrame reports whether f is in package field or in the standard library.
// Other import paths start with a domain name, except perhaps the main module's.
func isLibraryFrame(f runtime.Frame) bool {
	if strings.HasPrefix(f.Function, modulePath+"/field.") {
		return true
	}
	root, _, hasSlash := strings.Cut(f.Function, "/")
	if !hasSlash {
		root, _, _ = strings.Cut(root, ".")
	}
	return root != "main" && !strings.Contains(root, ".") && strings.TrimSuffix(root, "_test") != getMainModuleRoot()
}

// getMainModuleRoot returns the first element of the main module's path.
var getMainModuleRoot = sync.OnceValue(func() (root string) {
	if info, ok := debug.ReadBuildInfo(); ok {
		root, _, _ = strings.Cut(info.Main.Path, "/")
	}
	return root
})
