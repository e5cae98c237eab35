package csv

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/faro-mapreduce/faro/internal/csvscan"
	"github.com/faro-mapreduce/faro/internal/engine"
)

// readHead moves to the first row of data, and returns the layout of the rows.
func (r *reader[T]) readHead(c *csvscan.Cutter, file string) (*layout, error) {
	head, all, err := c.Peek(headBytes)
	if err != nil {
		return nil, err
	}
	text := strings.TrimPrefix(head.Text, "\ufeff")
	for i := 0; i < r.skipLines && text != ""; i++ {
		end := strings.IndexAny(text, "\r\n")
		if end < 0 {
			end = len(text) - 1
		} else if strings.HasPrefix(text[end:], "\r\n") {
			end++
		}
		text = text[end+1:]
	}
	if text == "" && !all {
		return nil, fmt.Errorf("%s: the lines to skip are longer than 1 MiB", file)
	}
	c.Skip(len(head.Text) - len(text))
	head = head.From(len(head.Text) - len(text))

	separators := r.separators(file)
	if r.noHeader {
		return r.layout(r.fields, csvscan.Dialect{Separator: separators[0]}, columnNames(r.fields))
	}
	l, at, err := r.findHeader(r.fields, text, separators)
	switch {
	case !all && (!strings.ContainsAny(text, "\r\n") || err == nil && (l == nil || l.end == len(text))):
		err = errors.New("the header does not end within the first MiB")
	case err != nil:
	case l != nil:
		at, err = checkTitles[T](l, text[:l.start])
		c.Skip(l.end)
	}
	if err != nil {
		return nil, &engine.RecordError{File: file, Line: head.From(at).Line, Err: err}
	}
	return l, nil
}

// separators returns the ones that a file may have, the likeliest first.
func (o options) separators(file string) []byte {
	switch {
	case o.separator != 0:
		return []byte{o.separator}
	case strings.Contains(strings.ToLower(path.Base(file)), ".tsv"):
		return []byte("\t,;|")
	}
	return []byte(",;\t|")
}

// checkTitles makes sure that no record is lost among the rows above a header,
// where a sort of the file's lines would have put some.
func checkTitles[T any](l *layout, titles string) (at int, _ error) {
	d := newDecoder[T](l)
	for rows := csvscan.NewScanner(titles, l.Dialect); rows.Next(); {
		if d.looksLikeData(rows) {
			at, _ = rows.Span()
			return at, errors.New("this row could be data, but is above the header: move the header up, or pass over titles with csv.SkipLines")
		}
	}
	return 0, nil
}
