package input

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// findEncoding returns the named encoding, or nil where bytes pass through.
func findEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	enc, err := htmlindex.Get(strings.Replace(strings.ToLower(name), "latin-", "latin", 1))
	switch {
	case err != nil, enc == encoding.Replacement: // which turns a whole file into one U+FFFD
		return nil, fmt.Errorf("unknown text encoding %q: use a name such as utf-16, latin1, gbk or shift_jis", name)
	case enc == unicode.UTF8:
		return nil, nil
	}
	return enc, nil
}

// refuseUTF16 returns an error if head is the start of a file in UTF-16. Read
// as bytes, such a file would give records that look right and match nothing.
func refuseUTF16(head string) error {
	var name string
	switch {
	case strings.HasPrefix(head, "\xff\xfe"), strings.HasPrefix(head, "\xfe\xff"):
		name = "utf-16"
	case readsAsUTF16(head, 0):
		name = "utf-16le"
	case readsAsUTF16(head, 1):
		name = "utf-16be"
	default:
		return nil
	}
	return fmt.Errorf(`the text is in UTF-16: read it with the option Encoding(%q), or with Encoding("utf-8") if its bytes are meant as they are`, name)
}

// readsAsUTF16 reports whether head, in units of two bytes of which the given
// one is the lower, is mostly ASCII, or has most of its LFs as whole units.
func readsAsUTF16(head string, low int) bool {
	if len(head)%2 != 0 || strings.IndexByte(head, 0) < 0 {
		return false
	}
	var ascii, lines int
	for i := 0; i < len(head); i += 2 {
		switch c := head[i+low]; {
		case head[i+1-low] != 0:
		case c == '\n':
			lines++
			ascii++
		case c == '\t', c == '\r', ' ' <= c && c <= '~':
			ascii++
		case c < ' ':
			return false // binary data
		}
	}
	return ascii > max(1, len(head)/4) || lines > 1 && 2*lines > strings.Count(head, "\n")
}
