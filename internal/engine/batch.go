package engine

import "cmp"

// A batcher collects encoded records end to end, and passes them on a batch at a
// time. The records of a batch share a place.
type batcher struct {
	step *Step
	// send takes a batch, and returns the memory for the next.
	send  func(p Place, batch []byte) []byte
	size  int
	buf   []byte
	place Place
}

func newBatcher(s *Step, size int, send func(Place, []byte) []byte) *batcher {
	size = cmp.Or(s.Job().Tuning.BlockSize, size)
	return &batcher{step: s, send: send, size: size}
}

// batching returns the function that makes a batcher take records of T.
//
//go:noinline
func batching[T any](encode func(dst []byte, v T) ([]byte, error)) func(*batcher) emitter {
	return func(b *batcher) emitter {
		return func(v T) {
			if b.due() {
				b.flush()
			}
			var err error
			if b.buf, err = encode(b.buf, v); err != nil {
				b.step.Fail(err)
			}
			b.step.Totals.Output++
		}
	}
}

// due reports whether the next record needs a new batch.
func (b *batcher) due() bool {
	p := &b.step.Place
	return len(b.buf) >= b.size || p.Part != b.place.Part || len(p.Folder)+len(b.place.Folder) > 0 && p.Folder != b.place.Folder
}

func (b *batcher) flush() {
	b.step.Check()
	if len(b.buf) > 0 {
		b.buf = b.send(b.place, b.buf)[:0]
	}
	b.place = b.step.Place
}
