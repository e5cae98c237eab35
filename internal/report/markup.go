package report

import (
	"fmt"
	"html"
	"strings"

	"github.com/faro-mapreduce/faro/internal/human"
)

// markup is HTML that is safe to put in a page. Only constants and [h] make it.
//
// It stands in for html/template, which would add 1.8 MB to every job's binary.
type markup string

// h formats markup. Every argument but markup and numbers is escaped as text,
// which is right for an element's content and for a quoted attribute.
func h(format markup, args ...any) markup {
	for i, arg := range args {
		switch arg.(type) {
		case markup, int, float64:
		default:
			args[i] = html.EscapeString(human.Lines(fmt.Sprint(arg)))
		}
	}
	return markup(fmt.Sprintf(string(format), args...))
}

// each joins the markup of a list's items, a line each.
func each[T any](items []T, f func(i int, item T) markup) markup {
	var b strings.Builder
	for i, item := range items {
		b.WriteString(string(f(i, item)) + "\n")
	}
	return markup(b.String())
}

// section is nothing if it has no body.
func section(title string, body markup) markup {
	if body == "" {
		return ""
	}
	return h("<section>\n<h2>%s</h2>\n%s</section>\n", title, body)
}

// table is nothing if it has no rows.
func table(head, rows markup) markup {
	if rows == "" {
		return ""
	}
	return h("<div class=\"scroll\"><table>\n%s\n%s</table></div>\n", head, rows)
}

// meter draws a share as a bar in a table's cell.
func meter(share float64, colour markup) markup {
	return h(`<td class="meter"><i class="%s" style="width:%.1f%%"></i></td>`, colour, 100*share)
}

// colourOf returns the class that colours a stage.
func colourOf(stage int) markup { return h("c%d", stage%6) }

// leftOut says that a list has been cut, if it has.
func leftOut(shown, all int, which string) markup {
	if shown >= all {
		return ""
	}
	return h(`<p class="note">These are the %s %d of %s. A .json report has them all.</p>`, which, shown, human.Count(int64(all)))
}
