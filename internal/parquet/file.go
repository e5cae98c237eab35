// Package parquet turns the pages that parquet-go reads into structs or text.
package parquet

import (
	"context"
	"errors"
	"fmt"

	pq "github.com/parquet-go/parquet-go"

	"github.com/faro-mapreduce/faro/internal/store"
)

// Magic starts and ends every Parquet file.
const Magic = "PAR1"

// A File is an open file. Its zero value is a closed one.
type File struct {
	*pq.File
	Listed store.File
	reader store.Reader
}

// Open reads the footer of listed. Close must follow, also after an error.
func (f *File) Open(ctx context.Context, listed store.File) error {
	if listed.Size < 0 {
		return errors.New("a Parquet file is read from its end, so it cannot come through a pipe")
	}
	reader, err := store.Open(ctx, listed)
	if err != nil {
		return err
	}
	f.reader = reader
	readSize := 64 << 10
	if store.Remote(listed.Path) {
		readSize = 1 << 20
	}
	return Guard(func() error {
		file, err := pq.OpenFile(reader, listed.Size, pq.SkipPageIndex(true), pq.SkipBloomFilters(true), pq.ReadBufferSize(readSize))
		if err != nil {
			return fmt.Errorf("cannot be read as Parquet: %w", err)
		}
		var rows int64
		for _, group := range file.RowGroups() {
			rows += max(group.NumRows(), 0)
		}
		if rows != file.NumRows() {
			return fmt.Errorf("the file is damaged: it states %d rows, but its row groups have %d", file.NumRows(), rows)
		}
		f.File, f.Listed = file, listed
		return nil
	})
}

// Close closes the file, if it is open.
func (f *File) Close() error {
	reader := f.reader
	if *f = (File{}); reader == nil {
		return nil
	}
	return reader.Close()
}
