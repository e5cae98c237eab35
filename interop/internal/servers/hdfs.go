package servers

import (
	_ "embed" // for the Java source
	"os"
	"path/filepath"
	"testing"

	"github.com/faro-mapreduce/faro/interop/internal/hadoop"
)

//go:embed Cluster.java
var clusterSource []byte

// HDFS starts Hadoop's MiniDFSCluster, with blocks of 1 MiB. Its configuration
// is in $HADOOP_CONF_DIR, and also calls it by the name service "mini".
func HDFS(t testing.TB) Server {
	t.Helper()
	conf := t.TempDir()
	source := filepath.Join(conf, "Cluster.java")
	must(t, os.WriteFile(source, clusterSource, 0o666))
	port := freePorts(t, 1)[0]
	server := serve(t, "hdfs://127.0.0.1:"+port+"/faro", "HADOOP_CONF_DIR="+conf, "HADOOP_USER_NAME=faro")
	start(t, hadoop.Compile(t, source).Java(t, "Cluster", port, conf), func() error {
		_, err := os.Stat(filepath.Join(conf, "ready"))
		return err
	})
	return server
}
