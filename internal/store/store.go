// Package store lists and reads files wherever they are kept.
//
// A [Backend] does little: it describes a path, lists a folder and reads a
// range. Globs, hidden names, order and the checks on a changing file are
// written once, here. The local file system is built in; the packages under
// store/ register the others when they are imported.
package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

// Two files tell the state of an output folder. It is unfinished if it holds
// the first and not the second.
const (
	Claim   = "_FARO_WRITING"
	Success = "_SUCCESS"
)

// A File is an input as it was when it was listed.
type File struct {
	Path    string
	Size    int64 // -1 for what can be read only once, from the start
	ModTime time.Time
	Version string // changes when the file is replaced; empty if the store has no such thing
}

// An Entry is a file or a folder.
type Entry struct {
	File
	Name string // the last element of Path; set by ReadDir
	Dir  bool
	Link bool // a symbolic link; only Stat tells what it leads to
}

// A Backend is one file system or bucket. Its methods take whole paths as
// [Clean] returns them, name the path in their errors, and are safe for
// concurrent use.
type Backend interface {
	// Stat follows links. For a missing path its error is [fs.ErrNotExist].
	Stat(ctx context.Context, path string) (Entry, error)
	// ReadDir lists a folder, hidden names included, in any order.
	ReadDir(ctx context.Context, path string) ([]Entry, error)
	// Open opens a file of known size.
	Open(ctx context.Context, f File) (Reader, error)
}

// A Dialer connects to the bucket or name node of a URL. The connection is kept
// for the life of the process.
type Dialer func(ctx context.Context, u URL) (Backend, error)

// packages names the package under store/ that serves each scheme.
var packages = map[string]string{
	"s3": "s3", "s3a": "s3",
	"gs":     "gcs",
	"azblob": "azure", "abfs": "azure", "abfss": "azure", "wasb": "azure", "wasbs": "azure",
	"hdfs": "hdfs",
}

var registry = struct {
	sync.Mutex
	dialers     map[string]Dialer
	connections map[URL]connection
}{dialers: map[string]Dialer{}, connections: map[URL]connection{}}

// A connection holds a back end, or nil until a dial has succeeded. It is empty
// during a dial, so that the tasks of a job wait for one and share it.
type connection chan Backend

// Register makes dial serve the URLs of the given schemes.
func Register(dial Dialer, schemes ...string) {
	registry.Lock()
	defer registry.Unlock()
	for _, scheme := range schemes {
		registry.dialers[scheme] = dial
	}
}

// For returns the back end that holds path.
func For(ctx context.Context, path string) (Backend, error) {
	u, ok := ParseURL(path)
	if !ok {
		return local{}, nil
	}
	if err := refuseSecret(u); err != nil {
		return nil, err
	}
	u.Key = ""
	dial, c := lookUp(u)
	switch {
	case dial == nil && packages[u.Scheme] != "":
		return nil, fmt.Errorf("%s: this program has no %s store; add the line\n\timport _ %q",
			path, u.Scheme, "github.com/faro-mapreduce/faro/store/"+packages[u.Scheme])
	case dial == nil:
		return nil, fmt.Errorf("%s: faro has no store for %s:// URLs", path, u.Scheme)
	}
	return c.get(ctx, dial, u)
}

func lookUp(u URL) (Dialer, connection) {
	registry.Lock()
	defer registry.Unlock()
	if registry.connections[u] == nil {
		registry.connections[u] = make(connection, 1)
		registry.connections[u] <- nil
	}
	return registry.dialers[u.Scheme], registry.connections[u]
}

func (c connection) get(ctx context.Context, dial Dialer, u URL) (backend Backend, err error) {
	select {
	case backend = <-c:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	defer func() { c <- backend }()
	if backend == nil {
		if backend, err = dial(ctx, u); err != nil {
			return nil, fmt.Errorf("connect to %s: %w", u, err)
		}
	}
	return backend, nil
}

// refuseSecret rejects scheme://key:secret@bucket without repeating it, since
// paths go into errors and reports. A secret may hold a slash, so any colon in
// the host counts, except before a name node's port.
func refuseSecret(u URL) error {
	_, port, colon := strings.Cut(u.Host[strings.LastIndexByte(u.Host, ']')+1:], ":")
	if colon && (u.Scheme != "hdfs" || strings.Trim(port, "0123456789") != "") {
		return errors.New(u.Scheme + " URLs cannot hold credentials or an endpoint: give them to the store in its usual way, such as the environment")
	}
	return nil
}
