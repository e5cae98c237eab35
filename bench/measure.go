package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A trial is one run of a workload by one tool.
type trial struct {
	*bench
	workload
	in  []string
	out string // a folder that does not exist yet
	tmp string // an empty folder
}

// A sample is what a trial cost.
type sample struct {
	wall, cpu time.Duration
	rss       int64 // peak resident bytes
}

// A result holds the median samples of one workload.
type result struct {
	name   string
	bytes  int64 // of input
	floor  time.Duration
	byTool map[string]sample
}

// timeWorkload lets the tools take turns, so that a slow spell of the machine
// falls on all of them. Every output is compared with the first.
func (b *bench) timeWorkload(ctx context.Context, w workload, tools []peer) (result, error) {
	r := result{name: w.name, byTool: map[string]sample{}}
	in, err := b.inputs(ctx, w)
	if err != nil {
		return r, err
	}
	dir := filepath.Join(b.scratch, "trials")
	defer os.RemoveAll(dir) //nolint:errcheck // What is left goes with the scratch folder.
	first := filepath.Join(dir, "first")

	samples := map[string][]sample{}
	var floors []sample
	for round := range b.runs {
		for _, p := range tools {
			if !p.takes(w) || p.once && round > 0 {
				continue
			}
			t := trial{b, w, in, filepath.Join(dir, "out"), filepath.Join(dir, "tmp")}
			if len(samples) == 0 {
				t.out = first
			}
			s, err := t.measure(ctx, p)
			if err != nil {
				return r, fmt.Errorf("%s: %w", p, err)
			}
			log.Printf("%-14s %-8s %7.2f s, %7.2f s of CPU", w, p, s.wall.Seconds(), s.cpu.Seconds())
			samples[p.name] = append(samples[p.name], s)
			if t.out == first {
				continue
			}
			if err := compareOutputs(first, t.out, w.agree); err != nil {
				return r, fmt.Errorf("%s differs from the first answer: %w", p, err)
			}
		}
		if len(samples) == 0 {
			return r, errors.New("none of the chosen tools runs it")
		}
		s, err := floor(in, first, filepath.Join(dir, "floor"))
		if err != nil {
			return r, err
		}
		floors = append(floors, s)
	}
	for name, all := range samples {
		r.byTool[name] = median(all)
	}
	r.floor = median(floors).wall
	r.bytes, err = sizeOf(in)
	return r, err
}

// measure runs p with the input in the page cache, and adds the time it takes
// to get p's output onto the disk.
func (t trial) measure(ctx context.Context, p peer) (sample, error) {
	if err := errors.Join(os.RemoveAll(t.out), os.RemoveAll(t.tmp), os.MkdirAll(t.tmp, 0o777), readAll(t.in)); err != nil {
		return sample{}, err
	}
	s, err := p.run(ctx, t)
	if err != nil {
		return s, err
	}
	start := time.Now()
	paths, err := parts(t.out)
	for _, path := range append(paths, t.out) {
		err = errors.Join(err, syncFile(path))
	}
	s.wall += time.Since(start)
	if t.cluster != nil && !sorts(t.workload) && err == nil {
		err = t.mergeParts(ctx)
	}
	return s, err
}

// floor times one thread that only reads the inputs, then writes and syncs as
// many bytes as the folder out holds.
func floor(in []string, out, scratch string) (sample, error) {
	paths, err := parts(out)
	left, sizeErr := sizeOf(paths)
	if err := errors.Join(err, sizeErr); err != nil {
		return sample{}, err
	}
	start := time.Now()
	if err := readAll(in); err != nil {
		return sample{}, err
	}
	f, err := os.Create(scratch)
	if err != nil {
		return sample{}, err
	}
	block := slices.Repeat([]byte("faro"), 1<<18)
	for ; left > 0 && err == nil; left -= int64(len(block)) {
		_, err = f.Write(block[:min(left, int64(len(block)))])
	}
	err = errors.Join(err, f.Sync(), f.Close())
	s := sample{wall: time.Since(start)}
	return s, errors.Join(err, os.Remove(scratch))
}

// median returns the sample with the middle time, the slower if there are two.
func median(samples []sample) sample {
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
	return samples[len(samples)/2]
}

func readAll(paths []string) error {
	block := make([]byte, 1<<18)
	for _, path := range paths {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		for err == nil {
			_, err = f.Read(block)
		}
		if closeErr := f.Close(); closeErr != nil || !errors.Is(err, io.EOF) {
			return errors.Join(err, closeErr)
		}
	}
	return nil
}

func sizeOf(paths []string) (total int64, _ error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return 0, err
		}
		total += info.Size()
	}
	return total, nil
}

func syncFile(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
