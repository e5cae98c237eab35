package csvscan

import "strings"

// A state is what a quote would mean at some point of a text.
type state uint8

const (
	cellStart  state = iota // it opens a quoted cell
	inText                  // it is text
	inQuotes                // it closes the cell, unless another follows
	afterQuote              // it is that other one
	states
)

var pastQuote = [states]state{cellStart: inQuotes, inText: inText, inQuotes: afterQuote, afterQuote: inQuotes}

// A tracker follows a text without keeping it, to know where its last row
// starts. It is quick because it looks at little but the quotes.
type tracker struct {
	Dialect
	state       state
	offset, row int64
}

func (t *tracker) feed(text string) {
	for at := 0; at < len(text); {
		quote := nextQuote(text, at)
		if t.state != inQuotes && at < quote {
			t.passUnquoted(text[at:quote], t.offset+int64(at))
		}
		if quote < len(text) {
			t.state = pastQuote[t.state]
		}
		at = quote + 1
	}
	t.offset += int64(len(text))
}

func (t *tracker) passUnquoted(text string, offset int64) {
	for end := len(text); end > 0; end-- {
		if c := text[end-1]; c == '\n' || c == '\r' {
			t.row = offset + int64(end)
			break
		}
	}
	if t.Padded {
		text = strings.TrimRight(text, " ")
	}
	if text == "" && t.state == cellStart || text != "" && t.endsCell(text[len(text)-1]) {
		t.state = cellStart
	} else {
		t.state = inText
	}
}
