package cli

import (
	"cmp"
	"log"
	"os"

	"golang.org/x/term"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/progress"
	"github.com/faro-mapreduce/faro/internal/store"
)

// Stderr is standard error, for messages that must not garble the progress
// bar. It is safe for concurrent use.
var Stderr = progress.NewConsole(os.Stderr)

// showProgress shows the job until stop is called.
func (o *Options) showProgress(job *engine.Job) (stop func()) {
	if o.Quiet || o.Explain {
		return func() {}
	}
	display := progress.Log(Stderr)
	if fd := int(os.Stderr.Fd()); term.IsTerminal(fd) && os.Getenv("TERM") != "dumb" && !o.sharesScreen() {
		display = progress.Bars(Stderr, func() int {
			width, _, _ := term.GetSize(fd)
			return cmp.Or(max(width, 0), 80)
		})
		if log.Writer() == os.Stderr {
			log.SetOutput(Stderr)
		}
	}
	stopTicks := every(progress.Interval, func() { display.Update(job.Report()) })
	return func() {
		stopTicks()
		display.End(job.Report())
	}
}

// sharesScreen reports whether the job's records may be going to the terminal,
// if only through a pager.
func (o *Options) sharesScreen() bool {
	info, err := os.Stdout.Stat()
	return o.Output == store.Stdio && (err != nil || !info.Mode().IsRegular())
}
