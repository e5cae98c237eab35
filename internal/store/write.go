package store

import (
	"context"
	"io"
	"iter"

	"github.com/faro-mapreduce/faro/internal/permission"
)

// A Writer writes one file. It ends with a Close that succeeds, or with Discard.
type Writer interface {
	io.WriteCloser

	// Discard lets go of the file without finishing it.
	Discard()
}

// A Writable back end can hold output. It is also either a [FileSystem] or a
// [Bucket], and package commit has a protocol for each.
type Writable interface {
	Backend

	// Create starts a new file, and makes the folders above it.
	Create(ctx context.Context, path string) (Writer, error)
	// Remove removes a file or an empty folder, if there is one.
	Remove(ctx context.Context, path string) error
	// RemoveAll removes a folder and all below it, if there is one.
	RemoveAll(ctx context.Context, dir string) error
}

// A FileSystem has real folders, and renames one in a single step.
type FileSystem interface {
	Writable

	// Rename moves a file or folder to an unused path, and makes the folders
	// above that. It never replaces a folder that holds anything.
	Rename(ctx context.Context, from, to string) error
	// GetPermissions returns [errors.ErrUnsupported] if there are no POSIX permissions.
	GetPermissions(ctx context.Context, path string) (permission.Set, error)
	// SetOwner leaves an empty owner or group unchanged.
	SetOwner(ctx context.Context, path, owner, group string) error
	// SetAccess sets the mode and ACLs.
	SetAccess(ctx context.Context, path string, set permission.Set) error
}

// A Bucket has objects, which appear whole when their writer is closed. A
// folder is only a prefix of their names.
type Bucket interface {
	Writable
	Board

	// Copy replaces the object at to, without passing the data through this
	// process.
	Copy(ctx context.Context, from, to string) error
	// Objects yields every object below dir, with its name relative to dir.
	Objects(ctx context.Context, dir string) iter.Seq2[Entry, error]
}

// A Board keeps the short notes by which jobs on different machines keep out of
// each other's way. Every remote store is one.
type Board interface {
	// Get returns a note. For a missing one its error is [fs.ErrNotExist].
	Get(ctx context.Context, path string) (string, error)
	// Put writes a note, or replaces it in one step.
	Put(ctx context.Context, path, text string) error
	// PutNew writes a note unless there is one; then its error is
	// [fs.ErrExist]. Of concurrent calls, one succeeds.
	PutNew(ctx context.Context, path, text string) error
}
