package engine

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"path"
	"slices"
	"sync"

	"github.com/faro-mapreduce/faro/internal/store"
)

// A fileSet is the files of one output.
type fileSet struct {
	job    *Job
	id     int // its place among the job's
	folder folder
	format FileFormat
	stdout *partFile // holds all parts, if the output is standard output

	mu     sync.Mutex
	closed []writtenFile
}

// A writtenFile is a whole file of some fileSet.
type writtenFile struct {
	Set   int
	Place Place
	Size  int64
}

// A partFile is one open file of an output.
type partFile struct {
	io.WriteCloser // the format's
	file           countingWriter
	set            *fileSet
	place          Place
}

type countingWriter struct {
	io.WriteCloser
	n int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	n, err := w.WriteCloser.Write(p)
	w.n += int64(n)
	return n, err
}

func (s *fileSet) name(p Place) string {
	return path.Join(s.folder.sub, p.Folder, fmt.Sprintf("%s%05d%s", s.format.Prefix, p.Part, s.format.Suffix))
}

// create starts the part p.
func (s *fileSet) create(p Place) (io.WriteCloser, error) {
	if s.folder.root.isStdout() {
		return s.openStdoutPart()
	}
	return s.createFile(p)
}

func (s *fileSet) createFile(p Place) (*partFile, error) {
	file, err := s.folder.root.Create(s.name(p))
	if err != nil {
		return nil, err
	}
	f := &partFile{file: countingWriter{WriteCloser: file}, set: s, place: p}
	if f.WriteCloser, err = s.format.Open(&f.file); err != nil {
		return nil, cmp.Or(err, file.Close())
	}
	return f, nil
}

func (f *partFile) Close() error {
	err := cmp.Or(f.WriteCloser.Close(), f.file.Close())
	f.set.add(writtenFile{f.set.id, f.place, f.file.n})
	return err
}

func (s *fileSet) add(f writtenFile) {
	filePath := s.folder.root.path
	if !s.folder.root.isStdout() {
		filePath = store.Join(filePath, s.name(f.Place))
	}
	s.job.addFile(FileReport{filePath, f.Size})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = append(s.closed, f)
}

// adopt adds a file that a task's attempt wrote in another process.
func (s *fileSet) adopt(attempt string, f writtenFile) error {
	s.add(f)
	return s.folder.root.owned().Adopt(attempt, []string{s.name(f.Place)})
}

// writeGroup writes one whole file.
func (s *fileSet) writeGroup(step *Step, p Place, batches iter.Seq[[]byte]) {
	f, err := s.create(p)
	step.Must(err)
	defer func() { step.Must(f.Close()) }()
	for batch := range batches {
		step.Check()
		_, err := f.Write(batch)
		step.Must(err)
	}
}

// fillIn creates the parts that got no records, as Hadoop does.
func (s *fileSet) fillIn() error {
	if s.format.Lazy || slices.ContainsFunc(s.closed, func(f writtenFile) bool { return f.Place.Folder != "" }) {
		return nil
	}
	written := map[int]bool{}
	for _, f := range s.closed {
		written[f.Place.Part] = true
	}
	for part := range s.format.Parts {
		if written[part] {
			continue
		}
		f, err := s.create(Place{Part: part})
		if err != nil {
			return err
		}
		if err := f.Close(); err != nil {
			return err
		}
	}
	return nil
}
