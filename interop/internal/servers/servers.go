// Package servers starts real storage servers for the interop tests. Each
// listens on 127.0.0.1 alone, and lives until its test ends.
package servers

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Secret is the key that the servers ask for.
const Secret = "secret-of-the-test-server"

// A Server is a running store.
type Server struct {
	// URL is an empty bucket or folder, with no slash at the end. No other
	// server of the process has the same one.
	URL string
	// Env holds the NAME=value settings by which a program finds the server.
	// They are set in this process too, so the test cannot be a parallel one.
	Env []string
}

func serve(t testing.TB, url string, env ...string) Server {
	for _, setting := range env {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	return Server{url, env}
}

// start runs cmd in a folder of its own until the test ends, and waits for ready
// to return nil.
func start(t testing.TB, cmd *exec.Cmd, ready func() error) {
	t.Helper()
	cmd.Dir = t.TempDir()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	cmd.Stdout, cmd.Stderr = log, log
	must(t, cmd.Start())
	must(t, log.Close())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // a server ends by being killed
		close(ended)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-ended
	})
	timeout := time.After(4 * time.Minute)
	for err := ready(); err != nil; err = ready() {
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-ended:
		case <-timeout:
		}
		text, _ := os.ReadFile(log.Name())
		t.Fatalf("%s did not start: %v\n%s", cmd.Path, err, bytes.TrimSpace(text[max(0, len(text)-4000):]))
	}
}

// freePorts returns n different ports that nothing listens on.
func freePorts(t testing.TB, n int) []string {
	t.Helper()
	ports := make([]string, n)
	for i := range ports {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer func() { must(t, l.Close()) }()
		ports[i] = strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
