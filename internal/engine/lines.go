package engine

import (
	"context"
	"io"

	"github.com/faro-mapreduce/faro/internal/input"
	"github.com/faro-mapreduce/faro/internal/store"
)

// Lines returns the text records of the files that patterns name.
func Lines(j *Job, label Label, patterns []string, opts input.Options) *Flow[string] {
	j.Refuse(label, opts.Check())
	opts.MaxRecord, opts.BlockSize = j.Limits.Record, j.Tuning.BlockSize
	return Files(j, label, patterns, FileReader[string]{
		Splittable: func(f store.File) bool { return input.Splittable(f, opts) },
		Range: func(t *Task, f store.File, from, to int64, emit func(string)) error {
			r, err := input.Open(t.ctx, f, from, to, opts)
			if err != nil {
				return err
			}
			defer func() { _ = r.Close() }() // it was only read
			for {
				block, err := r.Next()
				if err == io.EOF {
					return nil
				} else if err != nil {
					return err
				}
				emitLines(t, &block, emit)
			}
		},
		Stream: func(ctx context.Context, f store.File) (Stream[string], error) {
			r, err := input.Open(ctx, f, 0, 0, opts)
			return &lineStream{Reader: r, path: f.Path, size: max(f.Size, 0), pieceSize: j.PieceSize()}, err
		},
		Locate: func(ctx context.Context, f store.File, offsets []int64) ([]int64, error) {
			return input.LineNumbers(ctx, f, opts, offsets)
		},
	})
}

func emitLines(t *Task, block *input.Block, emit func(string)) {
	t.SetLine(block.Line)
	for at, line := range block.All() {
		t.note(block.Offset+int64(at), line)
		t.Check()
		emit(line)
	}
}

type lineStream struct {
	*input.Reader
	path       string
	pieceSize  int
	size, done int64 // of the file
	ended      bool
}

func (s *lineStream) Next() (Piece[string], int64, error) {
	var blocks []input.Block
	for size := 0; size < s.pieceSize && !s.ended; {
		block, err := s.Reader.Next()
		if s.ended = err == io.EOF; s.ended {
			break
		} else if err != nil {
			return nil, 0, err
		}
		blocks, size = append(blocks, block), size+len(block.Text)
	}
	if len(blocks) == 0 {
		return nil, 0, io.EOF
	}
	share := min(s.Stored(), s.size) - s.done
	s.done += share
	return func(t *Task, emit func(string)) error {
		t.SetFile(s.path)
		for i := range blocks {
			emitLines(t, &blocks[i], emit)
			blocks[i] = input.Block{}
		}
		return nil
	}, share, nil
}
