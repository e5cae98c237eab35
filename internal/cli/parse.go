package cli

import (
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Parse sets the flags in args and returns the paths, which may stand before,
// between or after them. "--" ends the flags, and "-" is a path. Parse prints
// nothing; its error is [flag.ErrHelp] if help was asked for.
func Parse(flags *flag.FlagSet, args []string) (paths []string, err error) {
	var settings []string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			paths = append(paths, args[i+1:]...)
			break
		}
		if len(arg) < 2 || arg[0] != '-' {
			paths = append(paths, arg)
			continue
		}
		settings = append(settings, arg)
		f := flags.Lookup(strings.TrimPrefix(arg[1:], "-"))
		switch last := i+1 == len(args); {
		case f == nil: // it has its value after "=", or package flag will refuse it
		case !isSwitch(f.Value) && last:
			return nil, fmt.Errorf("flag needs an argument: %s", arg)
		case !isSwitch(f.Value):
			i++
			settings = append(settings, args[i])
		case !last && (args[i+1] == "true" || args[i+1] == "false"): // would be taken for a path
			return nil, fmt.Errorf("write %s=%s, or ./%[2]s for a path of that name", arg, args[i+1])
		}
	}

	usage, output, handling := flags.Usage, flags.Output(), flags.ErrorHandling()
	defer func() {
		flags.Usage = usage
		flags.SetOutput(output)
		flags.Init(flags.Name(), handling)
	}()
	flags.Usage = func() {}
	flags.SetOutput(io.Discard)
	flags.Init(flags.Name(), flag.ContinueOnError)
	return paths, flags.Parse(slices.Concat(settings, []string{"--"}, paths))
}

func isSwitch(v flag.Value) bool {
	b, ok := v.(interface{ IsBoolFlag() bool })
	return ok && b.IsBoolFlag()
}
