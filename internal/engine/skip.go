package engine

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
)

// With skip-bad, what a record emits is held back in front of every sink until
// the record has passed through all of its steps.
type holder struct {
	task   *Task
	emit   func(i int) // passes on the i'th record
	places []Place
}

// feedSink makes sink read the flow n.
func (n *node) feedSink(sink *node, open opener) {
	records := n.records
	n.feedInto(sink, tap{open: func(t *Task, feed int) emitter {
		emit := open(t, feed)
		if !t.skipping {
			return emit
		}
		h := &holder{task: t}
		t.held = append(t.held, h)
		return records.isolated(records.delayed(emit, h))
	}})
}

// add notes one more record, of the given size.
func (h *holder) add(size int) {
	h.places = append(h.places, h.task.Place)
	h.task.holdBack(size)
}

// holdBack counts something that waits for the end of the current record.
func (t *Task) holdBack(size int) {
	const overhead = 24
	if t.heldBytes += size + overhead; t.heldBytes > t.heldLimit {
		t.abortAtRecord(Label{}, fmt.Errorf("with skip-bad, what one record emits may take %s; raise the budget, or run without skip-bad", humanize.IBytes(uint64(t.heldLimit))))
	}
}

func (h *holder) release(keep bool) {
	for i := 0; keep && i < len(h.places); i++ {
		h.task.Place = h.places[i]
		h.emit(i)
	}
	h.places = h.places[:0]
}

// canSkip reports whether skip-bad applies to the stage of the root n.
func (n *node) canSkip() bool { return n.job.Config.SkipBad > 0 && (n.readsFiles || n.keptFromFiles) }

// canSkipRecord reports whether skip-bad applies to the current record.
func (t *Task) canSkipRecord() bool { return t.skipping && !t.origin.isPartial }

func (t *Task) beginSkipping() {
	t.rejected = newShuffleWriter(t.step(t.stage.root), t.Job().rejects.shuffle, t.stage.root.id)
	t.rejected.Memory /= 8
	t.heldLimit = t.Job().pendingLimit()
}

// guard calls emit, which passes on one record, and undoes its effects if it fails.
func (t *Task) guard(emit func()) {
	place := t.Place
	t.guarding = true
	t.try(emit)
	t.guarding = false
	bad, isBad := errors.AsType[*RecordError](t.err)
	if isBad = isBad && t.canSkipRecord(); isBad {
		t.err = nil
		for _, c := range t.counters.journal {
			*c.sum -= c.n
		}
		for _, d := range t.dispatchers {
			d.takeQueue()
		}
		t.reject(bad)
	}
	t.Must(t.err)
	for _, h := range t.held {
		h.release(!isBad)
	}
	t.Place, t.counters.journal, t.heldBytes = place, t.counters.journal[:0], 0
}

// Reject fails the task over the current record, which a source could not parse,
// unless skip-bad excuses it. Then it returns, and the source goes on.
func (t *Task) Reject(err error) {
	bad := t.blame(t.stage.root.label, err)
	if !t.skipping {
		t.Abort(bad)
	}
	t.reject(bad)
}
