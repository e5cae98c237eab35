package engine

// origin is where the current input record came from.
type origin struct {
	file    string
	offset  int64
	ordinal int64 // among the records at offset, as in one block of a SequenceFile
	text    string
	// If line is set, it is the number of the first record after the task had read count.
	line, count int64
	files       int // how often file has been set in this piece, which is quicker to compare
	// isPartial says that an earlier plan stored the record without its text and line.
	// Errors then do not name its position, and skip-bad does not apply.
	isPartial bool
}

// isSameRecord reports whether o and previous, an earlier value of it, describe one input record.
func (o *origin) isSameRecord(previous *origin) bool {
	return o.offset == previous.offset && o.files == previous.files && o.ordinal == previous.ordinal
}

// getLine returns the line number of the current input record, or zero if it is unknown.
func (t *Task) getLine() int64 {
	if t.origin.line == 0 {
		return 0
	}
	return t.origin.line + t.Totals.MapInput - t.origin.count - 1
}
