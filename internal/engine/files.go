package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/faro-mapreduce/faro/internal/store"
)

// A FileReader reads one format. Its records must be fresh, as for [Source].
type FileReader[T any] struct {
	// Splittable reports whether Range can read a part of f. Nil means never.
	Splittable func(f store.File) bool
	// Range emits the records of f that start in [from, to). It gets from 0 and to
	// f.Size for a file that is empty or not splittable.
	Range func(t *Task, f store.File, from, to int64, emit func(T)) error
	// Stream, if set, reads the files that are not splittable.
	Stream func(ctx context.Context, f store.File) (Stream[T], error)
	// Locate, if set, returns the line numbers of the records at sorted offsets.
	// It serves errors in records whose line [Task.SetLine] did not give.
	Locate func(ctx context.Context, f store.File, offsets []int64) ([]int64, error)
}

// inputs remembers what a job reads.
type inputs struct {
	snapshot store.Snapshot // of the datasets' files

	mu       sync.Mutex // tasks may call ReadFile
	patterns map[string]bool
	drained  []string // pipes that have been given to a stage

	locators map[string]func(offsets []int64) ([]int64, error)
}

// Files returns the records of the files that patterns name.
func Files[T any](j *Job, label Label, patterns []string, r FileReader[T]) *Flow[T] {
	patterns = slices.Clone(patterns)
	var f *Flow[T]
	f = Source(j, label, func() ([]Split[T], error) {
		if j.Config.Sample > 0 {
			return sampleSplits(j, patterns, r)
		}
		files, err := j.List(patterns)
		f.detail = describeFiles(files)
		return fileSplits(j, files, r), err
	})
	f.readsFiles = true
	return f
}

func describeFiles(files []store.File) string {
	switch len(files) {
	case 0:
		return "no files"
	case 1:
		return files[0].Path
	}
	return fmt.Sprintf("%d files, from %s to %s", len(files), files[0].Path, files[len(files)-1].Path)
}

// List returns the files that patterns name, if the job may read them. A pattern
// names the same files throughout the job.
func (j *Job) List(patterns []string) ([]store.File, error) {
	files, err := j.listIn(&j.inputs.snapshot, patterns)
	j.rejects.addFiles(files)
	return files, err
}

func (j *Job) listIn(snapshot *store.Snapshot, patterns []string) ([]store.File, error) {
	if len(patterns) == 0 {
		return nil, errors.New("no input was given")
	}
	for _, out := range j.outputs.roots {
		if err := apart(patterns, out.path); err != nil {
			return nil, err
		}
	}
	files, err := Remember(j, fmt.Sprintf("the files in %q", patterns), func() ([]store.File, error) { return snapshot.List(j.ctx, patterns) })
	j.inputs.mu.Lock()
	defer j.inputs.mu.Unlock()
	for _, pattern := range patterns {
		j.inputs.patterns[pattern] = true
	}
	for _, f := range files {
		if f.Size >= 0 {
			continue
		}
		if j.Replays() {
			return nil, fmt.Errorf("%s can be read only once, but a job that runs on a cluster or resumes may need it again: save it to a file", f.Path)
		}
		if slices.Contains(j.inputs.drained, f.Path) {
			return nil, fmt.Errorf("%s can be read only once: read it into one dataset, and Keep that", f.Path)
		}
		j.inputs.drained = append(j.inputs.drained, f.Path)
	}
	return files, err
}

func apart(patterns []string, output string) error {
	if pattern, ok := store.Reaches(patterns, output); ok {
		return fmt.Errorf("output %s overlaps input %s, so the job would read or replace its own data: choose an output elsewhere", output, pattern)
	}
	return nil
}

func fileSplits[T any](j *Job, files []store.File, r FileReader[T]) []Split[T] {
	var total, start int64
	for _, f := range files {
		total += max(f.Size, 0)
	}
	var splits []Split[T]
	for _, f := range files {
		end := start + max(f.Size, 0)
		add := func(from, to int64, part int) {
			splits = append(splits, Split[T]{Size: max(to-from, 0), Part: part, Read: func(t *Task, emit func(T)) error {
				t.SetFile(f.Path)
				t.Totals.BytesRead += max(to-from, 0)
				return r.Range(t, f, from, to, emit)
			}})
		}
		part := min(int(start/j.perPart(total)), j.Config.Parts-1)
		switch splittable := r.Splittable != nil && r.Splittable(f); {
		case splittable && f.Size > 0:
			j.cut(start, end, total, j.splitSize(f, total), add)
		case splittable || r.Stream == nil:
			add(0, f.Size, part)
		default:
			open := func(ctx context.Context) (Stream[T], error) { return r.Stream(ctx, f) }
			splits = append(splits, Split[T]{Size: end - start, Part: part, Open: open})
		}
		if r.Locate != nil {
			if j.inputs.locators == nil {
				j.inputs.locators = map[string]func([]int64) ([]int64, error){}
			}
			j.inputs.locators[f.Path] = func(offsets []int64) ([]int64, error) { return r.Locate(j.ctx, f, offsets) }
		}
		start = end
	}
	return splits
}

// splitSize is small enough to balance the threads, and large enough that opening
// a split costs little and that their number stays modest.
func (j *Job) splitSize(f store.File, total int64) int64 {
	if j.Tuning.SplitSize > 0 {
		return j.Tuning.SplitSize
	}
	least, most := int64(16<<10), int64(2<<20)
	if store.Remote(f.Path) {
		least, most = 1<<20, 16<<20
	}
	return max(min(total/int64(16*j.Config.Threads), most), least, total>>16)
}

// PieceSize returns about how many bytes a Stream should put in a piece.
func (j *Job) PieceSize() int {
	if j.Tuning.SplitSize > 0 {
		return int(j.Tuning.SplitSize)
	}
	return min(j.Limits.Task/16+1, 8<<20)
}
