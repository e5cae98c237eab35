package store

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A glob is a folder, and a pattern for each level below it. Matching level by
// level lists only the folders that can hold a match.
type glob struct {
	base   string
	levels []string
}

const (
	wildcards       = `*?[\`
	maxAlternatives = 100_000
)

// parseGlob returns a glob for each alternative of a pattern.
func parseGlob(pattern string) ([]glob, error) {
	var root, rest string
	if u, ok := ParseURL(pattern); ok {
		root, rest = URL{Scheme: u.Scheme, Host: u.Host}.String(), u.Key
	} else {
		rest = strings.TrimLeft(filepath.ToSlash(pattern[len(filepath.VolumeName(pattern)):]), "/")
		root = pattern[:len(pattern)-len(rest)]
	}
	if !doublestar.ValidatePattern(rest) {
		return nil, fmt.Errorf("input %s does not exist, and is not a valid pattern", pattern)
	}
	var globs []glob
	for todo := []string{rest}; len(todo) > 0; todo = todo[1:] {
		if choices := firstBraces(todo[0]); choices != nil {
			todo = append(todo, choices...)
		} else {
			globs = append(globs, glob{root, strings.FieldsFunc(todo[0], func(r rune) bool { return r == '/' })})
		}
		if len(globs)+len(todo) > maxAlternatives {
			return nil, fmt.Errorf("input %s has more than %d alternatives", pattern, maxAlternatives)
		}
	}
	for i := range globs {
		for g := &globs[i]; len(g.levels) > 0 && isLiteral(g.levels[0]); g.levels = g.levels[1:] {
			g.base = Join(g.base, g.levels[0])
		}
	}
	return globs, nil
}

// firstBraces returns a pattern for each choice in the first {a,b} of a valid
// pattern, or nil if it has none. A choice may span levels, as in {a,sub/b}.
func firstBraces(pattern string) []string {
	var cuts []int
	for i, depth := 0, 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[':
			i += strings.IndexByte(pattern[i:], ']')
		case c == '{' && depth == 0, c == ',' && depth == 1:
			cuts, depth = append(cuts, i), 1
		case c == '{':
			depth++
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			cuts = append(cuts, i)
			choices := make([]string, len(cuts)-1)
			for j := range choices {
				choices[j] = pattern[:cuts[0]] + pattern[cuts[j]+1:cuts[j+1]] + pattern[i+1:]
			}
			return choices
		}
	}
	return nil
}

func isLiteral(level string) bool { return !strings.ContainsAny(level, wildcards) }

// matches reports whether a level of a glob selects name. A hidden name has to
// be spelled out.
func matches(level, name string) bool {
	if isLiteral(level) {
		return level == name
	}
	return !Hidden(name) && doublestar.MatchUnvalidated(level, name)
}
