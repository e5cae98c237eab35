// Faro runs Hadoop Streaming jobs, prints data files and checks the source of faro jobs.
//
// Usage:
//
//	faro COMMAND [arguments]
//
// Run "faro help" for the commands.
package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

// A command is one subcommand of faro.
type command struct {
	summary string
	run     func(args []string) (exitCode int)
}

// commands holds the subcommands by name. Each adds itself, from its own file.
var commands = map[string]command{}

func main() {
	args := os.Args[1:]
	if calledByGoVet(args) {
		args = append([]string{"vet"}, args...)
	}
	if len(args) == 0 {
		usage(os.Stderr)
		os.Exit(2)
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		usage(os.Stdout)
		return
	}
	cmd, ok := commands[args[0]]
	if !ok {
		fmt.Fprintf(os.Stderr, "faro: unknown command %q\n\n", args[0])
		usage(os.Stderr)
		os.Exit(2)
	}
	os.Exit(cmd.run(args[1:]))
}

// calledByGoVet reports whether args are one of the three requests that go vet
// makes of a -vettool: its version, its flags, or the analysis of one package.
func calledByGoVet(args []string) bool {
	if len(args) == 0 {
		return false
	}
	if _, ok := commands[args[0]]; ok {
		return false
	}
	return args[0] == "-V=full" || args[0] == "-flags" || strings.HasSuffix(args[len(args)-1], ".cfg")
}

func usage(w io.Writer) {
	text := "Usage: faro COMMAND [arguments]\n\nCommands:\n"
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		text += fmt.Sprintf("  %-8s%s\n", name, commands[name].summary)
	}
	_, _ = io.WriteString(w, text+"\nRun \"faro COMMAND -h\" for a command's flags.\n")
}
