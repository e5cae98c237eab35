package stream

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/faro-mapreduce/faro/internal/compress"
	"github.com/faro-mapreduce/faro/internal/shuffle"
	"github.com/faro-mapreduce/faro/internal/stream/keyfield"
)

// settings are what a command line asks for, checked.
type settings struct {
	properties *properties

	// A program is nil if the step passes its records on as they are.
	mapper, combiner, reducer *program
	aggregate                 bool
	reducers                  int
	checkCombiner             bool

	source                             source
	keys                               keys
	sink                               sink
	mapIn, mapOut, reduceIn, reduceOut wire

	files, archives []string
	variables       []string // of -cmdenv
	environLimit    int      // on the length of a property in the environment
	timeout         time.Duration
	anyExit         bool
	reporterPrefix  string
}

const (
	mapred    = "org.apache.hadoop.mapred."
	mapreduce = "org.apache.hadoop.mapreduce."
)

// properties gathers -conf, -D and the options that stand for a property, of
// which the later win.
func (o *options) properties() (map[string]string, error) {
	p := new(properties)
	p.set(jobName, defaultName)
	for _, path := range o.confs {
		if err := p.load(path); err != nil {
			p.errs = append(p.errs, fmt.Errorf("-conf %s: %w", path, err))
		}
	}
	for _, define := range o.defines {
		name, value, ok := strings.Cut(define, "=")
		if !ok {
			p.errs = append(p.errs, fmt.Errorf("-D %s: it must have the form name=value", define))
		}
		p.set(strings.TrimSpace(name), value)
	}
	for name, value := range map[string]string{
		"mapreduce.job.reduces":    o.reduceTasks,
		"mapred.partitioner.class": o.partitioner,
		"fs.defaultFS":             o.fileSystem,
		"stream.map.input":         o.io,
		"stream.map.output":        o.io,
		"stream.reduce.input":      o.io,
		"stream.reduce.output":     o.io,
	} {
		if value != "" {
			p.set(name, value)
		}
	}
	if o.reducer == "NONE" {
		p.set("mapreduce.job.reduces", "0")
	}
	filledIn := map[string]string{}
	for name := range p.values {
		filledIn[name] = p.text(name, "")
	}
	return filledIn, errors.Join(p.errs...)
}

const jobName, defaultName = "mapreduce.job.name", "Streaming job"

// name is for the report. It does not read -conf, which only the builder may.
func (o *options) name() string {
	values, _ := (&options{defines: o.defines}).properties() // the builder reports mistakes
	return values[jobName]
}

// settle reports every mistake in o and p at once.
func (o *options) settle(p *properties) (settings, error) {
	s := settings{
		properties:     p,
		variables:      o.env,
		environLimit:   int(p.number("stream.jobconf.truncate.limit", -1, -1)),
		mapper:         newProgram(p, "mapper", cmp.Or(o.mapper, p.word("mapred.mapper.class", "")), mapred+"lib.IdentityMapper"),
		reducers:       int(p.number("mapreduce.job.reduces", 1, 0)),
		checkCombiner:  p.flag("faro.combiner.check", true),
		mapIn:          inputWire(p, "map"),
		mapOut:         outputWire(p, "map"),
		reduceIn:       inputWire(p, "reduce"),
		reduceOut:      outputWire(p, "reduce"),
		files:          slices.Concat(o.files, o.oldFiles, p.paths("mapreduce.job.cache.files")),
		archives:       slices.Concat(o.archives, p.paths("mapreduce.job.cache.archives")),
		timeout:        time.Duration(min(p.number("mapreduce.task.timeout", 600_000, 0), math.MaxInt64/1_000_000)) * time.Millisecond,
		anyExit:        !p.flag("stream.non.zero.exit.is.failure", true),
		reporterPrefix: p.text("stream.stderr.reporter.prefix", "reporter:"),
	}
	if s.reducers > shuffle.MaxParts {
		p.refuse("mapreduce.job.reduces", fmt.Errorf("it can be at most %d", shuffle.MaxParts))
	}
	switch reducer := cmp.Or(o.reducer, p.word("mapred.reducer.class", "")); {
	case s.reducers == 0:
	case strings.EqualFold(reducer, "aggregate"), reducer == mapred+"lib.aggregate.ValueAggregatorReducer":
		s.aggregate = true
	default:
		s.reducer = newProgram(p, "reducer", reducer, mapred+"lib.IdentityReducer")
		s.combiner = newProgram(p, "combiner", cmp.Or(o.combiner, p.word("mapred.combiner.class", "")), mapred+"lib.IdentityReducer")
	}

	var errs []error
	note := func(err error) { errs = append(errs, err) }
	s.source = newSource(p, o.inputFormat, note)
	s.source.textOnly = s.mapper == nil && s.source.format == sequenceInput
	s.sink = newSink(p, o.outputFormat, o.lazy, note)
	s.keys = newKeys(p, s.mapper == nil && s.source.keyIsOffset())
	s.sink.offsetKeys, s.sink.keyOnly = s.keys.offsets, s.lastWire().keyOnly
	if s.keys.offsets && (s.reducer != nil || s.combiner != nil || s.aggregate) {
		note(errors.New("without a -mapper the keys are the lines' offsets, which Hadoop gives to no reducer; to pass the lines on, add -mapper cat"))
	}
	for _, variable := range o.env {
		if strings.Index(variable, "=") < 1 {
			note(fmt.Errorf("-cmdenv %s: it must have the form name=value", variable))
		}
	}
	refuseJava(p)
	return s, errors.Join(append(errs, p.errs...)...)
}

