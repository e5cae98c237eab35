package input

import (
	"iter"
	"strings"

	"github.com/faro-mapreduce/faro/internal/scan"
)

// A Block is a run of whole records. Its memory is never rewritten, so strings
// that slice it may be kept.
type Block struct {
	Text   string // never empty; every record but a file's last ends in its delimiter
	Offset int64  // of Text[0], in decoded bytes; a byte order mark counts
	Line   int64  // the number of the first record, from 1; 0 in a Splittable file

	delimiter string // "" where any line end counts
	effective string // what separator returns, once searched is set
	searched  bool
}

// separator returns the delimiter, or "\n" for lines that hold no CR.
func (b *Block) separator() string {
	if !b.searched {
		b.searched, b.effective = true, b.delimiter
		if b.delimiter == "" && strings.IndexByte(b.Text, '\r') < 0 {
			b.effective = "\n"
		}
	}
	return b.effective
}

// All yields each record, without its delimiter, and its place in Text. It is
// faster than [Block.Cut].
func (b *Block) All() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		text, start := b.Text, 0
		var ends scan.Ends
		for base := 0; base < len(text) && b.delimiter == ""; base += scan.Window {
			for _, i := range ends.In(text[base:]) {
				end := base + int(i)
				if end < start {
					continue // the LF of a CRLF
				}
				if !yield(start, text[start:end]) {
					return
				}
				if start = end + 1; text[end] == '\r' && start < len(text) && text[start] == '\n' {
					start++
				}
			}
		}
		for start < len(text) {
			record, next := b.Cut(start)
			if !yield(start, record) {
				return
			}
			start = next
		}
	}
}

// Cut returns the record that starts at Text[at], without its delimiter, and
// where the next one starts. After the last record that is len(Text).
func (b *Block) Cut(at int) (record string, next int) {
	s := b.Text[at:]
	var end, width int
	if delimiter := b.separator(); len(delimiter) == 1 {
		end, width = strings.IndexByte(s, delimiter[0]), 1
	} else {
		end, width = indexDelimiter(s, delimiter)
	}
	if end < 0 {
		return s, len(b.Text)
	}
	return s[:end], at + end + width
}

// ends counts the delimiters in Text[from:to], which must not cut through one.
func (b *Block) ends(from, to int) int64 {
	s := b.Text[from:to]
	if delimiter := b.separator(); delimiter != "" {
		return int64(strings.Count(s, delimiter))
	}
	return int64(strings.Count(s, "\n") + strings.Count(s, "\r") - strings.Count(s, "\r\n"))
}

// indexDelimiter returns the place and width of the first delimiter in s. The
// place is -1 if there is none.
func indexDelimiter(s, delimiter string) (at, width int) {
	if delimiter != "" {
		return strings.Index(s, delimiter), len(delimiter)
	}
	// A window at a time, or each line that ends in a lone CR would cost a
	// search for LF through all that follows.
	for ; at < len(s); at += 256 {
		window := s[at:min(at+256, len(s))]
		lf := strings.IndexByte(window, '\n')
		if lf >= 0 {
			window = window[:lf]
		}
		switch cr := strings.IndexByte(window, '\r'); {
		case cr >= 0 && strings.HasPrefix(s[at+cr:], "\r\n"):
			return at + cr, 2
		case cr >= 0:
			return at + cr, 1
		case lf >= 0:
			return at + lf, 1
		}
	}
	return -1, 0
}

// wholeRecords returns the length of the finished records in s, which starts
// with a record and has more text coming.
func wholeRecords(s, delimiter string) int {
	if delimiter == "" {
		s = strings.TrimSuffix(s, "\r") // an LF may follow
	}
	at, width := indexDelimiter(s, delimiter) // much faster than a search from the end that finds nothing
	switch {
	case at < 0:
		return 0
	case delimiter == "":
		return strings.LastIndexAny(s, "\r\n") + 1
	case !overlapsItself(delimiter):
		return strings.LastIndex(s, delimiter) + width
	}
	n := 0
	for ; at >= 0; at = strings.Index(s[n:], delimiter) {
		n += at + width
	}
	return n
}

// overlapsItself reports whether two matches of the delimiter can share bytes,
// as "aa" does in "aaa". Only a search from the start knows which of them count.
func overlapsItself(delimiter string) bool {
	for i := 1; i < len(delimiter); i++ {
		if strings.HasPrefix(delimiter, delimiter[i:]) {
			return true
		}
	}
	return false
}
