package stream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/faro-mapreduce/faro/internal/combine"
	"github.com/faro-mapreduce/faro/internal/engine"
)

var errKeyChanged = errors.New("a combiner must keep each key as it is")

func (c *combining) newKeyChangedError(line string) error {
	return fmt.Errorf("it printed %s, whose key it was not given: %w, and print %q after it",
		engine.Quote(line), errKeyChanged, c.reduceOut.separator)
}

// verifyDroppedKeys aborts the step if the combiner renamed a key to another of its
// input keys. One run cannot distinguish that from a filter, which is allowed. So
// the combiner runs again on only the keys that it did not print, and must then
// print none of the others.
func (c *combining) verifyDroppedKeys() {
	if c.inputKeys.allPrinted() {
		return
	}
	var mu sync.Mutex // the script's input and output are served concurrently
	wasPrinted := func(r record) bool {
		mu.Lock()
		defer mu.Unlock()
		return c.inputKeys.wasPrinted(c.combinerKey(r.key))
	}
	readDropped := func(yield func(record) error) error {
		return c.readSorted(func(r record) error {
			if wasPrinted(r) {
				return nil
			}
			return yield(r)
		})
	}
	feed := func(_ context.Context, stdin io.Writer) error { return c.reduceIn.feed(stdin, readDropped) }
	s := c.script(c.step.Context(), c.combiner, feed, func(line string) error {
		if wasPrinted(c.cutCombined(line)) {
			return c.newKeyChangedError(line)
		}
		return nil
	})
	// Only the printed keys matter: grep, for one, exits with 1 on this input.
	s.AnyExit, s.AllowUnreadInput, s.Log = true, func() bool { return true }, io.Discard
	s.Name += ", rerun on the keys missing from its output"
	c.runScript(c.step, c.combiner, s)
}

// A keySet holds the input keys of one combiner run, and records which of them
// the run printed. All calls of add precede the other lookups.
type keySet struct {
	table   combine.Table
	batch   combine.Batch
	printed []bool // by index in table; keys that were never added lie beyond its end
}

func (s *keySet) findIndex(key string) int {
	s.batch.Keys[0] = key
	s.batch.Hash(1)
	s.table.Look(&s.batch, 1)
	return int(s.batch.IDs[0])
}

// add reports whether key is new.
func (s *keySet) add(key string) bool {
	isNew := s.findIndex(key) == len(s.printed)
	if isNew {
		s.printed = append(s.printed, false)
	}
	return isNew
}

// markPrinted returns false if key was never added.
func (s *keySet) markPrinted(key string) bool {
	index := s.findIndex(key)
	if index >= len(s.printed) {
		return false
	}
	s.printed[index] = true
	return true
}

func (s *keySet) wasPrinted(key string) bool {
	index := s.findIndex(key)
	return index < len(s.printed) && s.printed[index]
}

func (s *keySet) allPrinted() bool { return !slices.Contains(s.printed, false) }

func (s *keySet) estimateSize() int { return s.table.Size() + cap(s.printed) }

func (s *keySet) free() {
	s.table.Free()
	s.printed = nil
}
