package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/faro-mapreduce/faro/internal/commit"
	"github.com/faro-mapreduce/faro/internal/store"
)

// outputs are what a job publishes at its end.
type outputs struct {
	mu      sync.Mutex // abort may come from another goroutine
	roots   []*outputRoot
	claimed map[folder]Label
	sets    []*fileSet
	sinks   []Committer
	open    []*sequencer
}

// An outputRoot is published in one step, with every output inside it.
type outputRoot struct {
	staged
	path string
}

// staged is files that are not yet published: all of an output, or a task's.
type staged interface {
	Create(name string) (io.WriteCloser, error)
	Abort() error
}

// owned is for the process that publishes.
func (r *outputRoot) owned() *commit.Output { return r.staged.(*commit.Output) }

// A folder is where one output's files go.
type folder struct {
	root *outputRoot
	sub  string
}

// A Committer is an output that is not files.
type Committer interface {
	Commit(ctx context.Context) error
	Abort() error
}

// folder returns the place of dir, beginning a root if none holds it.
func (o *outputs) folder(j *Job, dir string) (folder, error) {
	if dir == "" {
		return folder{}, errors.New("no output was given")
	}
	for _, root := range o.roots {
		if root.isStdout() && dir == store.Stdio {
			return folder{root, "."}, nil
		}
		if sub, ok := store.Within(root.path, dir); ok {
			return folder{root, path.Clean(sub)}, nil
		}
		if _, ok := store.Within(dir, root.path); ok {
			return folder{}, fmt.Errorf("output %s would hold output %s: write the outer one first", dir, root.path)
		}
	}
	if err := apart(slices.Concat(slices.Sorted(maps.Keys(j.inputs.patterns)), j.Config.Inputs), dir); err != nil {
		return folder{}, err
	}
	out, err := j.runner.begin(dir)
	if err != nil {
		return folder{}, err
	}
	root := &outputRoot{out, dir}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.roots = append(o.roots, root)
	return folder{root, "."}, nil
}

// claim returns the place of dir, which only one output may have.
func (o *outputs) claim(j *Job, label Label, dir string) (folder, error) {
	f, err := o.folder(j, dir)
	if err != nil {
		return f, err
	}
	if other, taken := o.claimed[f]; taken {
		return f, fmt.Errorf("%v and %v both write to %s: give each its own folder, or write their Union", other, label, dir)
	}
	if o.claimed == nil {
		o.claimed = map[folder]Label{}
	}
	o.claimed[f] = label
	return f, nil
}

func (r *outputRoot) isStdout() bool { return r.path == store.Stdio }

// createAside creates a file that is about the output and not part of its data.
func (r *outputRoot) createAside(name string) (io.WriteCloser, error) {
	if r.isStdout() {
		return nopCloser{os.Stderr}, nil
	}
	return r.Create(name)
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

func (o *outputs) publish(ctx context.Context) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if len(o.sinks) > 0 { // their commits cannot be undone, so a refusal has to come first
		for _, root := range o.roots {
			if err := root.owned().Check(ctx); err != nil {
				return err
			}
		}
	}
	for ; len(o.sinks) > 0; o.sinks = o.sinks[1:] {
		if err := o.sinks[0].Commit(ctx); err != nil {
			return err
		}
	}
	var all []*commit.Output // OUTPUT is the first, so its _SUCCESS commits the others
	for _, root := range o.roots {
		all = append(all, root.owned())
	}
	return commit.Publish(ctx, all...)
}

// abort discards whatever has not been published.
func (o *outputs) abort() (err error) {
	for _, sink := range o.sinks {
		err = cmp.Or(err, protect(sink.Abort))
	}
	err = cmp.Or(err, o.abortFiles())
	o.closeSequencers()
	return err
}

func (o *outputs) closeSequencers() {
	for _, s := range o.open {
		_ = protect(s.close) // only to stop its goroutines; the file is gone
	}
	for _, s := range o.sets {
		_ = protect(s.closeStdout) // likewise; an aborted output accepts no footer
	}
}

func (o *outputs) abortFiles() (err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, root := range o.roots {
		err = cmp.Or(err, root.Abort())
	}
	return err
}

// Abandon removes a cancelled job's unfinished files without waiting for its
// user code to return. Any goroutine may call it.
func (j *Job) Abandon() error { return j.outputs.abortFiles() }
