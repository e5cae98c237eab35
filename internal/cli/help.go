package cli

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// Help lists flags, one to a line: the program's own, and then faro's. So that
// they fit on a screen, Spark's are listed only once a runner has been chosen.
func Help(flags *flag.FlagSet) string {
	var runnerChosen bool
	flags.Visit(func(f *flag.Flag) { runnerChosen = runnerChosen || ownName(f) == "runner" })

	var programs, faros, footer string
	flags.VisitAll(func(f *flag.Flag) {
		switch name := ownName(f); {
		case name == "":
			programs += helpLine(f, !slices.Contains([]string{"", "0", "0s", "false"}, f.DefValue))
		case !runnerChosen && (name == "master" || strings.HasPrefix(name, "spark-")):
			footer = "For the flags of a cluster, ask for -runner spark -help.\n"
		default:
			faros += helpLine(f, false)
		}
	})

	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 1, ' ', 0)
	for _, list := range []string{programs, faros} {
		if list != "" {
			fmt.Fprint(table, "\n", list)
		}
	}
	_ = table.Flush() // into memory
	return text.String() + footer
}

func helpLine(f *flag.Flag, withDefault bool) string {
	value, usage := flag.UnquoteUsage(f)
	if isSwitch(f.Value) {
		value = ""
	}
	if withDefault {
		usage += " (default " + f.DefValue + ")"
	}
	return fmt.Sprintf("  -%s %s\t%s\n", f.Name, value, strings.ReplaceAll(usage, "\n", "\n\t"))
}

// ownName returns faro's name for f, or "" if f is the program's.
func ownName(f *flag.Flag) string {
	if _, own := f.Value.(ownValue); !own {
		return ""
	}
	return strings.TrimPrefix(f.Name, "faro.")
}
