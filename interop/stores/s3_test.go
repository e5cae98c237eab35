//go:build interop

package stores

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/store"
	"github.com/faro-mapreduce/faro/internal/store/storetest"
	"github.com/faro-mapreduce/faro/interop/internal/servers"
)

func testS3(t *testing.T) {
	server := servers.S3(t)
	client, bucket := servers.S3Client(t), aws.String(strings.TrimPrefix(server.URL, "s3://"))
	storetest.Run(t, server.URL)
	storetest.Faults(t, server.URL)

	t.Run("JobsOnABadNetwork", func(t *testing.T) {
		t.Setenv("AWS_ENDPOINT_URL_S3", "http://"+unreliable(t, os.Getenv("AWS_ENDPOINT_URL_S3")))
		testJobs(t, "s3a://"+*bucket+"/jobs")
	})

	t.Run("NamesAsOthersSeeThem", func(t *testing.T) {
		_, err := client.HeadObject(t.Context(), &s3.HeadObjectInput{Bucket: bucket, Key: aws.String("Names/out/wait.../part-r-00000")})
		must(t, err)
	})

	t.Run("NoUploadIsLeft", func(t *testing.T) {
		wantUploads := func(n int) {
			t.Helper()
			open, err := client.ListMultipartUploads(t.Context(), &s3.ListMultipartUploadsInput{Bucket: bucket})
			if must(t, err); len(open.Uploads) != n {
				t.Errorf("%d uploads are open, want %d", len(open.Uploads), n)
			}
		}
		found, err := store.For(t.Context(), server.URL)
		must(t, err)
		backend := found.(store.Writable)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		w, err := backend.Create(ctx, server.URL+"/cancelled")
		must(t, err)
		_, err = w.Write(make([]byte, 20<<20))
		must(t, err)
		wantUploads(1)
		cancel()
		w.Discard()
		wantUploads(0)

		_, err = client.CreateMultipartUpload(t.Context(), &s3.CreateMultipartUploadInput{Bucket: bucket, Key: aws.String("killed/part")})
		must(t, err)
		must(t, backend.RemoveAll(t.Context(), server.URL+"/killed"))
		wantUploads(0)
	})

	t.Run("Refusals", func(t *testing.T) {
		_, err := list(t, "s3://absent/in")
		wantError(t, err, "no such bucket")
		t.Setenv("AWS_SECRET_ACCESS_KEY", servers.Secret+"-mistyped")
		_, err = list(t, "s3://locked/in")
		wantError(t, err, "SignatureDoesNotMatch")
		wantError(t, run(t, faro.Config{}, os.DevNull, "s3://locked/out", unchanged), "SignatureDoesNotMatch")
	})

	// SeaweedFS has no regions.
	t.Run("AnotherRegion", func(t *testing.T) {
		far := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			switch {
			case !strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/"):
				w.WriteHeader(http.StatusMovedPermanently)
			case r.URL.Path == "/far/in":
				_, _ = io.WriteString(w, "text")
			case r.Method == http.MethodHead:
				w.WriteHeader(http.StatusNotFound)
			default:
				fmt.Fprint(w, "<ListBucketResult/>")
			}
		}))
		defer far.Close()
		t.Setenv("AWS_ENDPOINT_URL_S3", far.URL)
		_, err := list(t, "s3://far/in")
		must(t, err)
	})
}
