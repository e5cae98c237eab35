//go:build unix

package main

import (
	"archive/zip"
	"errors"
	"strings"
	"testing"
	"testing/fstest"
)

func TestStreamDuplicateFiles(t *testing.T) {
	var archive strings.Builder
	writer := zip.NewWriter(&archive)
	if err := errors.Join(writer.AddFS(fstest.MapFS{"data": {Data: []byte("k\tv\n")}}), writer.Close()); err != nil {
		t.Fatal(err)
	}
	files := map[string]string{"lib/data": "k\tv\n", "lib/pack.zip": archive.String(), "other/data": "other\n"}
	buildJob := func(options, path string) streamJob {
		return streamJob{files: files, args: append(strings.Fields(options), "-mapper", "cat "+path)}
	}
	for options, path := range map[string]string{
		"-files lib/data,lib/data":                                    "data",
		"-files lib/data -files ./other/../lib/data#data":             "data",
		"-files lib/data#a,lib/data#b,lib/data#a":                     "b",
		"-files lib,lib/":                                             "lib/data",
		"-file lib/data -file lib/data":                               "data",
		"-files lib/data -file lib/data -cacheFile lib/data":          "data",
		"-files lib/data -D mapreduce.job.cache.files=lib/data":       "data",
		"-files lib/data -archives lib/data":                          "data",
		"-archives lib/pack.zip,lib/pack.zip":                         "pack.zip/data",
		"-archives lib/pack.zip#pack -cacheArchive lib/pack.zip#pack": "pack/data",
	} {
		buildJob(options, path).expectOutput(t, "k\tv\n")
	}
	streamJob{files: files, args: []string{"-archives", "lib/pack.zip", "-files", "lib/pack.zip", "-mapper", "head -c 2 pack.zip"}}.expectOutput(t, "PK\t\n")
	buildJob("-files lib/data,other/data", "data").expectFailure(t, "other/data", "already named data")
}
