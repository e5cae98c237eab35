// Package csvscan finds the rows and cells of CSV text.
//
// It follows RFC 4180, and like spreadsheets it also takes any separator, LF or
// a lone CR as a line end, and a quote as text unless it starts a cell.
package csvscan

import (
	"errors"
	"math/bits"
	"strings"

	"github.com/faro-mapreduce/faro/internal/scan"
)

// The ways in which a row can be malformed.
var (
	ErrOpenQuote  = errors.New("a quote is never closed")
	ErrAfterQuote = errors.New(`text follows a closing quote; a quote inside a quoted cell is written ""`)
)

// A Dialect is a way of writing CSV.
type Dialect struct {
	Separator byte
	Padded    bool // spaces around a cell are no part of it
}

// A Scanner moves through the rows of a text. Cells are substrings of that
// text, and cost nothing until they are asked for.
type Scanner struct {
	Dialect
	text string
	next int // where the following row starts

	line, nextLine int // line ends before this row, and before the following one

	quote int // the next one; a search serves all the rows before it

	// The line ends of a stretch of text, from its start, and how many have been passed.
	ends             []uint16
	from, to, passed int

	cuts   []int // cell i lies between cuts[i] and cuts[i+1], both left out
	quoted bool
	err    error

	room scan.Ends
}

// NewScanner returns a scanner of text, which must start with a row.
func NewScanner(text string, d Dialect) *Scanner {
	return &Scanner{Dialect: d, text: text, quote: -1}
}

// Next moves to the next row, and reports whether there is one. It passes over
// rows that hold nothing but separators and spaces.
func (s *Scanner) Next() bool {
	for start := s.next; start < len(s.text); start = s.next {
		end := s.lineEnd(start)
		s.cuts, s.err = s.cuts[:0], nil
		s.cuts = append(s.cuts, start-1)
		if s.quote < start {
			s.quote = nextQuote(s.text, start)
		}
		s.line, s.nextLine = s.nextLine, s.nextLine+1
		if s.quoted = s.quote < end; s.quoted {
			if rowEnd := s.cutQuoted(start); rowEnd > end {
				s.nextLine += lineEnds(s.text[end:rowEnd])
				end = rowEnd
			}
		}
		if s.next = end + 1; strings.HasPrefix(s.text[end:], "\r\n") {
			s.next++
		}
		if s.quoted {
			return true
		}
		if !s.blank(start, end) {
			s.cutPlain(start, end)
			return true
		}
	}
	return false
}

// Err says why the current row is malformed. Later rows can still be read.
func (s *Scanner) Err() error { return s.err }

// Span returns where the current row starts and ends, without its line end.
func (s *Scanner) Span() (start, end int) { return s.cuts[0] + 1, s.cuts[len(s.cuts)-1] }

// Line returns the number of lines before the current row.
func (s *Scanner) Line() int { return s.line }

// Len returns the number of cells in the current row.
func (s *Scanner) Len() int { return len(s.cuts) - 1 }

// Cell returns the content of a cell of the current row.
func (s *Scanner) Cell(i int) string {
	cell := s.text[s.cuts[i]+1 : s.cuts[i+1]]
	if s.Padded {
		cell = strings.Trim(cell, " ")
	}
	if s.quoted && len(cell) >= 2 && cell[0] == '"' {
		return strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`)
	}
	return cell
}

// lineEnd returns the place of the first CR or LF from start on, or len(text).
func (s *Scanner) lineEnd(start int) int {
	for {
		for ; s.passed < len(s.ends); s.passed++ {
			if end := s.from + int(s.ends[s.passed]); end >= start {
				return end
			}
		}
		if s.from = max(start, s.to); s.from >= len(s.text) {
			return len(s.text)
		}
		s.ends, s.to, s.passed = s.room.In(s.text[s.from:]), s.from+scan.Window, 0
	}
}

// nextQuote returns the place of the first quote in text[from:], or len(text).
func nextQuote(text string, from int) int {
	if i := strings.IndexByte(text[from:], '"'); i >= 0 {
		return from + i
	}
	return len(text)
}

func (s *Scanner) blank(start, end int) bool {
	for _, c := range []byte(s.text[start:end]) {
		if c != s.Separator && c != ' ' && c != '\t' {
			return false
		}
	}
	return true
}

// cutPlain cuts a row without quotes. It finds separators 64 bytes at a time,
// so that no branch depends on how long a cell is.
func (s *Scanner) cutPlain(start, end int) {
	for at := start; at < end; at += 64 {
		for found := scan.Equal(s.text[at:end], s.Separator); found != 0; found &= found - 1 {
			s.cuts = append(s.cuts, at+bits.TrailingZeros64(found))
		}
	}
	s.cuts = append(s.cuts, end)
}

// cutQuoted cuts a row that holds a quote, and returns where it ends.
func (s *Scanner) cutQuoted(at int) int {
	text := s.text
	for ; ; at++ {
		at = s.skipPadding(at)
		closed := -1
		if at < len(text) && text[at] == '"' {
			if at = closingQuote(text, at); at == len(text) {
				s.err = ErrOpenQuote
			} else {
				at = s.skipPadding(at + 1)
				closed = at
			}
		}
		for at < len(text) && !s.endsCell(text[at]) {
			at++
		}
		if closed >= 0 && closed < at {
			s.err = ErrAfterQuote
		}
		s.cuts = append(s.cuts, at)
		if at == len(text) || text[at] != s.Separator {
			return at
		}
	}
}

func (s *Scanner) skipPadding(at int) int {
	for s.Padded && at < len(s.text) && s.text[at] == ' ' {
		at++
	}
	return at
}

func (d Dialect) endsCell(c byte) bool { return c == d.Separator || c == '\n' || c == '\r' }

// closingQuote returns the place of the quote that closes the one at open, or len(text).
func closingQuote(text string, open int) int {
	at := nextQuote(text, open+1)
	for at+1 < len(text) && text[at+1] == '"' {
		at = nextQuote(text, at+2)
	}
	return at
}
