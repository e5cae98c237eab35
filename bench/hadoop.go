package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// The streaming jar is versioned separately, as it is not available for every Hadoop release.
const hadoopVersion, streamingVersion = "3.5.0", "3.4.2"

func (b *bench) hadoopJars() string {
	return filepath.Join(b.dir, "hadoop-"+hadoopVersion+"-streaming-"+streamingVersion)
}

func (b *bench) hadoopClassPath() string {
	return b.binary("classes") + string(os.PathListSeparator) + filepath.Join(b.hadoopJars(), "*")
}

func buildHadoop(ctx context.Context, b *bench, _ []workload) (string, error) {
	if _, err := output(command(ctx, "mvn", "--batch-mode", "--quiet", "--file", b.source("hadoop/pom.xml"),
		"-Dhadoop.version="+hadoopVersion, "-Dstreaming.version="+streamingVersion,
		"-DoutputDirectory="+b.hadoopJars(), "-Dscratch="+b.scratch, "dependency:copy-dependencies")); err != nil {
		return "", err
	}
	if _, err := output(command(ctx, "javac", "-cp", b.hadoopClassPath(), "-d", b.binary("classes"), b.source("hadoop/Jobs.java"))); err != nil {
		return "", err
	}
	java, err := firstLine(command(ctx, "java", "--version"))
	return fmt.Sprintf("%s with Streaming %s, %s", hadoopVersion, streamingVersion, java), err
}

// runHadoop runs a map task on each thread, with a sort buffer large enough to
// spill seldom, and one reducer.
func runHadoop(ctx context.Context, t trial) (sample, error) {
	size, err := sizeOf(t.in)
	if err != nil {
		return sample{}, err
	}
	split := min(size/int64(t.threads)+1, 256<<20)
	class, job := "Jobs", t.files(t.job)
	if t.streams() {
		class, job = "org.apache.hadoop.streaming.HadoopStreaming", t.streamFlags()
	}
	args := []string{"-Xmx" + jvmHeap(), "-XX:+UseParallelGC", "-cp", t.hadoopClassPath(), class}
	for property, value := range map[string]any{
		"hadoop.tmp.dir":                                t.tmp,
		"mapreduce.jobtracker.staging.root.dir":         t.tmp,
		"io.file.buffer.size":                           128 << 10,
		"mapreduce.local.map.tasks.maximum":             t.threads,
		"mapreduce.input.fileinputformat.split.minsize": split,
		"mapreduce.task.io.sort.mb":                     min(2*split>>20+16, 512),
		"mapreduce.task.io.sort.factor":                 100,
		"mapreduce.client.completion.pollinterval":      50,
		"mapreduce.client.progressmonitor.pollinterval": 50,
	} {
		args = append(args, "-D", fmt.Sprintf("%s=%v", property, value))
	}
	cmd := command(ctx, "java", append(args, job...)...)
	cmd.Dir = t.source("scripts")
	return timed(cmd)
}
