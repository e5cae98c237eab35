package stream

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/store"
	"github.com/faro-mapreduce/faro/internal/stream/script"
)

// A job is one run of a command line.
type job struct {
	options *options
	log     io.Writer // for the scripts' standard error

	// build sets the rest.
	settings
	engine    *engine.Job
	workspace *script.Workspace
	id        string   // as in job_ID
	environ   []string // the properties that all tasks share
	exchange  *engine.Exchange
	samplers  samplers
}

// build adds the job's stages to e. Call close when they have run. A task on a
// cluster builds the job again, so all that is read here goes through Remember.
func (j *job) build(e *engine.Job) error {
	values, err := engine.Remember(e, "the job's properties", j.options.properties)
	if err != nil {
		return err
	}
	if j.settings, err = j.options.settle(&properties{values: values}); err != nil {
		return err
	}
	j.engine, j.source.lines.MaxRecord, e.Config.Parts = e, e.Limits.Record, max(j.reducers, 1)
	files, err := e.List(e.Config.Inputs)
	if err != nil {
		return err
	}
	splits, err := j.source.splits(e, files)
	if err != nil {
		return err
	}
	if err := j.prepare(); err != nil {
		return err
	}
	if j.describe(len(splits)); j.options.verbose {
		for _, name := range j.properties.names() {
			fmt.Fprintf(j.log, "%s=%s\n", name, j.properties.text(name, ""))
		}
	}

	var output *engine.Flow[record]
	parts := j.reducers
	if parts == 0 {
		output, parts = j.mapOnly(splits), len(splits)
	} else {
		j.exchange = j.shuffle(j.mapAll(splits))
		output = j.reduceAll(j.exchange)
	}
	engine.Write(output, engine.Label{Op: "Write"}, e.Config.Output, j.sink.format(e, parts))
	return nil
}

// mapOnly gives each split the part of its own number. Standard output has no
// parts, so there the input's order stays.
func (j *job) mapOnly(splits []split) *engine.Flow[record] {
	if j.engine.Config.Output != store.Stdio {
		slices.SortFunc(splits, func(a, b split) int { return a.number - b.number })
	}
	return j.mapAll(splits)
}

var javaClass = regexp.MustCompile(`^([a-z]\w*\.)+[A-Z][\w$]*$`)

// prepare ships the job's files and finds its programs.
func (j *job) prepare() (err error) {
	if j.workspace, err = script.NewWorkspace(cmp.Or(j.engine.Config.TempDir, os.TempDir())); err != nil {
		return err
	}
	programs := slices.DeleteFunc([]*program{j.mapper, j.combiner, j.reducer}, func(p *program) bool { return p == nil })
	here := false
	sent, err := engine.Remember(j.engine, "the scripts' files", func() (shipment, error) {
		here = true
		return j.ship(programs)
	})
	if err == nil && !here {
		err = j.workspace.Unpack(sent.Files)
	}
	if err != nil {
		return err
	}
	for i, p := range programs {
		if p.args, err = j.workspace.Command(sent.Commands[i]); errors.Is(err, script.ErrNoProgram) && javaClass.MatchString(p.command) {
			err = errors.New("faro cannot run Java classes")
		}
		if err != nil {
			return fmt.Errorf("%v: %w", p, err)
		}
	}
	return nil
}

// A shipment is what a task on another machine needs of the user's files.
type shipment struct {
	Files    []byte
	Commands []string
}

func (j *job) ship(programs []*program) (s shipment, err error) {
	ctx := j.engine.Context()
	for i, uri := range slices.Concat(j.files, j.archives) {
		if err := j.workspace.Ship(ctx, uri, i >= len(j.files)); err != nil {
			return s, fmt.Errorf("cannot give the scripts %s: %w", uri, err)
		}
	}
	for _, p := range programs {
		command := j.options.relocate(p.command)
		if err := j.workspace.ShipNamed(ctx, command); err != nil {
			return s, fmt.Errorf("%v: %w", p, err)
		}
		s.Commands = append(s.Commands, command)
	}
	if j.engine.Replays() {
		s.Files, err = j.workspace.Pack()
	}
	return s, err
}

func (j *job) close() {
	if j.workspace != nil {
		j.workspace.Close()
	}
}
