package engine

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/faro-mapreduce/faro/internal/codec"
)

// A recomputation is the state of a flow that several plans read but whose type
// cannot be stored. Each plan computes it again, with functions whose variables may
// have changed, so each must arrive at the checksum of the first.
type recomputation struct {
	cause    error // why it cannot be stored
	expected *checksum
}

// A checksum is a polynomial hash of a sequence of records. It depends on their
// order, but not on how they were divided among tasks.
type checksum struct {
	Sum, Scale uint64 // Scale is checksumBase to the power of the record count
	HasFunc    bool
}

const checksumBase = 0x9fb21c651e98df25 // odd, so that no power of it is zero

var emptyChecksum = checksum{Scale: 1}

func (c *checksum) append(later checksum) {
	*c = checksum{c.Sum*later.Scale + later.Sum, c.Scale * later.Scale, c.HasFunc || later.HasFunc}
}

// newChecksumSink returns a sink that verifies the flow n in the current plan.
func (n *node) newChecksumSink() *node {
	j := n.job
	checksums := j.newSpool(false, nil) // one for each contiguous input range, in order
	sink := &node{job: j, label: Label{Op: "Checksum"}, role: sinkRole, ordered: true, regroups: true, writes: checksums}
	sink.prepare = func() error {
		checksums.feeds = sink.feeds
		return nil
	}
	sink.run = func() error {
		defer j.closeSpool(checksums)
		actual, err := emptyChecksum, cmp.Or(j.runner.load(checksums), j.seal(checksums))
		for _, section := range checksums.Sections(keptSplitSize) {
			err = cmp.Or(err, section.Each(func(value []byte) { actual.append(decode[checksum](value)) }))
		}
		return cmp.Or(err, n.recomputation.verify(n.label, actual))
	}
	n.feedSink(sink, func(t *Task, feed int) emitter {
		w, partial := newShuffleWriter(t.step(sink), checksums, feed), emptyChecksum
		w.Flush = func(bool) {
			w.Put(0, nil, encode(partial))
			partial = emptyChecksum
		}
		return n.records.boxed(func(record any) {
			hash, isComplete := codec.Fingerprint(record)
			hash = codec.MixHash(codec.MixHash(hash, uint64(t.Place.Part)), xxhash.Sum64String(t.Place.Folder))
			partial.append(checksum{hash, checksumBase, !isComplete})
		})
	})
	return sink
}

func (r *recomputation) verify(label Label, actual checksum) error {
	var problem error
	switch {
	case r.expected == nil:
		r.expected = &actual
		return nil
	case actual != *r.expected:
		problem = errors.New("it then gave other records, as it does if a variable that its functions use has changed")
	case actual.HasFunc:
		problem = errors.New("its records hold a func, so they cannot be compared with the earlier ones")
	default:
		return nil
	}
	return fmt.Errorf("%v: this dataset is used again after Keep or Collect, and had to be computed again; %w\n"+
		"  Give it a type that can be stored, so that it is computed once: %w", label, problem, r.cause)
}
