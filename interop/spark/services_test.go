//go:build interop

package spark

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/interop/internal/hadoop"
	"github.com/faro-mapreduce/faro/interop/internal/servers"
)

// The sort example copies the input into the store, and the parts back out.
func TestStores(t *testing.T) {
	for name, start := range map[string]func(testing.TB) servers.Server{"S3": servers.S3, "HDFS": servers.HDFS} {
		t.Run(name, func(t *testing.T) {
			cluster(t) // before the server's settings are in this process's environment
			server, sort := start(t), built(t, examples+"sort")
			here(t, sort, visits(t, 0), server.URL+"/in").succeed()
			wanted := output(t)
			want := here(t, built(t, job), "-parts", "3", server.URL+"/in", wanted).succeed()

			r := onSpark(t, built(t, job), "-parts", "3", server.URL+"/in", server.URL+"/out")
			for _, setting := range server.Env {
				r.with("spark.executorEnv." + setting)
			}
			sameCounts(t, r.succeed(), want)
			for name, text := range files(t, wanted+"/totals") {
				if got := hadoop.Output(t, exec.Command(built(t, faro), "cat", server.URL+"/out/totals/"+name)); got != text {
					t.Errorf("%s has %d bytes that differ from the local run's %d", name, len(got), len(text))
				}
			}
		})
	}
}

func TestYARN(t *testing.T) {
	conf, work := t.TempDir(), t.TempDir()
	classes := hadoop.Compile(t, "testdata/Yarn.java")
	// YARN needs a log4j, and Spark has one.
	log4j, _ := filepath.Glob(hadoop.Installed(t, "venv") + "/lib/*/site-packages/pyspark/jars/log4j-[1ac]*.jar")
	classes += hadoop.Classes(":" + strings.Join(log4j, ":"))
	yarn := classes.Java(t, "-Djava.io.tmpdir="+work, "--add-opens=java.base/java.lang=ALL-UNNAMED", "Yarn", conf)
	var printed bytes.Buffer
	yarn.Dir, yarn.Stdout, yarn.Stderr = work, &printed, &printed
	java, err := exec.LookPath("java")
	must(t, err)
	java, err = filepath.EvalSymlinks(java)
	must(t, err)
	yarn.Env = append(os.Environ(), "JAVA_HOME="+filepath.Dir(filepath.Dir(java)))
	must(t, yarn.Start())
	t.Cleanup(func() {
		if _ = yarn.Wait(); t.Failed() { // it ends by being killed
			t.Log(printed.String()[max(0, printed.Len()-6000):])
		}
	})
	eventually(t, "YARN to start", func() bool {
		if parent(yarn.Process.Pid) == 0 {
			t.Fatal("YARN has ended")
		}
		_, err := os.Stat(filepath.Join(conf, "ready"))
		return err == nil
	})

	r := compare(t, built(t, job), []string{"-parts", "3", visits(t, 0)}, func(r *run) {
		r.Env = append(r.Env, "HADOOP_CONF_DIR="+conf)
		r.on("yarn").with("spark.executor.instances=1", "spark.executor.cores=2", "spark.yarn.stagingDir=file://"+t.TempDir(),
			"spark.yarn.am.extraJavaOptions="+quickJVM)
		for _, setting := range cluster(t).Env {
			r.with("spark.executorEnv."+setting, "spark.yarn.appMasterEnv."+setting)
			if home, ok := strings.CutPrefix(setting, "SPARK_HOME="); ok {
				r.with("spark.yarn.jars=local:" + home + "/jars/*")
			}
		}
	})
	// YARN is asked for the heap, the JVM's 384 MiB, and two tasks of 512 with 64 for Python.
	logs, _ := filepath.Glob(filepath.Join(work, "target/test/data/yarn/*/*logDir*/application_*/container_*_000001/stderr"))
	if len(logs) != 1 {
		t.Fatalf("the application master's log is %q", logs)
	}
	if text, _ := os.ReadFile(logs[0]); !strings.Contains(string(text), "2 core(s) and 2560 MB memory") {
		t.Errorf("the tasks' memory was not declared:\n%s\n%s", text, r.sparkLog())
	}
}
