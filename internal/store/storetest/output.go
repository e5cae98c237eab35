package storetest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro/internal/commit"
	"github.com/faro-mapreduce/faro/internal/store"
)

// The output of two runs of one job.
var (
	earlier = files{"part-r-00000": "old 0", "part-r-00001": "old 1"}
	later   = files{"part-r-00000": "new 0", "k=1/part-r-00000": "new 1"}
)

var overwrite = commit.Options{Overwrite: true}

// A creator is an output or an attempt.
type creator interface {
	Create(name string) (io.WriteCloser, error)
}

func fill(c creator, content files) error {
	for _, name := range slices.Sorted(maps.Keys(content)) {
		w, err := c.Create(name)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, content[name]); err != nil {
			return err
		}
		if err := w.Close(); err != nil {
			return err
		}
	}
	return nil
}

// job writes the output "out" in f.
func (f folder) job(ctx context.Context, options commit.Options, content files) error {
	o, err := commit.Begin(ctx, f.join("out"), options)
	if err != nil {
		return err
	}
	if err := fill(o, content); err != nil {
		return errors.Join(err, o.Abort())
	}
	return commit.Publish(ctx, o)
}

// published returns all that job leaves in its folder.
func published(content files) files {
	all := files{"out/" + store.Success: ""}
	for name, text := range content {
		all["out/"+name] = text
	}
	return all
}

func (f folder) begin(ctx context.Context) *commit.Output {
	f.t.Helper()
	o, err := commit.Begin(ctx, f.join("out"), overwrite)
	must(f.t, err)
	f.t.Cleanup(func() { _ = o.Abort() })
	return o
}

// checkNoStagedPartNames checks that **/part-* matches nothing in a run's directory.
func (f folder) checkNoStagedPartNames() {
	f.t.Helper()
	for name := range f.all() {
		if strings.Contains(name, "faro/run-") && strings.Contains(name, "/part-") {
			f.t.Errorf("a glob for parts matches the unpublished file %s", name)
		}
	}
}

func testPublish(t *testing.T, f folder) {
	o := f.begin(t.Context())
	must(t, fill(o, later))
	f.checkNoStagedPartNames()
	if found, err := f.list("out"); err == nil {
		t.Errorf("before it is published, the output can be read as %q", found)
	}
	must(t, commit.Publish(t.Context(), o))
	f.want(published(later))

	for _, path := range []string{"out", "out/part-r-00000"} {
		if _, err := commit.Begin(t.Context(), f.join(path), commit.Options{}); !errors.Is(err, commit.ErrExists) {
			t.Errorf("writing to %s again gave %v", path, err)
		}
	}
	f.want(published(later))
}

func testNames(t *testing.T, f folder) {
	content := files{"part-r-00000": ""}
	for _, name := range []string{"a b+c", "t=12%3A00", "#1&2;3", "é世界", "wait..."} {
		content[name+"/part-r-00000"] = name
	}
	must(t, f.job(t.Context(), commit.Options{}, content))
	must(t, f.job(t.Context(), overwrite, content))
	f.want(published(content))
	f.wantList("out/t=12%3A00/", "out/t=12%3A00/part-r-00000")
}

// testLarge has a file that is uploaded, and copied, in several chunks.
func testLarge(t *testing.T, f folder) {
	content := files{"part-r-00000": noise(33 << 20)}
	must(t, f.job(t.Context(), commit.Options{}, content))
	f.want(published(content))
}

func testOverwrite(t *testing.T, f folder) {
	must(t, f.job(t.Context(), overwrite, earlier))
	must(t, f.job(t.Context(), overwrite, later))
	f.want(published(later))

	wantError(t, f.job(t.Context(), overwrite, earlier), `the folder "k=1"`)
	f.want(published(later))
	must(t, f.job(t.Context(), commit.Options{Overwrite: true, DropFolders: true}, earlier))
	f.want(published(earlier))

	for name, c := range map[string]struct {
		content files
		cause   string
	}{
		"notes":   {files{"out/_SUCCESS": "", "out/part-r-00000": "x", "out/notes.txt": "mine"}, `"notes.txt"`},
		"backup":  {files{"out/_SUCCESS": "", "out/part-r-00000.bak": "mine"}, `"part-r-00000.bak"`},
		"date":    {files{"out/_SUCCESS": "", "out/summary-m-202401.csv": "mine"}, `"summary-m-202401.csv"`},
		"partial": {files{"out/part-r-00000": "x"}, "has no _SUCCESS"},
		"file":    {files{"out": "mine"}, "is not a folder"},
	} {
		f := f.sub(name)
		f.put(c.content)
		wantError(t, f.job(t.Context(), overwrite, later), c.cause)
		f.want(c.content)
	}
}

