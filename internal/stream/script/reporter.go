package script

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// These bound what is kept of a script's standard error.
const (
	maxCounters = 1000
	maxLine     = 4 << 10 // a longer line is taken in pieces
	tailLines   = 20
)

// A reporter reads a script's standard error.
type reporter struct {
	prefix string
	log    io.Writer

	counters map[Counter]int64
	status   string
	tail     []string

	grepDiscardedInput bool // grepBinaryMessage was printed
}

// read goes on until the stream ends or is closed.
func (r *reporter) read(stderr io.Reader, progress func()) error {
	in := bufio.NewReaderSize(stderr, maxLine)
	for atStart := true; ; {
		piece, err := in.ReadSlice('\n')
		progress()
		cut := errors.Is(err, bufio.ErrBufferFull)
		line := string(bytes.TrimRight(piece, "\r\n"))
		if len(piece) > 0 && (!atStart || cut || !r.report(line)) {
			r.tail = append(r.tail[max(0, len(r.tail)+1-tailLines):], line)
			r.grepDiscardedInput = r.grepDiscardedInput || strings.HasSuffix(line, grepBinaryMessage)
			fmt.Fprintln(r.log, line)
		}
		if len(r.counters) > maxCounters {
			return fmt.Errorf("reported more than %d different counters", maxCounters)
		}
		if err != nil && !cut {
			return nil
		}
		atStart = !cut
	}
}

// report acts on a reporter line, and reports whether line was one.
func (r *reporter) report(line string) bool {
	line, ok := strings.CutPrefix(line, r.prefix)
	if !ok {
		return false
	}
	if status, ok := strings.CutPrefix(line, "status:"); ok {
		r.status = strings.TrimSpace(status)
		return true
	}
	line, ok = strings.CutPrefix(line, "counter:")
	group, line, _ := strings.Cut(strings.TrimSpace(line), ",")
	name, amount, _ := strings.Cut(line, ",")
	n, err := strconv.ParseInt(amount, 10, 64)
	if !ok || err != nil {
		return false
	}
	if r.counters == nil {
		r.counters = map[Counter]int64{}
	}
	r.counters[Counter{group, name}] += n
	return true
}