// newProgram returns nil for no command and for the identity class.
func newProgram(p *properties, role, command, identity string) *program {
	if command == "" || command == identity {
		return nil
	}
	prog := &program{role: role, command: command, minLinesToSkipInput: math.MaxInt64}
	switch {
	case p.flag(prog.unreadInputProperty(), false):
		prog.minLinesToSkipInput = 0
	case role == "mapper": // Hadoop ignores this property for the other roles
		prog.minLinesToSkipInput = p.number("stream.minRecWrittenToEnableSkip_", math.MaxInt64, math.MinInt64)
	}
	return prog
}

// relocate makes a command find a program that -file ships in the working folder,
// and not where it came from.
func (o *options) relocate(command string) string {
	path, _, _ := strings.Cut(command, " ")
	for _, file := range o.oldFiles {
		a, errA := os.Stat(path)
		b, errB := os.Stat(file)
		if errA == nil && errB == nil && os.SameFile(a, b) {
			return filepath.Base(file) + command[len(path):]
		}
	}
	return command
}

// lastWire returns the form in which the job's last script prints, if one does.
func (s *settings) lastWire() wire {
	switch {
	case s.reducer != nil:
		return s.reduceOut
	case s.mapper != nil && !s.aggregate:
		return s.mapOut
	}
	return wire{}
}

// honoured lists the properties that would change the answer in ways that faro
// cannot follow, each with the values that are no trouble.
var honoured = map[string][]string{
	"fs.defaultFS":                                                          {"file:///", "file:/", "local"},
	"mapreduce.input.pathFilter.class":                                      nil,
	"mapreduce.input.linerecordreader.line.maxlength":                       {"2147483647"},
	"mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs": {"false"},
	"mapred.map.runner.class":                                               nil,
	"stream.io.identifier.resolver.class":                                   nil,
	// For a script, which sees no groups, these two comparators make no difference.
	"mapreduce.job.output.group.comparator.class":   comparators,
	"mapreduce.job.combiner.group.comparator.class": comparators,
	"mapreduce.job.output.key.comparator.class":     comparators,
	"mapred.partitioner.class":                      {mapred + "lib.HashPartitioner", fieldPartitioner},
}

const (
	textComparator   = "org.apache.hadoop.io.Text$Comparator"
	fieldPartitioner = mapred + "lib.KeyFieldBasedPartitioner"
)

var comparators = []string{mapred + "lib.KeyFieldBasedComparator", mapreduce + "lib.partition.KeyFieldBasedComparator", textComparator}

func refuseJava(p *properties) {
	for _, name := range slices.Sorted(maps.Keys(honoured)) {
		switch value, allowed := p.word(name, ""), honoured[name]; {
		case value == "" || slices.Contains(allowed, value):
		case allowed == nil:
			p.refuse(name, errors.New("faro cannot run Java classes"))
		default:
			p.refuse(name, fmt.Errorf("faro can honour only %s", strings.Join(allowed, " or ")))
		}
	}
}

// specs reads the options of one of the KeyField classes.
func (p *properties) specs(name, options string) keyfield.Specs {
	specs, err := keyfield.Parse(options, p.text("mapreduce.map.output.key.field.separator", "\t"))
	p.refuse(name, err)
	return specs
}

func (p *properties) paths(name string) []string {
	if list := p.word(name, ""); list != "" {
		return splitPaths(list)
	}
	return nil
}

// codec returns the output's compression, or nil.
func (p *properties) codec() *compress.Codec {
	const name = "mapreduce.output.fileoutputformat.compress"
	if !p.flag(name, false) {
		return nil
	}
	codec, err := compress.ByClass(p.word(name+".codec", "org.apache.hadoop.io.compress.DefaultCodec"))
	p.refuse(name+".codec", err)
	return codec
}
