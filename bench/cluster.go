package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pbnjay/memory"

	"github.com/faro-mapreduce/faro/internal/spark/loopback"
)

// clusterDefaults replace the flags' usual defaults under -cluster.
var clusterDefaults = map[string]string{"workloads": "words,urls,sort", "peers": "spark", "runs": "1"}

// startCluster starts two workers that share the threads.
func (b *bench) startCluster(ctx context.Context) (err error) {
	if _, err := b.pipInstall(ctx, "pyspark"); err != nil {
		return err
	}
	b.cluster, err = loopback.Start(ctx, filepath.Join(b.dir, "venv"), filepath.Join(b.scratch, "cluster"), b.workerCores())
	return err
}

func (b *bench) workerCores() int { return max(b.threads/loopback.Workers, 1) }

// faroOnCluster are faro's flags. Its executors keep Spark's default heap.
func (b *bench) faroOnCluster() []string {
	return []string{
		"-runner", "spark", "-master", b.cluster.URL,
		"-spark-conf", "spark.ui.enabled=false", "-spark-conf", fmt.Sprint("spark.executor.cores=", b.workerCores()),
	}
}

// sparkOnCluster are spark-submit's flags. The executors share half of the machine's memory.
func (b *bench) sparkOnCluster() []string {
	return []string{
		"--master", b.cluster.URL,
		"--executor-memory", fmt.Sprintf("%dm", memory.TotalMemory()/2/uint64(loopback.Workers)>>20),
		"--conf", "spark.executor.extraJavaOptions=-XX:+UseParallelGC",
	}
}

// mergeParts turns an output of sorted parts into one part, so that it can be
// compared with an output that was divided by another hash.
func (t trial) mergeParts(ctx context.Context) error {
	paths, err := parts(t.out)
	if err != nil {
		return err
	}
	if _, err := timed(command(ctx, "sort", append([]string{"-m", "-T", t.tmp, "-o", filepath.Join(t.out, "part-merged")}, paths...)...)); err != nil {
		return err
	}
	for _, path := range paths {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}
