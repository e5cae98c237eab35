package engine

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// route returns in with each record's place in an output changed by the function
// that open returns for a task.
func route[T any](in *Flow[T], label Label, open func(s *Step) func(v T)) *Flow[T] {
	out := Transform(in, label, func(s *Step, emit func(T)) func(T) {
		move := open(s)
		return func(v T) {
			before := s.Place
			move(v)
			emit(v)
			s.Place = before
		}
	})
	out.scatters, out.job.routed = true, true
	out.prepare = func() error {
		if !(*node)(out).reaches(func(n *node) bool { return n.role == sinkRole && !n.regroups }) {
			return fmt.Errorf("%v has no effect, since a shuffle follows it: use it on the dataset that you write", label)
		}
		return nil
	}
	return out
}

// Partition returns in with each record in the part that choose gives it.
func Partition[T any](in *Flow[T], label Label, choose func(v T, parts int) (int, error)) *Flow[T] {
	out := route(in, label, func(s *Step) func(T) {
		return func(v T) {
			var err error
			if s.Place.Part, err = choose(v, in.job.Config.Parts); err != nil {
				s.Fail(err)
			}
		}
	})
	out.ordered = true
	return out
}

const (
	maxFolderName = 255
	// noValue is how Hive, Spark and DuckDB name the folder of a missing value.
	noValue = "__HIVE_DEFAULT_PARTITION__"
)

// InFolders returns in with each record one folder deeper, in column=value.
func InFolders[T any](in *Flow[T], label Label, column string, value func(T) string) *Flow[T] {
	if column == "" || strings.ContainsAny(column[:1], "._") || string(appendEscaped(nil, column)) != column {
		in.job.Refuse(label, fmt.Errorf("%q cannot name a column: use letters and digits", column))
	}
	out := route(in, label, func(s *Step) func(T) {
		var path []byte
		known := map[string]string{}
		return func(v T) {
			if path = append(path[:0], s.Place.Folder...); len(path) > 0 {
				path = append(path, '/')
			}
			start, text := len(path), value(v)
			if path = append(append(path, column...), '='); text == "" {
				path = append(path, noValue...)
			}
			if path = appendEscaped(path, text); len(path)-start > maxFolderName {
				s.Fail(fmt.Errorf("the folder for %s would have a name of over %d bytes", Quote(text), maxFolderName))
			}
			folder, ok := known[string(path)]
			if !ok {
				if len(known) >= 1<<14 {
					clear(known)
				}
				folder = string(path)
				known[folder] = folder
			}
			s.Place.Folder = folder
		}
	})
	out.inFolders = true
	return out
}

// appendEscaped writes as %XX, which is how Hive does it, each byte that means
// something in a path, a glob or a URL on some system.
func appendEscaped(dst []byte, text string) []byte {
	for i := 0; i < len(text); {
		r, n := utf8.DecodeRuneInString(text[i:])
		droppedByWindows := i+n == len(text) && (r == '.' || r == ' ')
		if r < ' ' || r == 0x7f || r == utf8.RuneError && n == 1 || droppedByWindows || strings.ContainsRune(`"#%'*/:<=>?[\]^{|}`, r) {
			dst = fmt.Appendf(dst, "%%%02X", text[i])
		} else {
			dst = append(dst, text[i:i+n]...)
		}
		i += n
	}
	return dst
}
