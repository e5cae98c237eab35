package combine

// A Gauge decides whether a table earns its keep. Looking a key up costs much
// less than sorting its record, but adding a key costs more.
//
// It judges each time the table doubles. A low hit rate alone proves nothing,
// since a million equally likely keys start with one too. But then the rate
// climbs in step with the table's size, and that tells how large the table has
// to get.
type Gauge struct {
	records, keys int     // since, and at, the last judgement
	rate          float64 // of hits, before the last judgement
	pause         int     // the length of the last bypass
	skip          int     // records left in the current one
}

const (
	firstJudgement = 32 << 10
	goodRate       = 0.7
)

// Bypass reports whether the next n records should go round the table.
func (g *Gauge) Bypass(n int) bool {
	if g.skip <= 0 {
		return false
	}
	g.skip -= n
	return true
}

// Note records that n records went into a table, which now holds keys keys in
// size of its limit bytes. It reports whether the table should be emptied.
func (g *Gauge) Note(n, keys, size, limit int) bool {
	g.records += n
	full := size > limit
	if !full && keys < max(2*g.keys, firstJudgement) {
		return false
	}
	rate := 1 - float64(keys-g.keys)/float64(g.records)
	// A rate that keeps rising with the size gains twice as much in the next
	// doubling, and so on.
	reachable := rate + (rate-g.rate)*2*(float64(limit)/float64(size)-1)
	if rate < goodRate && (full || g.keys > 0 && reachable < goodRate) {
		g.pause = max(2*g.pause, 32*keys)
		g.skip = g.pause
		return true
	}
	g.records, g.keys, g.rate = 0, keys, rate
	return full
}

// Restart tells the gauge that the table has been emptied.
func (g *Gauge) Restart() { g.records, g.keys, g.rate = 0, 0, 0 }
