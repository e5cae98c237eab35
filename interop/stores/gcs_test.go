//go:build interop

package stores

import (
	"bytes"
	"compress/gzip"
	"os"
	"strings"
	"testing"

	"google.golang.org/api/option"
	"google.golang.org/api/storage/v1"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/store/storetest"
	"github.com/faro-mapreduce/faro/interop/internal/servers"
)

func testGCS(t *testing.T) {
	server := servers.GCS(t)
	address := "http://" + os.Getenv("STORAGE_EMULATOR_HOST")
	client, err := storage.NewService(t.Context(), option.WithEndpoint(address+"/storage/v1/"), option.WithoutAuthentication())
	must(t, err)
	storetest.Run(t, server.URL)

	t.Run("JobsOnABadNetwork", func(t *testing.T) {
		_, err := client.Buckets.Insert("project", &storage.Bucket{Name: "jobs"}).Do()
		must(t, err)
		t.Setenv("STORAGE_EMULATOR_HOST", unreliable(t, address))
		testJobs(t, "gs://jobs")
	})

	t.Run("ContentEncoding", func(t *testing.T) {
		var packed bytes.Buffer
		must(t, gzip.NewWriter(&packed).Close())
		object := &storage.Object{Name: "packed.txt", ContentEncoding: "gzip"}
		_, err := client.Objects.Insert(strings.TrimPrefix(server.URL, "gs://"), object).Media(&packed).Do()
		must(t, err)
		wantError(t, run(t, faro.Config{}, server.URL+"/packed.txt", server.URL+"/out", unchanged), "Content-Encoding: gzip")
	})
}
