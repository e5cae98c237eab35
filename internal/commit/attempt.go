package commit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"

	"github.com/faro-mapreduce/faro/internal/store"
)

// An Attempt is one try of a task, in any process that can reach the store, at
// writing some of an output's files. They become part of the output only if its
// owner adopts them, so a task may be tried again, or twice at once.
type Attempt struct {
	backend store.Writable
	files   *fileSet
}

// Attempts returns the token with which other processes [Attach] to o. It is a
// path, and holds no secret.
func (o *Output) Attempts() string {
	if o.path == store.Stdio {
		return store.Stdio
	}
	return o.run.Directory
}

// Attach starts the attempt with the given id, which no other may share.
func Attach(ctx context.Context, token, id string) (*Attempt, error) {
	if token == store.Stdio {
		return nil, errors.New("tasks in other processes cannot write to standard output")
	}
	backend, err := writable(ctx, token)
	if err != nil {
		return nil, err
	}
	create := func(ctx context.Context, path string) (store.Writer, error) {
		if _, err := backend.Stat(ctx, store.Join(token, aliveName)); err != nil {
			return nil, fmt.Errorf("the job has ended, or its output cannot be reached from this machine: %w", err)
		}
		return backend.Create(ctx, path)
	}
	return &Attempt{backend, newFileSet(ctx, attemptDir(token, id), create)}, nil
}

// Create is like [Output.Create]. A file is ready to adopt once it is closed.
func (a *Attempt) Create(name string) (io.WriteCloser, error) { return a.files.create(name) }

// Abort removes the attempt's files. Those of an attempt that is neither aborted
// nor adopted go when the output ends.
func (a *Attempt) Abort() error {
	a.files.discard()
	return a.backend.RemoveAll(context.WithoutCancel(a.files.ctx), a.files.dir)
}

// Adopt adds to o the named files of an attempt that has closed them. If one is
// missing, Publish fails.
func (o *Output) Adopt(id string, names []string) error {
	for _, name := range names {
		if _, err := o.files.add(attemptDir(o.Attempts(), id), name); err != nil {
			return o.wrap(err)
		}
	}
	return nil
}

func attemptDir(run, id string) string { return store.Join(run, attemptPrefix+url.QueryEscape(id)) }
