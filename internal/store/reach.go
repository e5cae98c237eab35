package store

import (
	"context"
	"slices"
	"strings"
)

// Reaches returns the first pattern that names something inside output, or
// whose listing would look into output once it exists. A job with such an input
// would read its own result the next time, or replace what it reads.
func Reaches(patterns []string, output string) (pattern string, ok bool) {
	if output == Stdio {
		return "", false
	}
	for _, pattern := range patterns {
		output := spellLike(pattern, output)
		if pattern != Stdio && Remote(pattern) == Remote(output) && slices.ContainsFunc(starts(Clean(pattern)), func(g glob) bool { return g.reaches(output) }) {
			return pattern, true
		}
	}
	return "", false
}

// An addressed back end may go by several hosts, as hdfs:/// and hdfs://name/ do.
type addressed interface {
	// Address is the same for all of them, or empty.
	Address() string
}

// spellLike returns path with the scheme and host of model, if those lead to the
// same place as its own.
func spellLike(model, path string) string {
	m, _ := ParseURL(model)
	p, remote := ParseURL(path)
	if !remote || m.Host == p.Host || packages[m.Scheme] != packages[p.Scheme] || address(path) == "" || address(model) != address(path) {
		return path
	}
	m.Key = p.Key
	return m.String()
}

func address(path string) string {
	backend, _ := For(context.Background(), path) // an error is left for List or the output to report
	if a, ok := backend.(addressed); ok {
		return a.Address()
	}
	return ""
}

// starts returns the places where a listing of pattern begins, or goes on
// through a symbolic link. Errors are left for List to report.
func starts(pattern string) []glob {
	globs, _ := parseGlob(pattern)
	globs = append(globs, glob{base: pattern})
	if Remote(pattern) {
		return globs
	}
	l, _ := list(context.Background(), pattern)
	return append(globs, l.links...)
}

func (g glob) reaches(output string) bool {
	if _, ok := Within(output, g.base); ok {
		return true
	}
	rel, ok := Within(g.base, output)
	if !ok {
		return false
	}
	for i, name := range strings.Split(rel, "/") {
		if i < len(g.levels) && !matches(g.levels[i], name) || i >= len(g.levels) && Hidden(name) {
			return false
		}
	}
	return true
}
