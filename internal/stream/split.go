package stream

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/input"
	"github.com/faro-mapreduce/faro/internal/store"
)

// A split is the part of a file that one mapper reads. Scripts can tell where
// splits end, so they are cut where Hadoop cuts them, whatever the thread count.
type split struct {
	file          store.File
	start, length int64 // as Hadoop gives them
	from, to      int64 // where its records start
	index         int   // in the input's order
	number        int   // Hadoop's, which puts the largest first
}

// maxSplits stops a job that would start a process for every few bytes.
const maxSplits = 1 << 20

var errTooManySplits = fmt.Errorf("the input makes more than %d splits, each of which is a process: "+
	"raise mapreduce.input.fileinputformat.split.minsize or mapreduce.input.lineinputformat.linespermap", maxSplits)

// splits cuts files, in order.
func (s *source) splits(job *engine.Job, files []store.File) (splits []split, err error) {
	var total int64
	for _, f := range files {
		total += max(f.Size, 0)
	}
	size := max(s.minSplit, min(total/s.maps, s.blockSize))
	for _, f := range files {
		switch {
		case s.format == nLineInput:
			splits, err = s.cutByLines(job, splits, f)
		case f.Size > 0 && (s.isSequence() || input.Splittable(f, s.lines)):
			splits, err = s.cutBySize(splits, f, size)
		default:
			splits = append(splits, split{file: f, length: max(f.Size, 0), to: f.Size})
		}
		if err != nil {
			return nil, err
		}
	}
	bySize := make([]*split, len(splits))
	for i := range splits {
		splits[i].index, bySize[i] = i, &splits[i]
	}
	slices.SortStableFunc(bySize, func(a, b *split) int { return cmp.Compare(b.length, a.length) })
	for number, s := range bySize {
		s.number = number
	}
	return splits, nil
}

func (s *source) cutBySize(splits []split, f store.File, size int64) ([]split, error) {
	for start := int64(0); start < f.Size; {
		length := f.Size - start
		if float64(length)/float64(size) > 1.1 { // the last may be a little longer
			length = size
		}
		next := split{file: f, start: start, length: length, from: start, to: start + length}
		if !s.isSequence() { // a line that starts on a boundary goes to the earlier split
			next.from, next.to = next.from+min(start, 1), next.to+1
		}
		if splits, start = append(splits, next), start+length; len(splits) > maxSplits {
			return nil, errTooManySplits
		}
	}
	return splits, nil
}

func (s *source) cutByLines(job *engine.Job, splits []split, f store.File) ([]split, error) {
	if !input.Splittable(f, s.lines) {
		return nil, fmt.Errorf("%s: NLineInputFormat needs a plain file, not a compressed one or a pipe", f.Path)
	}
	ends, err := engine.Remember(job, "the splits of "+f.Path, func() ([]int64, error) {
		return s.splitEnds(job.Context(), f, maxSplits-len(splits))
	})
	var from int64
	for _, to := range ends {
		// Hadoop moves each boundary back by one byte, to suit its rule for lines.
		start := max(from-1, 0)
		splits, from = append(splits, split{file: f, start: start, length: to - 1 - start, from: from, to: to}), to
	}
	return splits, err
}

// splitEnds returns the offset after each mapper's last line.
func (s *source) splitEnds(ctx context.Context, f store.File, most int) (ends []int64, err error) {
	var lines int64
	whole := reading{source: s, split: &split{file: f, to: f.Size}}
	err = whole.blocks(ctx, func(b *input.Block) error {
		for at := 0; at < len(b.Text); {
			_, at = b.Cut(at)
			if lines++; lines%s.linesPerMap == 0 {
				ends = append(ends, b.Offset+int64(at))
			}
		}
		if len(ends) > most {
			return errTooManySplits
		}
		return nil
	})
	if lines%s.linesPerMap > 0 {
		ends = append(ends, f.Size)
	}
	return ends, err
}

// uri returns a path as scripts are told it.
func uri(path string) string {
	if path = store.Clean(path); path == store.Stdio || store.Remote(path) {
		return path
	}
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	return "file:/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
}

func (s *split) String() string {
	if s.length >= s.file.Size {
		return s.file.Path
	}
	return fmt.Sprintf("%s (bytes %d to %d)", s.file.Path, s.start, s.start+s.length)
}
