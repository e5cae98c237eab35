package shuffle

import (
	"cmp"
	"math"
	"slices"

	"github.com/faro-mapreduce/faro/internal/raw"
)

// A merger reads several runs as one, through a tree of losers.
//
// A heap would compare keys from their first byte at every level. Here each key
// carries an offset-value code instead: one number that says where it first
// differs from the key that beat it, and what it holds there. Along the winner's
// path all codes are relative to the winner, so the smaller code is the smaller
// key and the loser's code stays true. Keys are read only when codes tie, and
// long shared prefixes cost nothing.
type merger struct {
	top     *cursor // at the current record; nil at the end or after an error
	repeat  bool    // the current key equals the one before
	rank    int64   // the number of records before the range
	err     error
	cursors []cursor
	tree    []player // tree[0] is the winner, the others lost at their node
	scratch []byte
}

type player struct {
	code   uint64
	cursor int
}

// A code is, from the top: 13 bits that fall as the column rises, the column's 6
// bytes, and 3 bits that count them. Zero means an equal key. Columns from
// maxColumn on share one code, and so always tie.
const (
	columnBytes = 6
	maxColumn   = 1<<13 - 3
	exhausted   = math.MaxUint64
)

// code returns key's code relative to a key no greater, with which it shares a
// prefix of the given length.
func code(key []byte, shared int) uint64 {
	if shared == len(key) {
		return 0
	}
	column := uint(shared) / columnBytes
	if column >= maxColumn {
		return 1 << 51
	}
	rest := key[column*columnBytes:]
	n := uint64(min(len(rest), columnBytes))
	value := word(rest) &^ (^uint64(0) >> (8 * n))
	return uint64(maxColumn+1-column)<<51 | value>>13 | n
}

// seek moves to the first record of runs in r.
func (m *merger) seek(runs []*run, r Range) {
	m.top, m.repeat, m.rank, m.err = nil, false, 0, nil
	m.cursors = slices.Grow(m.cursors[:0], len(runs))[:len(runs)]
	live := 0
	for _, run := range runs {
		c := &m.cursors[live]
		c.scratch = &m.scratch
		rank, ok := c.seek(run, r)
		m.rank += rank
		m.err = cmp.Or(m.err, c.err)
		if ok {
			live++
		}
	}
	if live == 0 || m.err != nil {
		return
	}
	m.tree = slices.Grow(m.tree[:0], live)[:live]
	m.tree[0] = m.build(1)
	m.top = &m.cursors[m.tree[0].cursor]
}

// build plays the matches below node and returns their winner.
func (m *merger) build(node int) player {
	if i := node - len(m.tree); i >= 0 {
		return player{code(m.cursors[i].key, 0), i}
	}
	winner, loser := m.build(2*node), m.build(2*node+1)
	if winner.code == loser.code {
		winner, loser = m.breakTie(winner, loser)
	} else if loser.code < winner.code {
		winner, loser = loser, winner
	}
	m.tree[node] = loser
	return winner
}

// next moves to the next record.
func (m *merger) next() {
	tree, c := m.tree, m.top
	p := player{exhausted, tree[0].cursor}
	if c.next() {
		raw.Prefetch(c.value) // there are too many runs for the processor to follow
		if c.shared == len(c.key) {
			m.repeat = true // it beat every other run with this key before
			return
		}
		p.code = code(c.key, c.shared)
	} else if c.err != nil {
		m.top, m.err = nil, c.err
		return
	}
	for node := uint(p.cursor+len(tree)) / 2; node > 0; node /= 2 {
		rival := tree[node]
		if rival.code == p.code {
			p, tree[node] = m.breakTie(p, rival)
			continue
		}
		// The outcome is a coin toss, so swap by mask and not by branch.
		var swap uint64
		if rival.code < p.code {
			swap = math.MaxUint64
		}
		codes, cursors := (p.code^rival.code)&swap, (p.cursor^rival.cursor)&int(swap)
		tree[node] = player{rival.code ^ codes, rival.cursor ^ cursors}
		p = player{p.code ^ codes, p.cursor ^ cursors}
	}
	tree[0] = p
	m.top, m.repeat = &m.cursors[p.cursor], p.code == 0
	if p.code == exhausted {
		m.top = nil
	}
}

// breakTie decides between players with the same code, and gives the loser its
// code relative to the winner. Of equal keys the earlier run's wins.
func (m *merger) breakTie(a, b player) (winner, loser player) {
	if b.cursor < a.cursor {
		a, b = b, a
	}
	if a.code == 0 || a.code == exhausted {
		return a, b
	}
	x, y := m.cursors[a.cursor].key, m.cursors[b.cursor].key
	shared := int(maxColumn+1-a.code>>51) * columnBytes
	shared += commonPrefix(x[shared:], y[shared:])
	if shared < len(x) && (shared == len(y) || y[shared] < x[shared]) {
		a, b, y = b, a, x
	}
	b.code = code(y, shared)
	return a, b
}
