package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strings"

	"github.com/faro-mapreduce/faro/internal/report"
	"github.com/faro-mapreduce/faro/internal/store"
)

// checkFiles refuses, before any work is done, a report or profile that could not
// be written, or only at the cost of something else.
func (o *Options) checkFiles() error {
	if o.Report != "" {
		if reportFormat(o.Report) == nil {
			return fmt.Errorf("-report %s: the name must end in .html or .json", o.Report)
		}
		if err := o.checkFile(o.Report, report.Recognize, "it exists, and is not a faro report"); err != nil {
			return fmt.Errorf("-report %s: %w", o.Report, err)
		}
	}
	if o.CPUProfile != "" {
		// A profile is gzip, like many an input, so its name has to vouch for it too.
		isProfile := func(head []byte) bool {
			return bytes.HasPrefix(head, []byte("\x1f\x8b")) && !slices.Contains([]string{".gz", ".tgz"}, filepath.Ext(strings.TrimSuffix(o.CPUProfile, ".pb.gz")))
		}
		if err := o.checkFile(o.CPUProfile, isProfile, "it exists, and is not a profile"); err != nil {
			return fmt.Errorf("-cpuprofile %s: %w", o.CPUProfile, err)
		}
	}
	return nil
}

// checkFile lets a file replace only one of its own kind, since a flag that lacks
// its value takes the first input for it.
func (o *Options) checkFile(path string, sameKind func(head []byte) bool, otherKind string) error {
	if store.Remote(path) {
		return errors.New("it must be a local file")
	}
	if _, inside := store.Within(o.Output, path); inside && o.Output != "" {
		return errors.New("it is inside the output, which holds only the job's result")
	}
	if pattern, ok := store.Reaches(o.Inputs, path); ok {
		return fmt.Errorf("it would be read as part of the input %s", pattern)
	}
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		return errors.Join(f.Close(), os.Remove(path))
	}
	if errors.Is(err, fs.ErrExist) {
		f, err = os.OpenFile(path, os.O_RDWR, 0)
	}
	if err != nil {
		return errors.Unwrap(err) // the caller names the file
	}
	defer func() { _ = f.Close() }() // it was only read
	if info, err := f.Stat(); err != nil || info.Size() == 0 {
		return err
	}
	head, err := io.ReadAll(io.LimitReader(f, 64))
	if err == nil && !sameKind(head) {
		return errors.New(otherKind)
	}
	return err
}

func reportFormat(path string) func(report.Run) []byte {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".html":
		return report.HTML
	case ".json":
		return report.JSON
	}
	return nil
}

func (o *Options) writeReport(r report.Run) error {
	if o.Report == "" {
		return nil
	}
	return os.WriteFile(o.Report, reportFormat(o.Report)(r), 0o666)
}

// startProfile profiles the process until stop is called, if that was asked for.
func (o *Options) startProfile() (stop func() error) {
	if o.CPUProfile == "" {
		return func() error { return nil }
	}
	var profile bytes.Buffer
	if err := pprof.StartCPUProfile(&profile); err != nil { // the program is profiling itself
		return func() error { return err }
	}
	return func() error {
		pprof.StopCPUProfile()
		return os.WriteFile(o.CPUProfile, profile.Bytes(), 0o666)
	}
}
