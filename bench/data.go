package main

import (
	"context"
	"errors"
	"hash/crc64"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

// dataVersion is part of the data's path. Raise it when a generator changes.
const dataVersion = "1"

// A dataset is an input file that depends on nothing but its name and size.
type dataset struct {
	name   string
	header string
	// line appends one line, without its end, or nothing when there are no more.
	line func(b []byte, g *generator) []byte
	// from is the CSV dataset that DuckDB turns into this Parquet one.
	from *dataset
}

// A generator is what a dataset makes its lines from.
type generator struct {
	*rand.Rand
	size uint64 // of the file, in bytes
	row  uint64
}

// perGB scales a count to the size of the file.
func (g *generator) perGB(n uint64) uint64 { return max(1, g.size/1000*n/1e6) }

// write writes whole lines until there are size bytes or more.
func (d dataset) write(w io.Writer, size uint64) error {
	seed := crc64.Checksum([]byte(d.name), crc64.MakeTable(crc64.ISO))
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), size: size}
	const block = 1 << 20
	b := append(make([]byte, 0, 2*block), d.header...)
	for written := uint64(0); written+uint64(len(b)) < size; g.row++ {
		before := len(b)
		if b = d.line(b, g); len(b) == before {
			break
		}
		if b = append(b, '\n'); len(b) >= block {
			if _, err := w.Write(b); err != nil {
				return err
			}
			written, b = written+uint64(len(b)), b[:0]
		}
	}
	_, err := w.Write(b)
	return err
}

func (b *bench) inputs(ctx context.Context, w workload) ([]string, error) {
	var paths []string
	for _, d := range w.data {
		path, err := b.file(ctx, d)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// file returns the path of d, which it generates unless an earlier run has.
func (b *bench) file(ctx context.Context, d dataset) (string, error) {
	path := filepath.Join(b.dir, "data-v"+dataVersion, strconv.FormatUint(b.size, 10), d.name)
	if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
		return path, err
	}
	log.Printf("generating %s", d.name)
	draft := filepath.Join(b.scratch, d.name)
	if err := errors.Join(b.generate(ctx, d, draft), ctx.Err()); err != nil {
		return "", err
	}
	if err := errors.Join(syncFile(draft), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return "", err
	}
	return path, os.Rename(draft, path)
}

func (b *bench) generate(ctx context.Context, d dataset, path string) error {
	if d.from != nil {
		return b.toParquet(ctx, *d.from, path)
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(d.write(f, b.size), f.Close())
}

func (b *bench) toParquet(ctx context.Context, d dataset, path string) error {
	csv, err := b.file(ctx, d)
	if err != nil {
		return err
	}
	if _, err := b.pipInstall(ctx, "duckdb"); err != nil {
		return err
	}
	const convert = "import duckdb, sys; duckdb.read_csv(sys.argv[1]).write_parquet(sys.argv[2])"
	_, err = output(command(ctx, b.python(), "-c", convert, csv, path))
	return err
}
