package faro

import (
	"slices"

	"github.com/faro-mapreduce/faro/internal/engine"
)

// Config holds what [Main] takes from the command line. Any field may be left zero.
type Config struct {
	// Inputs and Output become the [Job]'s.
	Inputs []string
	Output string

	// Memory is the budget in bytes for what faro holds, from 64 MiB up. Runs that
	// have none share half of what the machine or its cgroup allows.
	Memory int64
	// Threads is the most to use; by default, all cores.
	Threads int
	// Parts is the number of files in each output; by default, one.
	Parts int
	// TempDir is where data spills; by default, the user's cache folder.
	TempDir string
	// Compress names the outputs' codec: gzip, zstd, bzip2, snappy, lz4 or deflate.
	Compress string

	// Overwrite replaces an earlier job's output, once the new one is complete.
	Overwrite bool
	// DropFolders lets Overwrite drop subfolders that this run did not write.
	DropFolders bool
	// SkipBad is how many input records may fail without failing the job. They
	// are listed in the output's _rejected file.
	SkipBad int64
	// VerifyCombiner checks combiners on every key and not on a sample, by
	// reducing with and without them.
	VerifyCombiner bool
	// Sample reads only so many records of each input.
	Sample int64
}

func (c Config) engine() engine.Config {
	return engine.Config{
		Inputs: slices.Clone(c.Inputs), Output: c.Output,
		Memory: c.Memory, Threads: c.Threads, Parts: c.Parts, TempDir: c.TempDir, Compress: c.Compress,
		Overwrite: c.Overwrite, DropFolders: c.DropFolders,
		SkipBad: c.SkipBad, VerifyCombiner: c.VerifyCombiner, Sample: c.Sample,
	}
}
