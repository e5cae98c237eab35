package stream

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/input"
	"github.com/faro-mapreduce/faro/internal/stream/script"
)

// A program is the mapper, the combiner or the reducer.
type program struct {
	role, command string
	args          []string
	// minLinesToSkipInput is how many lines a run must print to be allowed to leave its input unread.
	minLinesToSkipInput int64
}

func (p *program) unreadInputProperty() string { return "faro." + p.role + ".allow.unread.input" }

func (p *program) String() string { return p.role + " `" + p.command + "`" }

// label names a step in the report.
func (p *program) label(op string) engine.Label {
	if p == nil {
		return engine.Label{Op: op}
	}
	return engine.Label{Op: op, Site: p.command}
}

// describe settles the properties that all scripts see. The job's ID comes from
// its output, so that every process of a job arrives at the same.
func (j *job) describe(maps int) {
	p, config := j.properties, &j.engine.Config
	var inputs []string
	for _, path := range config.Inputs {
		inputs = append(inputs, uri(path))
	}
	j.id = fmt.Sprintf("local%d_0001", crc32.ChecksumIEEE([]byte(uri(config.Output)))>>1)
	p.set("mapreduce.job.id", "job_"+j.id)
	p.set("mapreduce.job.maps", strconv.Itoa(maps))
	p.set("mapreduce.job.reduces", strconv.Itoa(j.reducers))
	p.set("mapreduce.input.fileinputformat.inputdir", strings.Join(inputs, ","))
	p.set("mapreduce.output.fileoutputformat.outputdir", uri(config.Output))
	j.environ = p.environ(j.environLimit)
}

// A task is one of Hadoop's: the mapping of a split, or the reducing of a partition.
type task struct {
	*job
	split  *split // nil for a partition
	number int
}

func (t task) String() string {
	if t.split == nil {
		return "partition " + strconv.Itoa(t.number)
	}
	return t.split.String()
}

func (t task) environment() []string {
	var p properties
	kind := "r"
	if s := t.split; s != nil {
		kind = "m"
		p.set("mapreduce.map.input.file", uri(s.file.Path))
		p.set("mapreduce.map.input.start", strconv.FormatInt(s.start, 10))
		p.set("mapreduce.map.input.length", strconv.FormatInt(s.length, 10))
	}
	id := fmt.Sprintf("%s_%s_%06d", t.id, kind, t.number)
	p.set("mapreduce.task.id", "task_"+id)
	p.set("mapreduce.task.attempt.id", "attempt_"+id+"_0")
	p.set("mapreduce.task.partition", strconv.Itoa(t.number))
	p.set("mapreduce.task.ismap", strconv.FormatBool(t.split != nil))
	return slices.Concat(t.environ, p.environ(t.environLimit), t.variables)
}

// A feed writes a script's input.
type feed = func(ctx context.Context, stdin io.Writer) error

// script returns a run of p that passes each line that it prints to use.
func (t task) script(ctx context.Context, p *program, in feed, use func(line string) error) script.Script {
	var lineCount int64
	countAndUse := func(line string) error { lineCount++; return use(line) }
	return script.Script{
		Name: fmt.Sprintf("%v on %v", p, t), Args: p.args, Env: t.environment(),
		Timeout: t.timeout, AnyExit: t.anyExit, ReporterPrefix: t.reporterPrefix, Log: t.log,
		Feed:  in,
		Drain: func(stdout io.Reader) error { return eachLine(ctx, stdout, t.engine.Limits.Record, countAndUse) },

		AllowUnreadInput: func() bool { return lineCount >= p.minLinesToSkipInput },
	}
}

// run runs p as a part of step, which gets its counters.
func (t task) run(step *engine.Step, p *program, in feed, use func(line string) error) {
	for c, n := range t.runScript(step, p, t.script(step.Context(), p, in, use)) {
		name := c.Group + "/" + c.Name // cut short if need be, as in Hadoop
		step.Count(strings.ToValidUTF8(name[:min(len(name), engine.MaxCounterName)], "?"), n)
	}
}

// runScript returns the counters of s, a run of p. It aborts step if s fails.
func (t task) runScript(step *engine.Step, p *program, s script.Script) map[script.Counter]int64 {
	counters, err := t.workspace.Run(step.Context(), s)
	if errors.Is(err, script.ErrUnreadInput) {
		err = fmt.Errorf("%w\nIf the %s is meant to stop early, as head is, add -D %s=true", err, p.role, p.unreadInputProperty())
	}
	_, itsOwn := errors.AsType[script.Failure](err)
	if itsOwn || errors.Is(err, errKeyChanged) || errors.Is(err, input.ErrTooLong) {
		err = &engine.RecordError{Err: err} // which no runner tries again
	}
	step.Must(err)
	return counters
}
