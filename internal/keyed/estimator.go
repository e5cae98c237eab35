package keyed

// A sizeEstimator estimates the heap that a table's accumulators hold. Measuring them
// takes time in proportion to that, so in between it extrapolates the growth per
// record that the last two measurements showed.
type sizeEstimator[A any] struct {
	measure   func(*A) int
	tolerance int // growth in bytes that does not call for a measurement

	size, keyCount int // at the last measurement
	recordCount    int // added since then
	growth         int // estimated, since then

	recordGrowth int // in bytes per record
	initialSize  int // of an accumulator with one value
	interval     int // the records between the last two measurements
}

// minRecordGrowth is what one record may add besides its own bytes.
const minRecordGrowth = 32

// update notes that recordCount records of recordBytes bytes have been added to accs.
func (e *sizeEstimator[A]) update(accs []A, recordCount, recordBytes int) {
	e.recordCount += recordCount
	e.growth += max(recordCount*e.recordGrowth, recordCount*minRecordGrowth+recordBytes)
	isSmall := e.growth < max(e.tolerance, e.size/2+len(accs)*minRecordGrowth)
	if isSmall && len(accs) < 2*e.keyCount && e.recordCount < 2*e.interval {
		return
	}
	size := 0
	for i := range accs {
		size += e.measure(&accs[i])
	}
	if e.interval == 0 {
		e.initialSize = size / len(accs)
	}
	e.recordGrowth, e.interval = (size-e.size)/e.recordCount, e.recordCount
	e.size, e.keyCount, e.recordCount, e.growth = size, len(accs), 0, 0
}

func (e *sizeEstimator[A]) estimateSize(keyCount int) int {
	return e.size + max(e.growth, e.size/max(e.keyCount, 1)*(keyCount-e.keyCount))
}

// getMaxRecordGrowth returns the bytes that the next record is likely to add at most.
func (e *sizeEstimator[A]) getMaxRecordGrowth() int { return max(e.recordGrowth, e.initialSize) }

// reset notes that the table has been emptied.
func (e *sizeEstimator[A]) reset() { e.size, e.keyCount, e.recordCount, e.growth = 0, 0, 0, 0 }
