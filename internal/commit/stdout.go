package commit

import (
	"context"
	"iter"
	"os"

	"github.com/faro-mapreduce/faro/internal/store"
)

// stdout is the stage of standard output, where nothing can be held back or
// taken back: the exit code tells whether the output is whole.
type stdout struct{}

func (stdout) occupant(context.Context) (bool, iter.Seq2[store.Entry, error], error) {
	return false, nil, nil
}
func (stdout) acquire(context.Context) error                             { return nil }
func (stdout) seal(context.Context, map[string]string, bool, role) error { return nil }
func (stdout) retract(context.Context) error                             { return nil }
func (stdout) swap(context.Context) error                                { return nil }
func (stdout) undo(context.Context) error                                { return nil }
func (stdout) verifyClaim(context.Context) error                         { return nil }
func (stdout) release(context.Context) error                             { return nil }
func (stdout) abandon()                                                  {}

func createStdoutFile(ctx context.Context, _ string) (store.Writer, error) {
	return &stdoutFile{ctx, make([]byte, 256<<10)}, nil
}

type stdoutFile struct {
	ctx    context.Context
	buffer []byte
}

// Write returns when the job is cancelled even if nobody reads standard output.
// The write that it leaves behind then must not hold p, hence the copy.
func (f *stdoutFile) Write(p []byte) (n int, err error) {
	out, written := os.Stdout, make(chan error, 1)
	for n < len(p) {
		chunk := f.buffer[:copy(f.buffer, p[n:])]
		go func() {
			_, err := out.Write(chunk)
			written <- err
		}()
		select {
		case err = <-written:
		case <-f.ctx.Done():
			err = context.Cause(f.ctx)
		}
		if err != nil {
			return n, err
		}
		n += len(chunk)
	}
	return n, nil
}

func (*stdoutFile) Close() error { return nil }

func (*stdoutFile) Discard() {}
