//go:build interop

package stores

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colinmarc/hdfs/v2"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/store/storetest"
	"github.com/faro-mapreduce/faro/interop/internal/hadoop"
	"github.com/faro-mapreduce/faro/interop/internal/servers"
)

func testHDFS(t *testing.T) {
	server := servers.HDFS(t)
	storetest.Run(t, server.URL)
	storetest.Faults(t, server.URL)
	storetest.TransactionFaults(t, server.URL)

	t.Run("JobsThatHadoopReads", func(t *testing.T) {
		want := testJobs(t, "hdfs://mini/faro/jobs")
		classes := hadoop.Classes(os.Getenv("HADOOP_CONF_DIR")+string(os.PathListSeparator)) + hadoop.Jars(t)
		got := hadoop.Output(t, classes.Java(t, "org.apache.hadoop.fs.FsShell", "-cat", server.URL+"/jobs/sorted/part-*"))
		if got != want {
			t.Errorf("Hadoop read %d bytes that are not the %d that were written", len(got), len(want))
		}
	})

	t.Run("DefaultFileSystemAndUmask", func(t *testing.T) {
		const site = "<configuration><property><name>fs.permissions.umask-mode</name><value>077</value></property></configuration>"
		must(t, os.WriteFile(filepath.Join(os.Getenv("HADOOP_CONF_DIR"), "hdfs-site.xml"), []byte(site), 0o666))
		must(t, run(t, faro.Config{}, os.DevNull, "hdfs:///faro/private", unchanged))
		client, err := hdfs.New("")
		must(t, err)
		defer func() { must(t, client.Close()) }()
		for name, want := range map[string]os.FileMode{"/faro/private": 0o700, "/faro/private/part-m-00000": 0o600} {
			info, err := client.Stat(name)
			if must(t, err); info.Mode().Perm() != want {
				t.Errorf("%s has the mode %v", name, info.Mode())
			}
		}
		wantError(t, run(t, faro.Config{Overwrite: true}, server.URL+"/private", "hdfs:///faro/private", unchanged), "overlaps input")
	})

	t.Run("AnotherUser", func(t *testing.T) {
		t.Setenv("HADOOP_USER_NAME", "stranger")
		root := strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
		_, err := list(t, root+"/private")
		wantError(t, err, "permission denied")
		wantError(t, run(t, faro.Config{}, os.DevNull, root+"/out", unchanged), "permission denied")
	})
}
