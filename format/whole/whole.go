// Package whole reads each file as one record, keyed by its path.
//
// A file has to fit the job's limit on a record, which grows with its memory.
package whole

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/input"
	"github.com/faro-mapreduce/faro/internal/raw"
	"github.com/faro-mapreduce/faro/internal/store"
)

// Bytes returns the files that paths name, exactly as they are stored.
func Bytes(job *faro.Job, paths []string) faro.Dataset[faro.Pair[string, []byte]] {
	return read(engine.JobOf(job.Context()), engine.Here("whole.Bytes"), paths, func(t *engine.Task, f store.File) ([]byte, error) {
		file, err := store.Open(t.Context(), f)
		if err != nil {
			return nil, err
		}
		data, err := readAll(t, f, file.Section(0, f.Size))
		return data, cmp.Or(err, file.Close())
	})
}

// Text returns the files that paths name as text: decompressed as their names
// say, and without a byte order mark. The encoding is a name for
// [faro.Encoding], or "" to leave the bytes as they are.
func Text(job *faro.Job, paths []string, encoding string) faro.Dataset[faro.Pair[string, string]] {
	j, label := engine.JobOf(job.Context()), engine.Here("whole.Text")
	j.Refuse(label, input.Options{Encoding: encoding}.Check())
	return read(j, label, paths, func(t *engine.Task, f store.File) (string, error) {
		text, err := input.Decoded(t.Context(), f, encoding)
		if err != nil {
			return "", err
		}
		data, err := readAll(t, f, text)
		return strings.TrimPrefix(raw.String(data), "\ufeff"), err
	})
}

func read[V any](j *engine.Job, label engine.Label, paths []string, load func(*engine.Task, store.File) (V, error)) faro.Dataset[faro.Pair[string, V]] {
	return faro.Dataset[faro.Pair[string, V]](engine.Files(j, label, paths, engine.FileReader[faro.Pair[string, V]]{
		Range: func(t *engine.Task, f store.File, _, _ int64, emit func(faro.Pair[string, V])) error {
			content, err := load(t, f)
			if err == nil {
				t.Record(0, "")
				emit(faro.Pair[string, V]{Key: f.Path, Value: content})
			}
			return err
		},
	}).Handle())
}

// readAll reads and closes r, which holds the content of f.
func readAll(t *engine.Task, f store.File, r io.ReadCloser) ([]byte, error) {
	limit := int64(t.Job().Limits.Record)
	data := bytes.NewBuffer(make([]byte, 0, min(f.Size, limit)+bytes.MinRead))
	n, err := data.ReadFrom(io.LimitReader(r, limit+1))
	if n > limit {
		err = fmt.Errorf("%s: the file is over the limit of %s for one record", f.Path, humanize.IBytes(uint64(limit)))
	}
	return data.Bytes(), cmp.Or(err, r.Close())
}
