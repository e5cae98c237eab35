//go:build interop

// Package stores tests each store against a server.
package stores

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/store"
	"github.com/faro-mapreduce/faro/interop/internal/servers"
	_ "github.com/faro-mapreduce/faro/store/all"
)

// TestStores runs the servers side by side, as much of their time is waiting.
// t.Parallel would forbid t.Setenv, though no two stores share a variable.
//
// A process keeps its first connection to a URL's scheme and host, so each case
// that changes the environment has a URL of its own.
func TestStores(t *testing.T) {
	var group sync.WaitGroup
	for name, test := range map[string]func(*testing.T){"S3": testS3, "HDFS": testHDFS, "Azure": testAzure, "GCS": testGCS} {
		group.Go(func() { t.Run(name, test) })
	}
	group.Wait()
}

func run(t *testing.T, cfg faro.Config, input, output string, step func(faro.Dataset[string]) faro.Dataset[string]) error {
	cfg.Inputs, cfg.Output = []string{input}, output
	_, err := faro.Run(t.Context(), cfg, func(job *faro.Job) error {
		faro.WriteText(step(faro.Lines(job, job.Inputs)), job.Output)
		return nil
	})
	return err
}

func sorted(lines faro.Dataset[string]) faro.Dataset[string]    { return faro.Sort(lines) }
func unchanged(lines faro.Dataset[string]) faro.Dataset[string] { return lines }

// testJobs sends lines into the folder dir, sorts them there, and fetches them
// back. It leaves the sorted ones in dir/sorted, and returns them.
func testJobs(t *testing.T, dir string) string {
	random := rand.New(rand.NewPCG(1, 2))
	lines := make([]string, 200_000)
	for i := range lines {
		lines[i] = fmt.Sprintf("%x %s\n", random.Uint64(), strings.Repeat("-", random.IntN(80)))
	}
	local := t.TempDir()
	must(t, os.WriteFile(filepath.Join(local, "lines"), []byte(strings.Join(lines, "")), 0o666))
	must(t, run(t, faro.Config{}, filepath.Join(local, "lines"), dir+"/lines", unchanged))
	must(t, run(t, faro.Config{Parts: 3, Compress: "gzip"}, dir+"/lines", dir+"/sorted", sorted))
	must(t, run(t, faro.Config{Parts: 2, Overwrite: true}, dir+"/lines/part-*", dir+"/sorted", sorted))

	failing := func(lines faro.Dataset[string]) faro.Dataset[string] {
		return faro.Map(lines, func(line string, out *faro.Emitter[string]) error {
			if out.Emit(line); strings.HasPrefix(line, "fff") {
				return errors.New("a bad line")
			}
			return nil
		})
	}
	wantError(t, run(t, faro.Config{Overwrite: true}, dir+"/lines", dir+"/sorted", failing), "a bad line")

	must(t, run(t, faro.Config{}, dir+"/sorted", filepath.Join(local, "out"), unchanged))
	got, err := os.ReadFile(filepath.Join(local, "out", "part-m-00000"))
	slices.Sort(lines)
	want := strings.Join(lines, "")
	if err != nil || string(got) != want {
		t.Fatalf("got %d bytes that are not the sorted lines, %v", len(got), err)
	}
	return want
}

// unreliable returns the address of a proxy for the HTTP server at target. It
// turns away some requests, and breaks off some responses.
func unreliable(t *testing.T, target string) string {
	to, err := url.Parse(target)
	must(t, err)
	var requests, refused, large atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(to)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy.ModifyResponse = func(r *http.Response) error {
		if r.Request.Method == http.MethodGet && r.ContentLength > 100_000 && large.Add(1)%3 == 0 {
			r.Body = struct {
				io.Reader
				io.Closer
			}{io.LimitReader(r.Body, r.ContentLength/2), r.Body}
		}
		return nil
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1)%47 == 0 {
			refused.Add(1)
			_, _ = io.Copy(io.Discard, r.Body)
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		if server.Close(); refused.Load() == 0 || large.Load() < 3 {
			t.Error("the proxy did no harm")
		}
	})
	return server.Listener.Addr().String()
}

func list(t *testing.T, pattern string) (string, error) {
	files, err := store.List(t.Context(), []string{pattern})
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	return strings.Join(paths, " "), err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError also checks that the error gives no secret away.
func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), servers.Secret) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}
