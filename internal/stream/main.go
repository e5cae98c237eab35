// Package stream runs Hadoop Streaming jobs on the engine.
//
// A job is two stages. The first runs a mapper for each split, then the combiner
// on its sorted output, and shuffles what is left. The second runs a reducer for
// each partition. A script's output is read on its task's goroutine, and its
// input is written from another, which therefore never touches the task.
package stream

import (
	"errors"
	"flag"
	"fmt"
	"slices"

	"github.com/faro-mapreduce/faro/internal/cli"
)

const synopsis = "Usage: faro stream -input PATH -output FOLDER [-mapper COMMAND] [-reducer COMMAND] [options]"

// Main runs the job that args describe, and returns the process's exit code.
func Main(args []string) int {
	flags := flag.NewFlagSet("faro stream", flag.ContinueOnError)
	j, o, err := parse(flags, args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Printf("Runs a Hadoop Streaming job.\n\n%s\n%s", synopsis, cli.Help(flags))
		return 0
	} else if err != nil {
		fmt.Fprintf(cli.Stderr, "faro stream: %v\n%s\nRun \"faro stream -help\" for the options.\n", err, synopsis)
		return cli.ExitUsage
	}
	j.log = cli.Stderr
	defer j.close()
	return cli.Run(j.options.name(), o, j.build)
}

// notForScripts are the flags of other faro jobs that a streaming job lacks.
var notForScripts = []string{"parts", "sample", "skip-bad", "verify-combiner"}

func parse(flags *flag.FlagSet, args []string) (*job, cli.Options, error) {
	var (
		hadoop options
		faro   cli.Options
		common flag.FlagSet
	)
	hadoop.declare(flags)
	faro.Register(&common)
	common.VisitAll(func(f *flag.Flag) {
		if !slices.Contains(notForScripts, f.Name) {
			flags.Var(f.Value, f.Name, f.Usage)
		}
	})
	args, err := respell(flags, args)
	if err == nil {
		_, err = cli.Parse(flags, args)
	}
	if err == nil && (len(hadoop.inputs) == 0 || hadoop.output == "") {
		err = errors.New("-input and -output are required")
	}
	faro.Inputs, faro.Output = hadoop.inputs, hadoop.output
	return &job{options: &hadoop}, faro, err
}
