package commit_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/faro-mapreduce/faro/internal/commit"
	"github.com/faro-mapreduce/faro/internal/disk"
)

// write runs a job that writes text into two files of each output.
func write(ctx context.Context, text string, paths ...string) (err error) {
	var outputs []*commit.Output
	for _, path := range paths {
		o, err := commit.Begin(ctx, path, commit.Options{Overwrite: true})
		if err != nil {
			return err
		}
		defer func() { _ = o.Abort() }()
		for _, name := range []string{"part-r-00000", "k=1/part-r-00000"} {
			w, err := o.Create(name)
			if err != nil {
				return err
			}
			_, _ = io.WriteString(w, text) // Publish has to notice for itself
			_ = w.Close()
		}
		outputs = append(outputs, o)
	}
	return commit.Publish(ctx, outputs...)
}

// written is the snapshot of what write leaves.
func written(text string, paths ...string) map[string]string {
	files := map[string]string{}
	for _, path := range paths {
		for dir := path + "/k=1"; dir != "."; dir = filepath.ToSlash(filepath.Dir(dir)) {
			files[dir] = "folder"
		}
		files[path+"/_SUCCESS"], files[path+"/part-r-00000"], files[path+"/k=1/part-r-00000"] = "", text, text
	}
	return files
}

// snapshot returns everything below the working folder.
func snapshot(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS("."), ".", func(path string, e fs.DirEntry, err error) error {
		data := []byte("folder")
		if err == nil && !e.IsDir() {
			data, err = os.ReadFile(path)
		}
		files[path] = string(data)
		return err
	}))
	delete(files, ".")
	return files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// atOperation returns a context that calls fault in the place of the nth
// operation. Unless exchange is set, its file system cannot swap folders.
func atOperation(ctx context.Context, n int, exchange bool, fault func() error) (context.Context, func() bool) {
	var count atomic.Int64
	return disk.WithFaults(ctx, func(op, _ string) error {
		if op == "exchange" && !exchange {
			return errors.ErrUnsupported
		}
		// A failed removal leaves hidden files, and does not fail the job.
		if op != "remove" && count.Add(1) == int64(n) {
			return fault()
		}
		return nil
	}), func() bool { return count.Load() >= int64(n) }
}

func TestEachOperationFailsInTurn(t *testing.T) {
	for _, exchange := range []bool{true, false} {
		t.Chdir(t.TempDir())
		must(t, write(t.Context(), "old", "a"))
		for n := 1; ; n++ {
			ctx, reached := atOperation(t.Context(), n, exchange, func() error { return syscall.ENOSPC })
			err := write(ctx, "new", "a", "new/parent/b")
			if !reached() {
				if got := snapshot(t); err != nil || !maps.Equal(got, written("new", "a", "new/parent/b")) {
					t.Fatalf("without a fault: %v, and left %v", err, got)
				}
				break
			}
			if got := snapshot(t); !errors.Is(err, syscall.ENOSPC) || !maps.Equal(got, written("old", "a")) {
				t.Fatalf("operation %d: %v, and left %v", n, err, got)
			}
		}
	}
}

// TestMain doubles as the job that TestKilledAtEachOperation kills.
func TestMain(m *testing.M) {
	n, err := strconv.Atoi(os.Getenv("STALL_AT"))
	if err != nil {
		os.Exit(m.Run())
	}
	ctx, _ := atOperation(context.Background(), n, os.Getenv("EXCHANGE") == "true", func() error {
		fmt.Println("stalled")
		_, err := io.ReadAll(os.Stdin)
		return err
	})
	fmt.Println(write(ctx, "new", "a"))
}

