package stream

import (
	"errors"
	"flag"
	"fmt"
	"strings"
)

// options are a command line as it was typed.
type options struct {
	inputs, defines, confs, env            []string
	files, oldFiles, archives              []string // oldFiles are those of -file
	output, mapper, combiner, reducer      string
	inputFormat, outputFormat, partitioner string
	io, reduceTasks, fileSystem            string
	lazy, verbose                          bool
}

// declare adds Hadoop's options to flags.
func (o *options) declare(flags *flag.FlagSet) {
	list := func(name string, to *[]string, split func(string) []string, usage string) {
		flags.Func(name, usage, func(value string) error { *to = append(*to, split(value)...); return nil })
	}
	whole := func(value string) []string { return []string{value} }
	list("input", &o.inputs, splitPaths, "files, folders or globs to read; a comma-separated `list`")
	flags.StringVar(&o.output, "output", "", "the `folder` to create")
	flags.StringVar(&o.mapper, "mapper", "", "the `command` that maps each split")
	flags.StringVar(&o.combiner, "combiner", "", "the `command` that shrinks each mapper's sorted output")
	flags.StringVar(&o.reducer, "reducer", "", "the `command` that reduces each partition, or NONE, or aggregate")
	flags.StringVar(&o.reduceTasks, "numReduceTasks", "", "the `number` of reducers; 0 for no sort (default 1)")
	flags.StringVar(&o.inputFormat, "inputformat", "", "the input format's `class`")
	flags.StringVar(&o.outputFormat, "outputformat", "", "the output format's `class`")
	flags.StringVar(&o.partitioner, "partitioner", "", "the partitioner's `class`")
	flags.StringVar(&o.io, "io", "", "the `form` of records in the pipes: text or keyonlytext")
	flags.BoolVar(&o.lazy, "lazyOutput", false, "write no empty part files")
	flags.BoolVar(&o.verbose, "verbose", false, "print the job's properties")
	list("D", &o.defines, whole, "set a property, as `name=value`")
	list("conf", &o.confs, whole, "read properties from an XML `file`")
	list("cmdenv", &o.env, whole, "set a variable for the scripts, as `name=value`")
	list("files", &o.files, splitPaths, "files or folders for the scripts' working folder; a comma-separated `list` of PATH or PATH#NAME")
	list("archives", &o.archives, splitPaths, "like -files, but a `list` of archives to unpack")
	flags.StringVar(&o.fileSystem, "fs", "", "the default file system's `URI`, which must be file:///")

	list("jobconf", &o.defines, whole, "like -D `name=value`")
	list("additionalconfspec", &o.confs, whole, "like -conf `file`")
	list("file", &o.oldFiles, whole, "like -files, for one `path`")
	list("cacheFile", &o.files, splitPaths, "like -files `list`")
	list("cacheArchive", &o.archives, splitPaths, "like -archives `list`")
	flags.StringVar(&o.fileSystem, "dfs", "", "like -fs `URI`")
	for _, name := range []string{"libjars", "jt", "tokenCacheFile", "mapdebug", "reducedebug"} {
		flags.String(name, "", "has no effect")
	}
	flags.Bool("background", false, "has no effect")
	flags.Bool("debug", false, "has no effect")
	flags.Func("inputreader", "is refused", func(string) error { return errors.New("faro cannot run a Java record reader") })
}

// respell rewrites what Hadoop allows and package flag does not: -Dname=value,
// and several values after one option.
func respell(flags *flag.FlagSet, args []string) (out []string, err error) {
	if len(args) > 0 && args[0] == "streamjob" {
		args = args[1:]
	}
	var last string
	for i := 0; i < len(args); i++ {
		arg, name := args[i], strings.TrimLeft(args[i], "-")
		switch {
		case name == arg || name == "":
			if last != "input" && last != "file" {
				return nil, fmt.Errorf("%q follows no option that takes it; a command with spaces needs quotes", arg)
			}
			out = append(out, "-"+last, arg)
			continue
		case name == "info":
			out = append(out, "-help")
		case name != "D" && name[0] == 'D':
			out = append(out, "-D", name[1:])
		case name == "parts":
			return nil, errors.New("each reducer writes one part: use -numReduceTasks in place of -parts")
		case flags.Lookup(name) == nil && !strings.Contains(name, "=") && name != "h" && name != "help":
			return nil, fmt.Errorf("there is no option %s; a command with spaces needs quotes", arg)
		case takesValue(flags.Lookup(name)) && i+1 < len(args):
			i++
			out = append(out, arg, args[i])
		default:
			out = append(out, arg)
		}
		last = name
	}
	return out, nil
}

func takesValue(f *flag.Flag) bool {
	if f == nil {
		return false
	}
	b, ok := f.Value.(interface{ IsBoolFlag() bool })
	return !ok || !b.IsBoolFlag()
}

// splitPaths cuts a list at the commas outside a glob's braces.
func splitPaths(list string) (paths []string) {
	depth, start := 0, 0
	for i, c := range list {
		switch {
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == ',' && depth == 0:
			paths, start = append(paths, list[start:i]), i+1
		}
	}
	return append(paths, list[start:])
}
