// Package hadoop lets the interop tests run Java against real Hadoop, and
// Python with DuckDB, mrjob and PySpark, as interop/run installs them.
package hadoop

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Installed returns the path of something that interop/run installs, such as
// "venv/bin/spark-submit". The test fails if it is not there.
func Installed(t testing.TB, name string) string {
	t.Helper()
	home := os.Getenv("FARO_INTEROP")
	if home == "" {
		t.Fatal("FARO_INTEROP is not set: start these tests with interop/run")
	}
	path := filepath.Join(home, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("interop/run should have installed this: %v", err)
	}
	return path
}

// Classes is a Java class path that includes Hadoop.
type Classes string

// Jars returns Hadoop's client, mini cluster and streaming jars.
func Jars(t testing.TB) Classes {
	t.Helper()
	return Classes(filepath.Join(Installed(t, "jars"), "*"))
}

// Compile builds Java source files against Hadoop and adds them to its jars.
func Compile(t testing.TB, sources ...string) Classes {
	t.Helper()
	dir, jars := t.TempDir(), string(Jars(t))
	args := append([]string{"-proc:none", "-encoding", "UTF-8", "-cp", jars, "-d", dir}, sources...)
	Output(t, exec.CommandContext(t.Context(), "javac", args...))
	return Classes(dir + string(os.PathListSeparator) + jars)
}

// Java returns a command that runs a main class, which JVM options may
// precede. It is killed when the test ends.
func (c Classes) Java(t testing.TB, args ...string) *exec.Cmd {
	// These JVMs live for seconds, so a quick start matters more than fast code.
	options := []string{
		"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
		"-Dfile.encoding=UTF-8", "-Djava.net.preferIPv4Stack=true",
		"-cp", string(c),
	}
	return exec.CommandContext(t.Context(), "java", append(options, args...)...)
}

// Python returns a command that runs the Python in which the packages of
// interop/requirements.txt are installed. It is killed when the test ends.
func Python(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	return exec.CommandContext(t.Context(), Installed(t, "venv/bin/python"), args...)
}

// Output runs cmd and returns its standard output. If the command fails, so
// does the test, with the command's standard error.
func Output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}
