package engine

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
)

// A Label names a node for people: what it does, and where the program made it.
type Label struct {
	Op   string `json:"op"`
	Site string `json:"site,omitempty"`
}

// Here labels op with the nearest caller outside faro's own packages.
func Here(op string) Label {
	var pcs [12]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])])
	for {
		f, more := frames.Next()
		if !ownFrame(f) {
			return Label{op, fmt.Sprintf("%s:%d", filepath.Base(f.File), f.Line)}
		}
		if !more {
			return Label{Op: op}
		}
	}
}

const modulePath = "github.com/faro-mapreduce/faro"

func ownFrame(f runtime.Frame) bool {
	name, ours := strings.CutPrefix(f.Function, modulePath)
	return ours && !strings.HasPrefix(name, "/examples/") && !strings.HasSuffix(f.File, "_test.go")
}

func (l Label) String() string {
	if l.Site == "" {
		return l.Op
	}
	return l.Op + " at " + l.Site
}
