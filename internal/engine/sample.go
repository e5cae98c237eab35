package engine

import (
	"errors"
	"io"
)

var errSampled = errors.New("the sample is complete")

// sampleSplits returns one split for each pattern, with its first few records.
func sampleSplits[T any](j *Job, patterns []string, r FileReader[T]) ([]Split[T], error) {
	var samples []Split[T]
	for _, pattern := range patterns {
		files, err := j.List([]string{pattern})
		if err != nil {
			return nil, err
		}
		splits := fileSplits(j, files, r)
		samples = append(samples, Split[T]{Size: 1, Read: func(t *Task, emit func(T)) error {
			left := j.Config.Sample
			err := t.catch(func() error {
				return readInTurn(t, splits, func(v T) {
					emit(v)
					if left--; left == 0 {
						t.Abort(errSampled)
					}
				})
			})
			if errors.Is(err, errSampled) {
				t.err, err = nil, nil
			}
			return err
		}})
	}
	return samples, nil
}

func readInTurn[T any](t *Task, splits []Split[T], emit func(T)) error {
	for _, split := range splits {
		read := split.Read
		if read == nil {
			read = func(t *Task, emit func(T)) error { return readStream(t, split, emit) }
		}
		if err := read(t, emit); err != nil {
			return err
		}
	}
	return nil
}

func readStream[T any](t *Task, s Split[T], emit func(T)) error {
	stream, err := s.Open(t.ctx)
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }() // it was only read
	for err == nil {
		var piece Piece[T]
		if piece, _, err = stream.Next(); err == io.EOF {
			return nil
		} else if err == nil {
			err = piece(t, emit)
		}
	}
	return err
}
