// Package checkpoint keeps the results of a job's finished stages on disk.
//
// A stage's file is a list of items, each with its length in front:
//
//	key | note | parcel | parcel | … | an empty item | CRC-32 of all before it
//
// Nothing is synced or renamed. A file that a crash has torn fails its checksum,
// and its stage just runs again.
package checkpoint

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/faro-mapreduce/faro/internal/disk"
)

// A Key stands for everything that a stage's result depends on.
type Key [sha256.Size]byte

// A Folder holds the stages of one job, and is locked while it is open.
type Folder struct {
	ctx  context.Context
	path string
	lock *disk.Lock
}

const bufferSize = 1 << 20

// Open returns the folder inside dir for the job of that name. Only its owner
// can read it.
func Open(ctx context.Context, dir, job string) (*Folder, error) {
	name := sha256.Sum256([]byte(job))
	f := &Folder{ctx: ctx, path: filepath.Join(dir, fmt.Sprintf("_faro-resume-%x", name[:8]))}
	err := os.MkdirAll(f.path, 0o700)
	if err == nil {
		f.lock, err = disk.TryLock(ctx, filepath.Join(f.path, "lock"))
	}
	switch {
	case errors.Is(err, disk.ErrLocked):
		return nil, fmt.Errorf("resume: another run of this job is using %s", dir)
	case err != nil && !errors.Is(err, errors.ErrUnsupported):
		return nil, fmt.Errorf("resume: %w", err)
	}
	return f, nil
}

// Close lets go of the folder, and removes it if the job is done. What cannot be
// removed is no reason to fail a job.
func (f *Folder) Close(done bool) {
	if f.lock != nil {
		_ = f.lock.Release()
	}
	if done {
		_ = os.RemoveAll(f.path)
	} else {
		_ = os.Remove(f.path) // if it is empty
	}
}

func (f *Folder) file(stage int) string {
	return filepath.Join(f.path, fmt.Sprintf("stage-%05d", stage))
}

// Save replaces a stage's file by one with a note and the parcels that write adds.
// Neither may be empty.
func (f *Folder) Save(stage int, key Key, note []byte, write func(add func(parcel []byte) error) error) error {
	if err := os.Remove(f.file(stage)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("resume: %w", err)
	}
	file, err := disk.Create(f.ctx, f.file(stage))
	if err != nil {
		return fmt.Errorf("resume: %w", err)
	}
	sum, buffered := crc32.NewIEEE(), bufio.NewWriterSize(file, bufferSize)
	out := io.MultiWriter(sum, buffered)
	add := func(item []byte) error {
		err := binary.Write(out, binary.LittleEndian, uint32(len(item)))
		if err == nil {
			_, err = out.Write(item)
		}
		return err
	}
	err = cmp.Or(add(key[:]), add(note), write(add))
	if err == nil {
		err = cmp.Or(add(nil), binary.Write(buffered, binary.LittleEndian, sum.Sum32()), buffered.Flush())
	}
	if err = cmp.Or(err, file.Close()); err != nil {
		_ = os.Remove(f.file(stage)) // to give the space back
		return fmt.Errorf("resume: %w", err)
	}
	return nil
}

var errStale = errors.New("it is damaged, or belongs to another run")

// Find returns a stage's note, if its file is whole and has that key.
func (f *Folder) Find(stage int, key Key) (note []byte, ok bool) {
	err := f.scan(stage, func(i int, item []byte) error {
		if i == 0 && !bytes.Equal(item, key[:]) {
			return errStale
		} else if i == 1 {
			note = bytes.Clone(item)
		}
		return nil
	})
	return note, err == nil && note != nil
}

// Read passes use the parcels of a stage that has been saved or found.
func (f *Folder) Read(stage int, use func(parcel []byte) error) error {
	err := f.scan(stage, func(i int, item []byte) error {
		if i < 2 {
			return nil
		}
		return use(item)
	})
	if err != nil {
		return fmt.Errorf("resume from %s: %w", f.file(stage), err)
	}
	return nil
}

func (f *Folder) scan(stage int, use func(i int, item []byte) error) error {
	file, err := disk.Open(f.ctx, f.file(stage))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	sum, buffered := crc32.NewIEEE(), bufio.NewReaderSize(file, bufferSize)
	in := io.TeeReader(buffered, sum)
	var item bytes.Buffer // grows with what is there, whatever a damaged length says
	for i := 0; ; i++ {
		var size uint32
		if err := cmp.Or(context.Cause(f.ctx), binary.Read(in, binary.LittleEndian, &size)); err != nil {
			return err
		}
		if size == 0 {
			break
		}
		item.Reset()
		if _, err := io.CopyN(&item, in, int64(size)); err != nil {
			return err
		}
		if err := use(i, item.Bytes()); err != nil {
			return err
		}
	}
	var want uint32
	if err := binary.Read(buffered, binary.LittleEndian, &want); err != nil || want != sum.Sum32() {
		return cmp.Or(err, errStale)
	}
	return nil
}