func TestKilledAtEachOperation(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	for _, exchange := range []bool{true, false} {
		t.Chdir(t.TempDir())
		must(t, write(t.Context(), "old", "a"))
		for n, said := 1, "stalled\n"; said == "stalled\n"; n++ {
			job := exec.CommandContext(t.Context(), self)
			job.Env = append(os.Environ(), fmt.Sprint("STALL_AT=", n), fmt.Sprint("EXCHANGE=", exchange))
			_, err := job.StdinPipe()
			must(t, err)
			stdout, err := job.StdoutPipe()
			must(t, err)
			must(t, job.Start())
			said, _ = bufio.NewReader(stdout).ReadString('\n')
			_ = job.Process.Kill()
			_ = job.Wait()

			// Even a run that is refused clears up, and finds an output there.
			if _, err := commit.Begin(t.Context(), "a", commit.Options{}); !errors.Is(err, commit.ErrExists) {
				t.Fatalf("after a kill at operation %d: %v", n, err)
			}
			got := snapshot(t)
			if maps.Equal(got, written("new", "a")) {
				must(t, write(t.Context(), "old", "a"))
			} else if said != "stalled\n" || !maps.Equal(got, written("old", "a")) {
				t.Fatalf("a kill at operation %d, after %q, left %v", n, said, got)
			}
		}
	}
}

func TestLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, write(t.Context(), "old", "real"))
	must(t, os.MkdirAll("victim/run-1", 0o777))
	for link, target := range map[string]string{"link": "real", "dangling": "nowhere", ".trap.faro": "victim"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
	}
	must(t, write(t.Context(), "new", "link"))
	if data, _ := os.ReadFile("real/part-r-00000"); string(data) != "new" {
		t.Errorf("the folder behind the link holds %q", data)
	}
	for _, path := range []string{"dangling", "trap", "real/part-r-00000/below"} {
		if _, err := commit.Begin(t.Context(), path, commit.Options{Overwrite: true}); err == nil {
			t.Errorf("Begin(%s) succeeded", path)
		}
	}
	for _, path := range []string{"victim/run-1", "real/part-r-00000", ".trap.faro"} {
		_, err := os.Stat(path)
		must(t, err)
	}
}

func TestAwkwardPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	long := strings.Repeat("n", 255)
	must(t, write(t.Context(), "x", long, "./slash/"))
	if err := write(t.Context(), "x", "outer", "outer/inner"); err == nil {
		t.Error("one output was published inside another")
	}
	if got := snapshot(t); !maps.Equal(got, written("x", long, "slash")) {
		t.Errorf("left %v", got)
	}
}

func TestStandardOutput(t *testing.T) {
	r, w, err := os.Pipe()
	must(t, err)
	defer func(stdout *os.File) { os.Stdout, _, _ = stdout, r.Close(), w.Close() }(os.Stdout)
	os.Stdout = w
	o, err := commit.Begin(t.Context(), "-", commit.Options{})
	must(t, err)
	file, err := o.Create("part-r-00000")
	must(t, err)

	_, err = io.WriteString(file, "ab")
	must(t, err)
	blocked := make(chan error)
	go func() {
		_, err := file.Write(bytes.Repeat([]byte("c"), 8<<20))
		blocked <- err
	}()
	got := make([]byte, 3)
	if _, err := io.ReadFull(r, got); err != nil || string(got) != "abc" {
		t.Errorf("read %q, %v", got, err)
	}
	must(t, o.Abort())
	if <-blocked == nil {
		t.Error("a write that nobody read succeeded")
	}
}

func BenchmarkPublish(b *testing.B) {
	chunk := bytes.Repeat([]byte("0123456789abcdef"), 32<<10)
	for _, c := range []struct{ files, size int }{{1, 16}, {250 / 2, 16}, {1000, 16}, {10_000, 16}, {1, 1 << 30}} {
		b.Run(fmt.Sprintf("%dx%d", c.files, c.size), func(b *testing.B) {
			dir := b.TempDir()
			for i := 0; b.Loop(); i++ {
				o, err := commit.Begin(b.Context(), filepath.Join(dir, strconv.Itoa(i)), commit.Options{})
				for f := 0; f < c.files && err == nil; f++ {
					var w io.WriteCloser
					w, err = o.Create(fmt.Sprintf("%d/part-r-00000", f))
					for left := c.size; left > 0 && err == nil; left -= len(chunk) {
						_, err = w.Write(chunk[:min(left, len(chunk))])
					}
					if err == nil {
						err = w.Close()
					}
				}
				if err != nil || commit.Publish(b.Context(), o) != nil {
					b.Fatal("not published: ", err)
				}
			}
		})
	}
}
