package store

import (
	"os"
	"path/filepath"
	"strings"
)

// Stdio is the path of standard input and of standard output.
const Stdio = "-"

// A URL is a path in a remote store. As in Hadoop, it has no escapes, query or
// fragment: all that follows the host is the key.
type URL struct {
	Scheme string // in lower case
	Host   string // a bucket, or a name node
	Key    string // with no slash at either end
}

// ParseURL splits path, and reports whether it is the URL of a remote store.
func ParseURL(path string) (URL, bool) {
	scheme, rest, ok := strings.Cut(path, ":/")
	scheme = strings.ToLower(scheme)
	const letters = "abcdefghijklmnopqrstuvwxyz0123456789+"
	if !ok || len(scheme) < 2 || strings.Trim(scheme, letters) != "" || scheme == "file" { // C:/ is a drive
		return URL{}, false
	}
	u := URL{Scheme: scheme}
	if rest, ok = strings.CutPrefix(rest, "/"); ok {
		u.Host, rest, _ = strings.Cut(rest, "/")
	} else if packages[scheme] == "" {
		return URL{}, false
	}
	u.Key = strings.Trim(rest, "/")
	return u, true
}

func (u URL) String() string { return u.Scheme + "://" + u.Host + "/" + u.Key }

// Remote reports whether path is in a store that is reached over a network.
func Remote(path string) bool {
	_, ok := ParseURL(path)
	return ok
}

// Clean returns path in the form that back ends take: a file: URL becomes a
// local path, and another URL loses its trailing slash.
func Clean(path string) string {
	if u, ok := ParseURL(path); ok {
		return u.String()
	}
	for _, prefix := range []string{"file://localhost/", "file:///", "file:/"} {
		if rest, ok := strings.CutPrefix(path, prefix); ok {
			if filepath.VolumeName(rest) == "" {
				rest = "/" + rest
			}
			return filepath.FromSlash(rest)
		}
	}
	return path
}

// Join returns the path of the slash-separated name in dir. Unlike
// [filepath.Join] it keeps "..", which may follow a symbolic link.
func Join(dir, name string) string {
	separator := "/"
	if !Remote(dir) {
		separator, name = string(filepath.Separator), filepath.FromSlash(name)
	}
	if dir == "" || name == "" || os.IsPathSeparator(dir[len(dir)-1]) {
		return dir + name
	}
	return dir + separator + name
}

// Parent returns the folder that holds path, or path itself if it is a root.
func Parent(path string) string {
	u, ok := ParseURL(path)
	if !ok {
		return filepath.Dir(filepath.Clean(path))
	}
	u.Key = u.Key[:max(0, strings.LastIndexByte(u.Key, '/'))]
	return u.String()
}

// Within reports whether path is dir or lies below it, and returns the
// slash-separated way there, which is "." for dir itself. Symbolic links are
// followed, and neither path has to exist.
func Within(dir, path string) (rel string, ok bool) {
	if dir == Stdio || path == Stdio {
		return "", false
	}
	dir, path = canonical(dir), canonical(path)
	if dir == path {
		return ".", true
	}
	if rel, ok = strings.CutPrefix(path, strings.TrimSuffix(dir, "/")+"/"); ok {
		return rel, true
	}
	return "", false
}

// canonical returns the one slash-separated spelling of path.
func canonical(path string) string {
	u, ok := ParseURL(path)
	if !ok {
		return filepath.ToSlash(Resolve(Clean(path)))
	}
	if name := packages[u.Scheme]; name != "" {
		u.Scheme = name // s3a is s3
	}
	return u.String()
}

// Resolve makes a local path absolute, and follows the symbolic links in as
// much of it as exists.
func Resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		if filepath.IsAbs(resolved) {
			return resolved
		}
		if wd, err := os.Getwd(); err == nil && filepath.VolumeName(resolved) == "" && !os.IsPathSeparator(resolved[0]) {
			return filepath.Join(Resolve(wd), resolved) // the working folder may be reached through a link too
		}
	}
	dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if name == "" || path == "." {
		abs, _ := filepath.Abs(path) // fails only without a working folder, and then so does any use of path
		return abs
	}
	if dir == "" {
		dir = "."
	}
	return filepath.Join(Resolve(dir), name)
}

// Hidden reports whether listings skip a name, as Hadoop's do.
func Hidden(name string) bool {
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
}
