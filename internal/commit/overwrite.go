package commit

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"

	"github.com/faro-mapreduce/faro/internal/store"
)

// rejected is the file or folder that holds a job's bad records.
const rejected = "_rejected"

// check returns an error unless the output's place is free or may be taken, and
// reports whether there is something to replace. staged holds the new files, and
// is nil while they are not known.
func check(ctx context.Context, s stage, options Options, staged map[string]string) (replace bool, err error) {
	taken, files, err := s.occupant(ctx)
	switch {
	case err != nil || !taken:
		return false, err
	case !options.Overwrite:
		return false, fmt.Errorf("%w; choose another, or replace it with -overwrite", ErrExists)
	}
	return true, checkReplaceable(files, options, staged)
}

func checkReplaceable(existing iter.Seq2[store.Entry, error], options Options, staged map[string]string) error {
	directories, classifier := foldersOf(maps.Keys(staged)), newFileClassifier(staged)
	fileCount, hasSuccess := 0, false
	for file, err := range existing {
		if err != nil {
			return err
		}
		if !classifier.isJobFile(file) {
			return newUserFileError(file.Name)
		}
		if dir := path.Dir(file.Name); staged != nil && !options.DropFolders && !directories[dir] && dir != rejected {
			return fmt.Errorf("%w and holds the folder %q, which this run did not write; -drop-folders lets -overwrite drop it", ErrExists, dir)
		}
		fileCount, hasSuccess = fileCount+1, hasSuccess || file.Name == store.Success
	}
	// A job with that many tasks writes about as many files.
	if classifier.maxAmbiguousIndex > fileCount {
		return newUserFileError(classifier.maxAmbiguousName)
	}
	if fileCount > 0 && !hasSuccess {
		return fmt.Errorf("%w and has no %s; -overwrite replaces only a job's finished output", ErrExists, store.Success)
	}
	return nil
}

func newUserFileError(name string) error {
	return fmt.Errorf("%w and holds %q; -overwrite replaces only a job's output with nothing else in it", ErrExists, name)
}

// A fileClassifier distinguishes a job's files from a user's in one existing output.
type fileClassifier struct {
	extensions        []string          // allowed for parts; nil allows any
	suffixes          map[string]string // of the parts in each directory
	maxAmbiguousIndex int
	maxAmbiguousName  string
}

// newFileClassifier also allows the extensions of the staged files, and so allows
// any while staged is nil.
func newFileClassifier(staged map[string]string) *fileClassifier {
	c := &fileClassifier{suffixes: map[string]string{}}
	if staged != nil {
		c.extensions = slices.Clone(partExtensions)
		for name := range staged {
			c.extensions = append(c.extensions, getExtensions(path.Base(name))...)
		}
		slices.Sort(c.extensions)
		c.extensions = slices.Compact(c.extensions)
	}
	return c
}

func (c *fileClassifier) isJobFile(file store.Entry) bool {
	name := trimChecksumName(file.Name)
	if base := path.Base(name); base == store.Success || base == rejected {
		return !file.Link
	}
	part, ok := parsePartName(name)
	if !ok || file.Link {
		return false
	}
	if part.isIndexAmbiguous() && part.index > c.maxAmbiguousIndex {
		c.maxAmbiguousIndex, c.maxAmbiguousName = part.index, file.Name
	}
	if part.isNamedOutput {
		return part.hasOnlyExtensions(hadoopExtensions)
	}
	// One directory has one format, so part-r-00000.gz beside part-r-00000 is a copy.
	if suffix, found := c.suffixes[path.Dir(name)]; found {
		return suffix == part.suffix
	}
	c.suffixes[path.Dir(name)] = part.suffix
	return c.extensions == nil || part.hasOnlyExtensions(c.extensions)
}

// foldersOf returns "." and every folder on the way to the named files.
func foldersOf(names iter.Seq[string]) map[string]bool {
	folders := map[string]bool{".": true}
	for name := range names {
		for dir := path.Dir(name); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	return folders
}
