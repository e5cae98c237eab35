package input

import (
	"cmp"
	"context"
	"io"
	"math"
)

// Pipe returns a reader of the lines that come from r, which errors call name.
// All bytes pass through, a byte order mark too. A line may have limit bytes.
func Pipe(ctx context.Context, name string, r io.Reader, limit int) *Reader {
	return &Reader{
		src:   &stream{ctx: ctx, path: name, text: r},
		opts:  Options{BlockSize: defaultBlockSize, MaxRecord: cmp.Or(limit, defaultMaxRecord)},
		width: len("\r\n"), to: math.MaxInt64, line: 1,
	}
}
