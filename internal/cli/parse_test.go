package cli

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func newFlags() *flag.FlagSet {
	flags := flag.NewFlagSet("job", flag.ExitOnError)
	flags.String("sep", ",", "separate fields with `TEXT`")
	flags.Float64("sample", 0, "the job's own idea of a sample")
	new(Options).Register(flags)
	return flags
}

func TestParse(t *testing.T) {
	for args, want := range map[string]string{
		"in out":                          "[in out]",
		"-parts 3 in --quiet b out":       "[in b out] parts=3 quiet=true",
		"in out -parts=3 -overwrite":      "[in out] overwrite=true parts=3",
		"- -quiet -":                      "[- -] quiet=true",
		"in -- -parts -- 3":               "[in -parts -- 3]",
		"-sep -- in -quiet out":           "[in out] quiet=true sep=--",
		"-sep -quiet in":                  "[in] sep=-quiet",
		"-sample 0.5 -faro.sample 9 x":    "[x] faro.sample=9 sample=0.5",
		"-memory 512MiB":                  "[] memory=512 MiB",
		"-memory 1073741824B":             "[] memory=1.0 GiB",
		"-memory 64m":                     "[] memory=64 MiB",
		"-memory 1.5G":                    "[] memory=1.5 GiB",
		"-memory 0":                       `invalid value "0" for flag -memory: give a size such as 512MiB or 4GiB`,
		"-memory lots":                    `invalid value "lots" for flag -memory: give a size such as 512MiB or 4GiB`,
		"in out -parts":                   "flag needs an argument: -parts",
		"in out -part 3":                  "flag provided but not defined: -part",
		"in out -overwrite true":          "write -overwrite=true, or ./true for a path of that name",
		"in out -overwrite=false ./false": "[in out ./false] overwrite=false",
	} {
		flags := newFlags()
		paths, err := Parse(flags, strings.Fields(args))
		got := fmt.Sprint(paths)
		flags.Visit(func(f *flag.Flag) { got += fmt.Sprintf(" %s=%v", f.Name, f.Value) })
		if err != nil {
			got = err.Error()
		} else if !slices.Equal(flags.Args(), paths) {
			t.Errorf("%s: flag.Args gives %q", args, flags.Args())
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}

func TestHelp(t *testing.T) {
	flags := newFlags()
	if _, err := Parse(flags, []string{"in", "--help"}); !errors.Is(err, flag.ErrHelp) {
		t.Errorf("--help gave %v", err)
	}
	help := strings.Join(strings.Fields(Help(flags)), " ")
	if want := "-sample float the job's own idea of a sample -sep TEXT separate fields with TEXT (default ,) -compress CODEC"; !strings.HasPrefix(help, want) {
		t.Errorf("help does not start with the program's flags: %s", help)
	}
	if !strings.Contains(help, "-faro.sample N read only") {
		t.Errorf("help lacks the flag that had to give way: %s", help)
	}
}

func TestHeapLimit(t *testing.T) {
	const mib = 1 << 20
	if got := heapLimit(512*mib, 300*mib, 10*mib); got != 204*mib {
		t.Errorf("the heap gets %d MiB, want what the engine and the code leave", got/mib)
	}
	if got := heapLimit(64*mib, 30*mib, 400*mib); got < 500*mib {
		t.Errorf("a live heap of 400 MiB gets %d MiB, so the collector would never rest", got/mib)
	}
}
