// Package commit makes a job's output whole or absent.
//
// A job claims its output, writes into a hidden folder of its own, and publishes
// the files only when all are durable. The claim keeps a second job out, and
// tells the next one whether what it finds belongs to a dead run. A run's folder
// holds:
//
//	run-ID/alive       there for as long as the run is
//	run-ID/staged/     the files written so far, under opaque names
//	run-ID/attempt-X/  likewise, what a task in another process wrote
//	run-ID/new/        the files under their final names, while publishing
//	run-ID/old/        the earlier output, while it is being replaced
//	run-ID/secondaries the runs of a job's other outputs, for the primary
//	run-ID/receipt     the published files, for one of those others
//	run-ID/discarded/  those files, once recovery has rolled them back
//
// A file system publishes by renaming new (rename.go), a bucket by copying
// (bucket.go). The claim is a lock on the local disk (local.go), and a lease
// anywhere else (lease.go). Several outputs are one transaction (transaction.go).
package commit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/faro-mapreduce/faro/internal/store"
)

// The reasons for which an output is refused.
var (
	ErrExists = errors.New("already exists")
	ErrBusy   = errors.New("another job is writing it")
)

var errEnded = errors.New("the output has been published or abandoned")

// The names in and of a run's folder.
const (
	runPrefix       = "run-"
	attemptPrefix   = "attempt-"
	aliveName       = "alive"
	stagedName      = "staged"
	newName         = "new"
	oldName         = "old"
	secondariesName = "secondaries"
	receiptName     = "receipt"
	discardedName   = "discarded"
)

// Options say what an output may replace.
type Options struct {
	// Overwrite replaces an earlier job's output that holds nothing else.
	Overwrite bool
	// DropFolders lets Overwrite drop subfolders that this run did not write.
	DropFolders bool
}

// An Output is a folder that a job is writing. It ends with [Publish] or
// [Output.Abort].
type Output struct {
	path    string
	options Options
	files   *fileSet
	stage   stage
	run     runReference

	mu            sync.Mutex // held while publishing or aborting
	ended         bool
	needsRecovery bool // the run's directory has to stay for the next run
}

// A stage is one kind of store's way to publish.
type stage interface {
	// acquire claims the output, and recovers the runs that died on it.
	acquire(ctx context.Context) error
	// occupant reports whether the output's place is taken, and by which files.
	// Their names are slash-separated and relative to the output.
	occupant(ctx context.Context) (taken bool, files iter.Seq2[store.Entry, error], err error)
	// seal does all that can be done unseen. staged maps each file's name to
	// where it was written.
	seal(ctx context.Context, staged map[string]string, replace bool, r role) error
	// retract leaves the output without a _SUCCESS: before swap that of the
	// replaced output, and after a failed swap the new one.
	retract(ctx context.Context) error
	// swap makes the files the output.
	swap(ctx context.Context) error
	// undo takes back as much of retract and swap as was done.
	undo(ctx context.Context) error
	// verifyClaim returns an error if the claim has been lost.
	verifyClaim(ctx context.Context) error
	// release removes the run's folder and gives up the claim.
	release(ctx context.Context) error
	// abandon leaves the run's folder and the claim as a killed run would.
	abandon()
}

// newStage returns the stage of a new run, which has not claimed its output yet.
func newStage(ctx context.Context, backend store.Writable, output string) (stage, runReference, error) {
	id := runPrefix + rand.Text()
	if bucket, ok := backend.(store.Bucket); ok {
		s := newBucketStage(bucket, output, id)
		return s, runReference{s.path, s.run}, nil
	}
	s, err := newRenameStage(ctx, backend.(store.FileSystem), output, id)
	if err != nil {
		return nil, runReference{}, err
	}
	return s, runReference{s.path, s.run}, nil
}

// Begin claims the output at path, or standard output for "-". It refuses at
// once what it can tell that Publish would refuse.
func Begin(ctx context.Context, path string, options Options) (*Output, error) {
	o := &Output{path: store.Clean(path), options: options}
	if path == "" {
		return nil, errors.New("the output path is empty")
	}
	if path == store.Stdio {
		o.stage, o.files = stdout{}, newFileSet(ctx, "", createStdoutFile)
		return o, nil
	}
	backend, err := writable(ctx, o.path)
	if err != nil {
		return nil, err
	}
	o.stage, o.run, err = newStage(ctx, backend, o.path)
	if s, ok := o.stage.(*bucketStage); ok {
		err = s.checkUnclaimed(ctx, options)
	}
	if err == nil {
		err = o.stage.acquire(ctx)
	}
	if err != nil {
		return nil, o.wrap(err)
	}
	o.files = newFileSet(ctx, store.Join(o.run.Directory, stagedName), backend.Create)
	replace, err := check(ctx, o.stage, options, nil)
	if s, ok := o.stage.(*renameStage); ok && replace && err == nil {
		err = s.preparePermissions(ctx)
	}
	if err != nil {
		return nil, errors.Join(o.wrap(err), o.Abort())
	}
	return o, nil
}

func writable(ctx context.Context, path string) (store.Writable, error) {
	backend, err := store.For(ctx, path)
	if err != nil {
		return nil, err
	}
	if !store.Remote(path) {
		return local{backend}, nil
	}
	return backend.(store.Writable), nil
}

// Create starts the file with a slash-separated name, which has to stay inside
// the output. The caller buffers its writes, and closes it before Publish.
// Create is safe for concurrent use, and a local file holds no handle between
// writes.
//
// Standard output holds a single file, whose name is ignored.
func (o *Output) Create(name string) (io.WriteCloser, error) {
	w, err := o.files.create(name)
	return w, o.wrap(err)
}

// Check returns the error with which [Publish] would refuse to put the output in
// its place as things stand.
func (o *Output) Check(ctx context.Context) error {
	staged, err := o.files.finish()
	if err == nil {
		_, err = check(ctx, o.stage, o.options, staged)
	}
	return o.wrap(err)
}

func (o *Output) seal(ctx context.Context, r role) error {
	staged, err := o.files.finish()
	if err != nil {
		return err
	}
	replace, err := check(ctx, o.stage, o.options, staged)
	if err != nil {
		return err
	}
	return o.stage.seal(ctx, staged, replace, r)
}

// recordRollbackError leaves the rollback to the next run, unless err is nil.
func (o *Output) recordRollbackError(err error) error {
	if err == nil {
		return nil
	}
	o.needsRecovery = true
	return o.wrap(fmt.Errorf("rollback failed; any earlier output is kept in %s for the next run: %w", o.run.Directory, err))
}

// Abort removes all that was written. It may be called at any time, from any
// goroutine, and does nothing after the first time or after Publish.
func (o *Output) Abort() error {
	o.files.cancel(errEnded) // hurries a Publish that holds the lock
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.end()
}

func (o *Output) end() error {
	if o.ended {
		return nil
	}
	o.ended = true
	o.files.discard()
	if o.needsRecovery {
		o.stage.abandon()
		return nil
	}
	return o.wrap(o.stage.release(context.WithoutCancel(o.files.ctx)))
}

func (o *Output) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("output %s: %w", o.path, err)
}
