package csv

import (
	"errors"
	"regexp"
	"strings"
	"unicode"
)

// A notation is how a file spells numbers and text.
type notation struct {
	decimal    byte // '.' or ',', or 0 if each number has to show it
	semicolons bool // usual where a comma is the decimal mark, so 1.234 may be a thousand
	verbatim   bool
}

// pointIsDecimal is a quick test that a cell can be parsed as Go would.
func (n notation) pointIsDecimal(cell string) bool {
	if n.decimal != 0 {
		return n.decimal == '.'
	}
	return !n.semicolons || len(cell) < 4 || cell[len(cell)-4] != '.'
}

// A number for each decimal mark, with or without groups of three digits.
var (
	withPoint = regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}((,\d{3})+|([ '’\x{a0}\x{202f}]\d{3})+))(\.\d*)?([eE][-+]?\d+)?$`)
	withComma = regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}((\.\d{3})+|([ '’\x{a0}\x{202f}]\d{3})+))(,\d*)?([eE][-+]?\d+)?$`)
)

var errAmbiguous = errors.New("the mark could be a decimal mark or group thousands; say which with csv.DecimalMark")

// plain rewrites a number with a decimal point and no groups. What it cannot
// make sense of is left for the parser to refuse.
func (n notation) plain(cell string) (string, error) {
	if rest, ok := strings.CutPrefix(cell, "\u2212"); ok { // a typographer's minus
		cell = "-" + rest
	}
	if number, ok := n.decimalComma(cell); ok {
		return number, nil
	}
	point := n.decimal != ',' && withPoint.MatchString(cell)
	comma := n.decimal != '.' && withComma.MatchString(cell)
	switch {
	case point && comma && (strings.Contains(cell, ",") || n.semicolons && strings.Contains(cell, ".")):
		return "", errAmbiguous
	case point:
		return withoutGroups(cell, '.'), nil
	case comma:
		return withoutGroups(cell, ','), nil
	case n.decimal == ',' && strings.Contains(cell, "."):
		return "", errors.New("not a number with a decimal comma")
	}
	return cell, nil
}

// decimalComma spares the commonest case, as in 12,50, the regular expressions.
func (n notation) decimalComma(cell string) (string, bool) {
	whole, fraction, found := strings.Cut(cell, ",")
	digits := func(s string) bool { return strings.Trim(s, "0123456789") == "" }
	if !found || n.decimal == '.' || n.decimal == 0 && len(fraction) == 3 || !digits(strings.TrimPrefix(whole, "-")) || !digits(fraction) {
		return "", false
	}
	return whole + "." + fraction, true
}

func withoutGroups(number string, decimal rune) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == decimal:
			return '.'
		case strings.ContainsRune("0123456789+-eE", r):
			return r
		}
		return -1
	}, number)
}

// text undoes the apostrophe that Write puts before a formula.
func (n notation) text(cell string) string {
	if cell != "" && cell[0] == '\'' && !n.verbatim && needsApostrophe(cell) {
		return cell[1:]
	}
	return cell
}

// needsApostrophe reports whether a spreadsheet would compute text instead of
// showing it. So that reading can tell which apostrophes to remove, text that
// would but for apostrophes of its own gets one too.
func needsApostrophe(text string) bool {
	if text == "" || !strings.ContainsRune("=+-@'\t\r", rune(text[0])) {
		return false
	}
	text = strings.TrimLeft(text, "'\t\r")
	if text == "" || !strings.ContainsRune("=+-@", rune(text[0])) {
		return false
	}
	operator := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" ._", r)
	}
	return text[0] == '=' || strings.ContainsFunc(text[1:], operator)
}
