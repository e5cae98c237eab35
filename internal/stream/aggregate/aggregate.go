// Package aggregate is the reducer that Hadoop Streaming calls "aggregate". The
// mapper prints TYPE:ID as its key, and the type says what becomes of the values.
package aggregate

import (
	"fmt"
	"strings"
)

// A Fold holds the values of one key.
type Fold interface {
	// Add takes a mapper's value or a partial result, and keeps no part of its memory.
	Add(value string) error
	// Result returns what is printed after the ID.
	Result() (string, error)

	// partials returns values that may stand for all that were added.
	partials() []string
	// size estimates the bytes held.
	size() int
}

const types = "LongValueSum, LongValueMax, LongValueMin, DoubleValueSum, StringValueMax, StringValueMin, UniqValueCount or ValueHistogram"

// New returns an empty fold for a mapper's key, and the key without its type.
func New(key string) (f Fold, id string, err error) {
	name, id, found := strings.Cut(key, ":")
	switch is := func(s string) bool { return found && strings.EqualFold(name, s) }; {
	case is("LongValueSum"):
		f = new(longSum)
	case is("LongValueMax"):
		f = &longExtreme{sign: +1}
	case is("LongValueMin"):
		f = &longExtreme{sign: -1}
	case is("DoubleValueSum"):
		f = new(doubleSum)
	case is("StringValueMax"):
		f = &stringExtreme{sign: +1}
	case is("StringValueMin"):
		f = &stringExtreme{sign: -1}
	case is("UniqValueCount"):
		f = new(distinct)
	case is("ValueHistogram"):
		f = new(histogram)
	default:
		return nil, "", fmt.Errorf("aggregate: the key %.100q is not TYPE:ID, where TYPE is %s", key, types)
	}
	return f, id, nil
}

// A Table folds one mapper's records, so that few are left to sort.
type Table struct {
	limit, size int
	folds       map[string]Fold
	emit        func(key, value string)
}

// NewTable returns a table that passes its partial results to emit whenever it
// holds about limit bytes.
func NewTable(limit int, emit func(key, value string)) *Table {
	return &Table{limit: limit, folds: map[string]Fold{}, emit: emit}
}

// Add folds a record in, and keeps no part of its memory.
func (t *Table) Add(key, value string) (err error) {
	f := t.folds[key]
	if f == nil {
		if f, _, err = New(key); err != nil {
			return err
		}
		t.folds[strings.Clone(key)] = f
		t.size += 2*entrySize + len(key)
	}
	t.size -= f.size()
	if err := f.Add(value); err != nil {
		return fmt.Errorf("aggregate: key %.100q: %w", key, err)
	}
	if t.size += f.size(); t.size > t.limit {
		t.Flush()
	}
	return nil
}

// Flush emits all that the table holds, and empties it.
func (t *Table) Flush() {
	for key, f := range t.folds {
		for _, value := range f.partials() {
			t.emit(key, value)
		}
	}
	clear(t.folds)
	t.size = 0
}

// entrySize is about what a map spends on an entry, besides its key's bytes.
const entrySize = 64
