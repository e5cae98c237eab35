package csvscan

import (
	"cmp"
	"io"
	"slices"
	"sync"

	"github.com/faro-mapreduce/faro/internal/raw"
)

// A File gives streams that run from off to its end, as a store's Reader does.
type File interface {
	Section(off, expectedEnd int64) io.ReadCloser
}

// An Index finds the rows of one file from any offset. It is safe for concurrent use.
//
// Whether a line end is inside quotes depends on everything before it. Instead
// of guessing, the index goes back a little and follows the text from there in
// every state at once. They nearly always meet at the first quoted cell, and then
// it no longer matters which was true. Where there are no quotes, the state
// inside them drops out once its row is over the limit. Failing both, the index
// reads on from a row that it knows.
type Index struct {
	dialect          Dialect
	lookBack, maxRow int64

	mu    sync.Mutex
	known []gap // by from
}

// A gap says that the first row at or after from starts at row.
type gap struct{ from, row int64 }

// NewIndex returns the index of a file whose rows start at first. Its answers
// hold if no row is longer than a [Cutter] with the same maxRow allows.
func NewIndex(d Dialect, first int64, maxRow int) *Index {
	return &Index{dialect: d, lookBack: 16 << 10, maxRow: int64(maxRow + len("\r\n")), known: []gap{{0, first}}}
}

// Note records that the first row at or after from starts at row. It spares the
// search to a reader that goes on where another has stopped.
func (x *Index) Note(from, row int64) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if i, found := x.search(from); !found {
		x.known = slices.Insert(x.known, i, gap{from, row})
	}
}

func (x *Index) search(from int64) (int, bool) {
	return slices.BinarySearchFunc(x.known, from, func(g gap, from int64) int { return cmp.Compare(g.from, from) })
}

// Seek returns the start of the row that holds the offset, or of the one after it.
func (x *Index) Seek(f File, offset int64) (int64, error) {
	x.mu.Lock()
	after, _ := x.search(offset + 1)
	known := x.known[after-1].row
	x.mu.Unlock()
	if known >= offset {
		return known, nil
	}
	for back := x.lookBack; back < offset-known; back = min(64*back, x.maxRow+x.lookBack) {
		rows, err := x.follow(f, offset-back, offset, cellStart, inText, inQuotes, afterQuote)
		if err != nil {
			return 0, err
		}
		rows = slices.Compact(slices.DeleteFunc(rows, func(row int64) bool { return offset-row > x.maxRow }))
		if len(rows) == 1 && rows[0] > offset-back {
			return rows[0], nil
		}
		if back > x.maxRow {
			break
		}
	}
	rows, err := x.follow(f, known, offset, cellStart)
	if err != nil {
		return 0, err
	}
	return rows[0], nil
}

// follow returns where the last row between two offsets starts, for each state
// that the text may begin in. With no row there, that is from.
func (x *Index) follow(f File, from, to int64, begin ...state) (rows []int64, err error) {
	trackers := make([]tracker, len(begin))
	for i, s := range begin {
		trackers[i] = tracker{x.dialect, s, from, from}
	}
	src := f.Section(from, to)
	defer func() { err = cmp.Or(err, src.Close()) }()
	for buffer := make([]byte, min(to-from, 128<<10)); from < to; from += int64(len(buffer)) {
		buffer = buffer[:min(to-from, int64(len(buffer)))]
		if _, err := io.ReadFull(src, buffer); err != nil {
			return nil, err
		}
		for i := range trackers {
			trackers[i].feed(raw.String(buffer))
		}
	}
	for _, t := range trackers {
		rows = append(rows, t.row)
	}
	return rows, nil
}
