// Package cli is the command line of a job: its flags, signals, progress,
// report and exit code. It is the only part of faro that changes the process.
package cli

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/faro-mapreduce/faro/internal/engine"
)

// Main runs the job that the process's arguments describe, and exits. The
// program's own flags are those defined on [flag.CommandLine].
func Main(name string, build func(*engine.Job) error) {
	Exit(runArgs(name, flag.CommandLine, os.Args, build))
}

func runArgs(name string, flags *flag.FlagSet, argv []string, build func(*engine.Job) error) (exitCode int) {
	program := filepath.Base(argv[0])
	synopsis := "Usage: " + program + " [flags] INPUT... OUTPUT"

	var o Options
	o.Register(flags)
	paths, err := Parse(flags, argv[1:])
	if errors.Is(err, flag.ErrHelp) {
		fmt.Printf("%s\n\n%s\n%s\n%s", name, synopsis, aboutPaths, Help(flags))
		return 0
	}
	if err == nil {
		err = o.setPaths(paths)
	}
	if err != nil {
		fmt.Fprintf(Stderr, "%s: %v\n%s\nRun \"%[1]s -help\" for the flags.\n", program, err, synopsis)
		return ExitUsage
	}
	return Run(name, o, build)
}

const aboutPaths = `INPUT is a file, folder or pattern, and OUTPUT a new folder; "-" is a stream.`

func (o *Options) setPaths(paths []string) error {
	if len(paths) == 0 {
		return errors.New("no paths were given")
	}
	last := len(paths) - 1
	if paths[last] == "" { // most likely a shell variable that is not set
		return errors.New("the output path is empty")
	}
	o.Inputs, o.Output = paths[:last:last], paths[last]
	return nil
}
