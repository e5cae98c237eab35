// Package loopback starts a standalone Spark cluster on 127.0.0.1, for tests
// and benchmarks: a master, and two workers with folders of their own.
package loopback

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Workers is the number of workers.
const Workers = len(hosts)

// hosts are two names for one address. Spark takes them for two machines, and so
// sends blocks over the network and tries a slow task again on the other.
var hosts = [...]string{"127.0.0.1", "localhost"}

// A Cluster is running until Stop.
type Cluster struct {
	URL string   // of the master
	Env []string // for a process that submits to it

	dir     string
	home    string
	daemons []*exec.Cmd // the master first
	exits   []chan struct{}
}

// Start starts the PySpark of a virtual environment, with its logs and data in
// dir. Each worker offers so many cores.
func Start(ctx context.Context, venv, dir string, cores int) (_ *Cluster, err error) {
	homes, _ := filepath.Glob(filepath.Join(venv, "lib", "*", "site-packages", "pyspark"))
	if len(homes) == 0 {
		return nil, fmt.Errorf("%s has no PySpark", venv)
	}
	c := &Cluster{dir: dir, home: homes[0], Env: []string{
		"SPARK_HOME=" + homes[0], "SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=127.0.0.1",
		"PYSPARK_PYTHON=" + filepath.Join(venv, "bin", "python"),
	}}
	defer func() {
		if err != nil {
			c.Stop()
		}
	}()
	if err := c.launch("master", hosts[0], "org.apache.spark.deploy.master.Master"); err != nil {
		return nil, err
	}
	if c.URL, err = c.await(ctx, 0, `Starting Spark master at (\S+)\n`); err != nil {
		return nil, err
	}
	for i, host := range hosts {
		name := fmt.Sprint("worker", i+1)
		// A worker only adds up what its executors ask for, so it may offer any amount.
		err := c.launch(name, host, "org.apache.spark.deploy.worker.Worker",
			"--cores", strconv.Itoa(cores), "--memory", "1t", "--work-dir", filepath.Join(dir, name, "work"), c.URL)
		if err != nil {
			return nil, err
		}
	}
	for i := range Workers {
		if _, err := c.await(ctx, 1+i, `(Successfully registered)`); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Cluster) launch(name, host, class string, args ...string) error {
	local := filepath.Join(c.dir, name, "local")
	if err := os.MkdirAll(local, 0o700); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(c.dir, name, "log"))
	if err != nil {
		return err
	}
	cmd := exec.Command(filepath.Join(c.home, "bin", "spark-class"),
		append([]string{class, "--host", host, "--port", "0", "--webui-port", "0"}, args...)...)
	cmd.Env = append(append(os.Environ(), c.Env...), "SPARK_LOCAL_DIRS="+local,
		"SPARK_DAEMON_JAVA_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dspark.master.rest.enabled=false")
	cmd.Stdout, cmd.Stderr = log, log
	if err := errors.Join(cmd.Start(), log.Close()); err != nil {
		return err
	}
	exited := make(chan struct{})
	c.daemons, c.exits = append(c.daemons, cmd), append(c.exits, exited)
	go func() {
		_ = cmd.Wait() // it ends by a signal
		close(exited)
	}()
	return nil
}

// Log returns what a daemon has printed. The master is 0.
func (c *Cluster) Log(daemon int) string {
	text, _ := os.ReadFile(c.daemons[daemon].Stdout.(*os.File).Name())
	return string(text)
}

// await returns the submatch of pattern in a daemon's log, once there is one.
func (c *Cluster) await(ctx context.Context, daemon int, pattern string) (string, error) {
	for wanted := regexp.MustCompile(pattern); ; {
		if m := wanted.FindStringSubmatch(c.Log(daemon)); m != nil {
			return m[1], nil
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-c.exits[daemon]:
			return "", fmt.Errorf("a Spark daemon ended:\n%s", strings.TrimSpace(c.Log(daemon)))
		case <-ctx.Done():
			return "", context.Cause(ctx)
		}
	}
}

// WorkerPIDs returns the processes that start the executors.
func (c *Cluster) WorkerPIDs() (pids []int) {
	for _, worker := range c.daemons[1:] {
		pids = append(pids, worker.Process.Pid)
	}
	return pids
}

// Stop ends the daemons, and with them their executors.
func (c *Cluster) Stop() {
	for _, daemon := range c.daemons {
		_ = daemon.Process.Signal(syscall.SIGTERM) // it may have ended
	}
	for i, exited := range c.exits {
		select {
		case <-exited:
		case <-time.After(20 * time.Second):
			_ = c.daemons[i].Process.Kill()
		}
	}
}
