package disk

import (
	"cmp"
	"context"
	"os"
)

const (
	// largeFile is the size from which a Writer looks for a lane.
	largeFile = 4 << 20
	// blockSize is the size of a lane's writes, and a multiple of any device's
	// block.
	blockSize = 2 << 20
)

// lanes bounds the Writers of the process that hold a handle and two blocks.
var lanes = make(chan struct{}, 2)

// A Writer writes a new file from start to end, in chunks that the caller has
// buffered. It does not sync; [Sync] does, for many files at once.
//
// A Writer holds no handle between writes, so any number can be open. The
// exception is a large file, which takes a lane if one is free.
type Writer struct {
	ctx  context.Context
	path string
	size int64 // bytes handed to the system so far
	lane *lane
}

// Create makes a file that must not exist yet.
func Create(ctx context.Context, path string) (*Writer, error) {
	f, err := openFile(ctx, path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	if err := f.Close(); err != nil {
		return nil, err
	}
	return &Writer{ctx: ctx, path: path}, nil
}

// Write implements [io.Writer]. An error may belong to an earlier call.
func (w *Writer) Write(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var written int
		if w.lane == nil && w.size >= largeFile && w.size%blockSize == 0 {
			w.lane = openLane(w.path, faultsOf(w.ctx))
		}
		if w.lane != nil {
			written, err = w.writeInLane(p[n:])
		} else {
			// Stop at the end of a block, where a lane can take over.
			written, err = w.writeCached(p[n:min(len(p), n+blockSize-int(w.size%blockSize))])
		}
		n += written
	}
	return n, err
}

func (w *Writer) writeCached(p []byte) (int, error) {
	f, err := openFile(w.ctx, w.path, os.O_WRONLY, 0)
	if err != nil {
		return 0, err
	}
	n, err := f.WriteAt(p, w.size)
	w.size += int64(n)
	return n, cmp.Or(err, f.Close())
}

// A lane writes around the page cache, one block in the background while the
// other fills. Copying into the cache costs several times the CPU, even with
// early write-back, and output is not read again.
type lane struct {
	file           *File
	filling, spare []byte
	free           func()
	written        chan error // holds the outcome of the last write, once it has ended
}

// openLane returns nil if all lanes are taken or the file cannot be written
// directly.
func openLane(path string, faults faults) *lane {
	select {
	case lanes <- struct{}{}:
	default:
		return nil
	}
	f, memory, free, err := openDirect(path, 2*blockSize)
	if err != nil {
		<-lanes
		return nil
	}
	l := &lane{&File{f, faults}, memory[:0:blockSize], memory[blockSize:blockSize], free, make(chan error, 1)}
	l.written <- nil
	return l
}

func (w *Writer) writeInLane(p []byte) (int, error) {
	l := w.lane
	n := min(len(p), blockSize-len(l.filling))
	if l.filling = append(l.filling, p[:n]...); len(l.filling) < blockSize {
		return n, nil
	}
	if err := <-l.written; err != nil {
		l.written <- err
		return n, err
	}
	block, off := l.filling, w.size
	l.filling, l.spare = l.spare[:0], block
	w.size += blockSize
	go func() {
		_, err := l.file.WriteAt(block, off)
		l.written <- err
	}()
	return n, nil
}

// Close finishes the file, and has to be called after an error too.
func (w *Writer) Close() error {
	l := w.lane
	if l == nil {
		return nil
	}
	w.lane = nil
	err := cmp.Or(<-l.written, l.file.Close())
	if err == nil {
		_, err = w.writeCached(l.filling) // less than a block, so it cannot go directly
	}
	l.free()
	<-lanes
	return err
}
