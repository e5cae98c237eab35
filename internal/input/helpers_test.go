package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/internal/compress"
	"github.com/faro-mapreduce/faro/internal/store"
)

type record struct {
	text         string
	offset, line int64
}

func (r record) String() string { return fmt.Sprintf("%d:%q@%d", r.line, r.text, r.offset) }

// read keeps the records as it is handed them, so a block that is rewritten shows.
func read(ctx context.Context, f store.File, from, to int64, o Options) (records []record, err error) {
	r, err := Open(ctx, f, from, to, o)
	if err != nil {
		return nil, err
	}
	for {
		b, err := r.Next()
		if err == io.EOF {
			return records, r.Close()
		} else if err != nil {
			return nil, errors.Join(err, r.Close())
		}
		for at, line := 0, b.Line; at < len(b.Text); line++ {
			text, next := b.Cut(at)
			records = append(records, record{text, b.Offset + int64(at), line})
			at = next
		}
	}
}

func countRecords(t testing.TB, f store.File, o Options) (n int) {
	r, err := Open(t.Context(), f, 0, f.Size, o)
	for err == nil {
		var b Block
		b, err = r.Next()
		for at := 0; at < len(b.Text); n++ {
			_, at = b.Cut(at)
		}
	}
	if err != io.EOF || r.Close() != nil {
		t.Fatal(err)
	}
	return n
}

// allocated returns how many bytes it takes to read f.
func allocated(t *testing.T, f store.File, o Options) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	countRecords(t, f, o)
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || strings.Count(err.Error(), part) != 1 {
			t.Errorf("error %v, want one that says %q once", err, part)
		}
	}
}

func compressed(t *testing.T, name, text string) string {
	codec, err := compress.ByName(name)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	w := codec.NewWriter(&out, 1)
	if _, err := io.WriteString(w, text); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	return out.String()
}

func onDisk(t testing.TB, name, content string) store.File {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return store.File{Path: path, Size: int64(len(content))}
}

// A memoryFile counts the bytes that it serves, and can be made to fail.
type memoryFile struct {
	store.File
	content string
	served  int64
	failAt  int64 // reads that reach this offset fail, as on a dropped connection
}

// memory is a store of one file.
type memory struct {
	store.Backend
	file *memoryFile
}

var theMemory memory

func init() {
	store.Register(func(context.Context, store.URL) (store.Backend, error) { return &theMemory, nil }, "mem")
}

// inMemory returns a file that lasts until the next call.
func inMemory(name, content string) *memoryFile {
	size := int64(len(content))
	theMemory.file = &memoryFile{File: store.File{Path: "mem://test/" + name, Size: size}, content: content, failAt: 1 << 62}
	return theMemory.file
}

func (m *memory) Open(context.Context, store.File) (store.Reader, error) { return m.file, nil }

func (f *memoryFile) ReadAt(p []byte, off int64) (int, error) {
	n, err := strings.NewReader(f.content).ReadAt(p, off)
	f.served += int64(n)
	if off+int64(n) >= f.failAt {
		return int(max(0, f.failAt-off)), io.ErrUnexpectedEOF
	}
	return n, err
}

func (f *memoryFile) Section(off, _ int64) io.ReadCloser {
	return io.NopCloser(io.NewSectionReader(f, off, 1<<62))
}

func (f *memoryFile) Close() error { return nil }
