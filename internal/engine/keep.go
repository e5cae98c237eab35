package engine

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"runtime"

	"github.com/faro-mapreduce/faro/internal/codec"
)

// Keep computes f, together with whatever else is pending, and stores it.
func Keep[T any](f *Flow[T], label Label) error { return (*node)(f).keepNow(label) }

func (n *node) keepNow(label Label) error {
	j := n.job
	if n.kept == nil {
		sink, err := n.keep()
		if !j.Refuse(label, err) {
			j.pending = append(j.pending, sink)
		}
	}
	return j.compute(false)
}

// Collect keeps f and returns its records.
func Collect[T any](f *Flow[T], label Label) (records []T, _ error) {
	room, size, reach := f.job.heldLimit(), int(reflect.TypeFor[T]().Size()), codec.Sizer[T]()
	err := (*node)(f).collect(label, func(v T) {
		if room >= 0 { // records can be many times their stored size
			records = append(records, v)
			room -= int64(size + reach(&records[len(records)-1]))
		}
	})
	if room < 0 {
		return nil, f.job.tooLargeToHold(label)
	}
	return records, err
}

func (n *node) collect(label Label, emit emitter) error {
	if err := n.keepNow(label); err != nil {
		return err
	}
	defer runtime.KeepAlive(n)
	records, err := Remember(n.job, "Collect", func() ([]byte, error) { return n.loadKept(label) })
	n.kept.read(newKeptReader(new(Task), records), emit)
	return err
}

// loadKept returns all of n's batches end to end. They are encoded again without
// their origins, whose text under skip-bad must not count toward Collect's limit.
func (n *node) loadKept(label Label) ([]byte, error) {
	j, k := n.job, n.kept
	storedSize := k.shuffle.away + k.shuffle.Stats().Bytes
	if storedSize > j.heldLimit() && !n.canSkip() {
		return nil, j.tooLargeToHold(label)
	}
	records := make([]byte, 0, min(storedSize, j.heldLimit()))
	err := j.Probe(label, func(s *Step) {
		w := newKeptWriter(s.Task, func(batch []byte) {
			if int64(len(records)+len(batch)) > j.heldLimit() {
				s.Abort(j.tooLargeToHold(label))
			}
			records = append(records, batch...)
		})
		add := k.add(w)
		s.Must(j.runner.load(k.shuffle))
		for _, section := range k.shuffle.Sections(keptSplitSize) {
			s.Must(section.Each(func(batch []byte) { k.read(newKeptReader(new(Task), batch), add) }))
		}
		w.flush()
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}

// kept is a stored flow. It lives in a shuffle whose keys are all empty, which
// keeps it in order, within the budget and checksummed. Each value is a batch.
type kept struct {
	packing
	shuffle *spool
}

const keptSplitSize = 1 << 20

// keep returns a sink that stores the flow n, and then makes n a source of what it stored.
func (n *node) keep() (*node, error) {
	p, err := n.records.packing()
	if err != nil {
		return nil, err
	}
	j := n.job
	k := &kept{p, j.newSpool(false, nil)}
	n.kept = k
	sink := &node{job: j, label: Label{Op: "Keep"}, role: sinkRole, ordered: true, writes: k.shuffle}
	sink.prepare = func() error {
		k.shuffle.feeds = sink.feeds
		return nil
	}
	sink.run = func() error { return k.shuffle.Seal(j.ctx, j.Config.Threads, j.Limits.Task) }
	sink.settle = func() {
		// Forgetting its inputs lets the earlier rounds of a loop be freed.
		n.fresh, n.readsFiles, n.ordered = true, false, false
		n.scatters, n.reduces = sink.scattered && (j.Config.Parts > 1 || j.routed), sink.reduced
		n.keptFromFiles = sink.fromFiles
		n.label.Op = "Kept " + n.label.Op
		n.role, n.inputs, n.prepare = sourceRole, nil, nil
		n.reads, n.extents, n.rankLimit, n.digest = []*spool{k.shuffle}, nil, nil, ""
		n.run = func() error { return runStage(n, func(share) ([]split, error) { return k.splits(j), nil }) }
		j.closeWith(n, k.shuffle)
	}
	n.feedSink(sink, func(t *Task, feed int) emitter {
		out := newShuffleWriter(t.step(sink), k.shuffle, feed)
		w := newKeptWriter(t, func(batch []byte) { out.Put(0, nil, batch) })
		out.Flush = func(bool) { w.flush() }
		return k.add(w)
	})
	return sink, nil
}

func (k *kept) splits(j *Job) (splits []split) {
	size := min(k.shuffle.Stats().Bytes/int64(8*j.Config.Threads)+1, keptSplitSize)
	for _, section := range k.shuffle.Sections(size) {
		splits = append(splits, split{size: section.Size, read: func(t *Task, emit emitter) error {
			return section.Each(func(batch []byte) { k.readBatch(t, batch, emit) })
		}})
	}
	return splits
}

func (k *kept) readBatch(t *Task, batch []byte, emit emitter) {
	t.Check()
	r := newKeptReader(t, batch)
	if !t.skipping {
		k.read(r, emit)
	}
	for ; len(r.data) > 0; r.isInGroup = false {
		t.guard(func() { k.read(r, emit) })
		k.read(r, nil) // the rest of a rejected input record
	}
}

// appendPlace encodes p so that places sort by folder and then by part.
// A folder's name holds no zero byte.
func appendPlace(dst []byte, p Place) []byte {
	return binary.BigEndian.AppendUint32(append(append(dst, p.Folder...), 0), uint32(p.Part))
}

func cutPlace(src []byte) (p Place, rest []byte) {
	folder, rest, _ := bytes.Cut(src, []byte{0})
	return Place{string(folder), int(binary.BigEndian.Uint32(rest))}, rest[4:]
}
