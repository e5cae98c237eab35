package faro_test

import (
	"fmt"
	"testing"

	"github.com/faro-mapreduce/faro"
)

func writeOneLine(job *faro.Job) error {
	faro.WriteText(faro.FromSlice(job, []string{"new"}), job.Output)
	return nil
}

func TestOverwriteRejectsUserFilesWithPartLikeNames(t *testing.T) {
	for _, name := range []string{
		"summary-m-202401.csv", "summary-m-202401", "summary-r-20240131.gz", "summary-m-012024", "zip-m-90210",
		"summary-m-00001.csv", "part-202401", "part-r-20240131", "part-r-00000.csv", "part-r-00000.gz",
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			s.write(tree{"out/_SUCCESS": "", "out/part-r-00000": "old\n", "out/" + name: "user data"})
			s.Overwrite = true
			_ = s.fails(writeOneLine, name, "-overwrite replaces only")
		})
	}
}

func TestOverwriteReplacesOutputsOfKnownWriters(t *testing.T) {
	for writer, names := range map[string][]string{
		"faro":             {"part-r-00000.csv.gz", "part-r-00001.csv.gz", "_rejected", "a/part-m-00000.parquet", "k=1/part-r-41234.csv.gz"},
		"faro stream":      {"part-00000.deflate", "part-00007.deflate"},
		"Spark":            {"part-00000", ".part-00000.crc", "._SUCCESS.crc"},
		"Hadoop":           {"part-r-00000", "errors-m-00042", ".errors-m-00042.crc", "2024/my_totals-r-00003.gz"},
		"Hadoop, lazy":     {"events-r-00001.snappy.parquet", "users-m-00000.avro"},
		"Hadoop, 10k maps": upTo(10_002, func(i int) string { return fmt.Sprintf("errors-m-%05d", i) }),
	} {
		t.Run(writer, func(t *testing.T) {
			s := newSandbox(t)
			s.write(tree{"out/_SUCCESS": ""})
			for _, name := range names {
				s.write(tree{"out/" + name: ""})
			}
			s.Overwrite, s.DropFolders = true, true
			s.run(writeOneLine)
			s.equal(s.read("out"), tree{"_SUCCESS": "", "part-m-00000": "new\n"})
		})
	}
}
