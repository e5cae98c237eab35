package bucket

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var escape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`__0x[0-7]?[0-9a-f]__`) })

// Unescape undoes, in the URL of a request, what gocloud.dev's drivers do to some
// characters of a key. They would turn "t=12%3A00" into "t=12__0x25__3A00", a
// name that no other program writes or looks for.
func Unescape(u *url.URL) {
	if strings.Contains(u.Path, "__0x") || strings.Contains(u.RawQuery, "__0x") {
		u.RawPath, u.RawQuery = UnescapeText(u.EscapedPath()), UnescapeText(u.RawQuery)
		u.Path, _ = url.PathUnescape(u.RawPath) // it was valid, and has only gained escapes
	}
}

// UnescapeText is [Unescape] for a URL as text.
func UnescapeText(s string) string {
	return escape().ReplaceAllStringFunc(s, func(escaped string) string {
		c, _ := strconv.ParseUint(strings.Trim(escaped, "_"), 0, 8) // the pattern allows nothing else
		if c == '/' {
			return "/"
		}
		return url.QueryEscape(string(rune(c)))
	})
}
