package servers

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/faro-mapreduce/faro/interop/internal/hadoop"
)

// S3 starts SeaweedFS, which checks each request's signature.
func S3(t testing.TB) Server {
	t.Helper()
	ports := freePorts(t, 8)
	bucket, none := "faro-"+ports[6], filepath.Join(t.TempDir(), "none")
	server := serve(t, "s3://"+bucket,
		"AWS_ENDPOINT_URL_S3=http://127.0.0.1:"+ports[6], "AWS_REGION=us-east-1",
		"AWS_ACCESS_KEY_ID=faro", "AWS_SECRET_ACCESS_KEY="+Secret, "AWS_SESSION_TOKEN=", "AWS_PROFILE=",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE="+none, "AWS_SHARED_CREDENTIALS_FILE="+none)

	// SeaweedFS takes its one account from the same variables.
	cmd := exec.Command(hadoop.Installed(t, "seaweedfs/bin/weed"), "server", "-s3", "-dir=.",
		"-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=4096", "-volume.minFreeSpace=100MiB", "-s3.port.iceberg=0",
		"-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock")
	for i, service := range []string{"master", "volume", "filer", "s3"} {
		cmd.Args = append(cmd.Args, "-"+service+".port="+ports[2*i], "-"+service+".port.grpc="+ports[2*i+1])
	}
	client, key := S3Client(t), aws.String("ready")
	once := func(o *s3.Options) { o.Retryer = aws.NopRetryer{} }
	start(t, cmd, func() error {
		_, made := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &bucket}, once)
		if _, err := client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: key, Body: strings.NewReader("x")}, once); err != nil {
			return errors.Join(made, err)
		}
		_, err := client.DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: &bucket, Key: key}, once)
		return err
	})
	return server
}

// S3Client returns AWS's own client for the server that [S3] started.
func S3Client(t testing.TB) *s3.Client {
	t.Helper()
	cfg, err := config.LoadDefaultConfig(t.Context())
	must(t, err)
	return s3.NewFromConfig(cfg)
}
