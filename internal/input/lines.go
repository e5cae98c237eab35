package input

import (
	"context"
	"fmt"
	"io"

	"github.com/faro-mapreduce/faro/internal/store"
)

// LineNumbers returns the number, from 1, of the record that starts at each of
// the sorted offsets. It reads f up to the last of them, so it is meant for
// error messages.
func LineNumbers(ctx context.Context, f store.File, o Options, offsets []int64) ([]int64, error) {
	if len(offsets) == 0 {
		return nil, nil
	}
	r, err := Open(ctx, f, 0, offsets[len(offsets)-1]+1, o)
	if err != nil {
		return nil, err
	}
	defer r.Close() //nolint:errcheck // the file is only read

	var b Block
	at, line := 0, int64(1) // line is the number of the record at b.Text[at]
	lines := make([]int64, len(offsets))
	for i, offset := range offsets {
		for offset >= b.Offset+int64(len(b.Text)) {
			line += b.ends(at, len(b.Text))
			at = 0
			if b, err = r.Next(); err == io.EOF {
				return nil, fmt.Errorf("%s: no record starts at byte %d", f.Path, offset)
			} else if err != nil {
				return nil, err
			}
		}
		next := max(at, int(offset-b.Offset))
		line += b.ends(at, next)
		at, lines[i] = next, line
	}
	return lines, nil
}