func testAbort(t *testing.T, f folder) {
	must(t, f.job(t.Context(), overwrite, earlier))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o := f.begin(ctx)
	must(t, fill(o, later))
	w, err := o.Create("part-r-00001")
	must(t, err)
	_, err = io.WriteString(w, noise(17<<20))
	must(t, err)
	cancel()
	if err := commit.Publish(ctx, o); !errors.Is(err, context.Canceled) {
		t.Errorf("publishing a cancelled job gave %v", err)
	}
	f.want(published(earlier))

	fresh := f.sub("fresh")
	o = fresh.begin(t.Context())
	must(t, errors.Join(fill(o, later), o.Abort()))
	fresh.want(files{})
	must(t, fresh.job(t.Context(), commit.Options{}, later))
}

func testAttempts(t *testing.T, f folder) {
	o := f.begin(t.Context())
	attempt := func(id string, content files) error {
		a, err := commit.Attach(t.Context(), o.Attempts(), id)
		must(t, err)
		return fill(a, content)
	}
	must(t, errors.Join(attempt("loser", earlier), attempt("winner", later)))
	f.checkNoStagedPartNames()
	must(t, o.Adopt("winner", slices.Collect(maps.Keys(later))))
	must(t, commit.Publish(t.Context(), o))
	wantError(t, attempt("late", earlier), "the job has ended")
	f.want(published(later))

	o = f.begin(t.Context())
	must(t, o.Adopt("vanished", slices.Collect(maps.Keys(later))))
	if commit.Publish(t.Context(), o) == nil {
		t.Error("files that were never written were published")
	}
	f.want(published(later))
}

// race runs do on several goroutines, and returns the one that did not lose.
func race(t *testing.T, do func(i int) error, lost ...error) int {
	t.Helper()
	errs := make([]error, 3)
	var group sync.WaitGroup
	for i := range errs {
		group.Go(func() { errs[i] = do(i) })
	}
	group.Wait()
	winner := slices.Index(errs, nil)
	for i, err := range errs {
		if winner < 0 || i != winner && !slices.ContainsFunc(lost, func(e error) bool { return errors.Is(err, e) }) {
			t.Fatalf("there should be one winner: %v", errs)
		}
	}
	return winner
}

// raceJobs has jobs compete for the output of f.
func (f folder) raceJobs(term time.Duration) {
	f.t.Helper()
	content := func(i int) files { return files{"part-r-00000": fmt.Sprint(i), "part-r-00001": fmt.Sprint(i)} }
	ctx := commit.WithLeaseTerm(f.t.Context(), term)
	winner := race(f.t, func(i int) error { return f.job(ctx, commit.Options{}, content(i)) }, commit.ErrBusy, commit.ErrExists)
	f.want(published(content(winner)))
}

func testRace(_ *testing.T, f folder) { f.raceJobs(6 * time.Second) }

func testNotes(t *testing.T, f folder) {
	board, note := f.backend().(store.Board), f.join("new/note")
	want := func(text string) {
		t.Helper()
		if got, err := board.Get(t.Context(), note); got != text || err != nil {
			t.Errorf("the note says %q, %v; want %q", got, err, text)
		}
	}
	if _, err := board.Get(t.Context(), note); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing note gave %v", err)
	}
	want(fmt.Sprint(race(t, func(i int) error { return board.PutNew(t.Context(), note, fmt.Sprint(i)) }, fs.ErrExist)))
	must(t, board.Put(t.Context(), note, "again"))
	want("again")
}

func testTakeover(t *testing.T, f folder) {
	// A job that shows signs of life keeps its output.
	ctx := commit.WithLeaseTerm(t.Context(), 300*time.Millisecond)
	live := f.sub("live")
	o := live.begin(ctx)
	if err := live.job(commit.WithLeaseTerm(ctx, 3*time.Second), overwrite, earlier); !errors.Is(err, commit.ErrBusy) {
		t.Errorf("beside a live job: %v", err)
	}
	must(t, errors.Join(fill(o, later), commit.Publish(ctx, o)))
	live.want(published(later))

	// One that wakes from a long pause leaves its heir's output alone.
	paused := f.sub("paused")
	o = paused.begin(commit.WithLeaseTerm(ctx, time.Hour))
	must(t, fill(o, earlier))
	paused.raceJobs(1500 * time.Millisecond)
	want := paused.all()
	if commit.Publish(ctx, o) == nil {
		t.Error("a job that had lost its claim published")
	}
	paused.want(want)
}
