package cli

import (
	"errors"
	"flag"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/faro-mapreduce/faro/internal/engine"
)

// Options are all that a command line can set.
type Options struct {
	engine.Config
	Runner
	Quiet      bool   // print no progress and no summary
	Report     string // a .html or .json file to write
	CPUProfile string // a file to write
}

// Register defines faro's flags on flags, with o's values as their defaults.
// A name that is taken stays the program's, and faro's flag becomes -faro.NAME.
func (o *Options) Register(flags *flag.FlagSet) {
	var own flag.FlagSet
	own.Var((*byteSize)(&o.Memory), "memory", "use at most `SIZE`, such as 512MiB (default half of RAM)")
	own.IntVar(&o.Threads, "threads", o.Threads, "run on `N` threads (default all cores)")
	own.IntVar(&o.Parts, "parts", o.Parts, "write `N` output files (default 1)")
	own.StringVar(&o.TempDir, "tmp", o.TempDir, "spill to `DIR` (default the user's cache folder)")
	own.StringVar(&o.Compress, "compress", o.Compress, "compress the output with `CODEC`, such as gzip or zstd")
	own.BoolVar(&o.Overwrite, "overwrite", o.Overwrite, "replace an earlier output once the new one is complete")
	own.BoolVar(&o.DropFolders, "drop-folders", o.DropFolders, "let -overwrite drop subfolders that this run does not write")
	own.Int64Var(&o.SkipBad, "skip-bad", o.SkipBad, "set aside up to `N` bad records in OUTPUT/_rejected")
	own.BoolVar(&o.VerifyCombiner, "verify-combiner", o.VerifyCombiner, "check combiners on every key, not on a sample")
	own.BoolVar(&o.Explain, "explain", o.Explain, "print the plan and run nothing")
	own.Int64Var(&o.Sample, "sample", o.Sample, "read only the first `N` records of each input")
	own.StringVar(&o.Report, "report", o.Report, "describe the run in `FILE`, which ends in .html or .json")
	own.StringVar(&o.CPUProfile, "cpuprofile", o.CPUProfile, "write a profile for go tool pprof to `FILE`")
	own.BoolVar(&o.Quiet, "quiet", o.Quiet, "print no progress and no counters")
	o.register(&own, flags)

	own.VisitAll(func(f *flag.Flag) {
		name := f.Name
		if flags.Lookup(name) != nil {
			name = "faro." + name
		}
		flags.Var(ownValue{f.Value}, name, f.Usage)
	})
}

// ownValue marks a flag as faro's, so that help can list the program's apart.
type ownValue struct{ flag.Value }

func (v ownValue) IsBoolFlag() bool { return isSwitch(v.Value) }

func (v ownValue) String() string {
	if v.Value == nil { // package flag asks the zero value
		return ""
	}
	return v.Value.String()
}

// A byteSize is a flag such as 512MiB. As in Java's -Xmx2g, a lone letter is a
// power of 1024.
type byteSize int64

func (s *byteSize) String() string { return humanize.IBytes(uint64(*s)) }

func (s *byteSize) Set(text string) error {
	if n := len(text); n > 0 {
		switch text[n-1] {
		case 'k', 'K', 'm', 'M', 'g', 'G', 't', 'T':
			text += "iB"
		}
	}
	n, err := humanize.ParseBytes(text)
	if err != nil || n == 0 || n > math.MaxInt64/4 {
		return errors.New("give a size such as 512MiB or 4GiB")
	}
	*s = byteSize(n)
	return nil
}
