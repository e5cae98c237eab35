// Package s3 lets a job read and write s3:// and s3a:// URLs. Import it for that
// effect:
//
//	import _ "github.com/faro-mapreduce/faro/store/s3"
//
// Credentials and settings are found as the AWS command line finds them. Set
// $AWS_ENDPOINT_URL_S3 for another service that speaks S3. To hold an output, it
// has to honour If-None-Match on writes.
package s3

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"gocloud.dev/blob/s3blob"

	"github.com/faro-mapreduce/faro/internal/store"
	"github.com/faro-mapreduce/faro/internal/store/bucket"
)

func init() { store.Register(dial, "s3", "s3a") }

func dial(ctx context.Context, u store.URL) (store.Backend, error) {
	client, err := connect(ctx, u.Host)
	if err != nil {
		return nil, err
	}
	objects, err := s3blob.OpenBucket(ctx, client, u.Host, nil)
	if err != nil {
		return nil, err
	}
	s := service{client, aws.String(u.Host)}
	return bucket.New(u, objects, bucket.Service{
		Describe: describe, BeforeWrite: s.beforeWrite, Copy: s.copy, AbortUploads: s.abortUploads,
	}), nil
}

// connect returns a client for the region that the bucket is in.
func connect(ctx context.Context, name string) (*s3.Client, error) {
	cfg, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion("us-east-1"),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithReadTimeout(time.Minute)))
	if err != nil {
		return nil, err
	}
	if cfg.RetryMaxAttempts == 0 {
		cfg.RetryMaxAttempts = 5
	}
	client := s3.NewFromConfig(cfg, func(o *s3.Options) {
		o.UsePathStyle = o.BaseEndpoint != nil // other services seldom have a host name for each bucket
		o.DisableLogOutputChecksumValidationSkipped = true
		o.APIOptions = append(o.APIOptions, func(s *middleware.Stack) error {
			return s.Build.Add(middleware.BuildMiddlewareFunc("Unescape", unescape), middleware.Before)
		})
	})
	_, err = client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &name})
	refusal, ok := errors.AsType[*awshttp.ResponseError](err)
	switch {
	case !ok || refusal.Response.Response == nil || refusal.HTTPStatusCode() == 0:
		return client, err
	case refusal.HTTPStatusCode() == http.StatusNotFound:
		return nil, errors.New("there is no such bucket")
	}
	// S3 names the region even when it refuses, and a job may have rights to some keys alone.
	if region := refusal.Response.Header.Get("X-Amz-Bucket-Region"); region != "" {
		client = s3.New(client.Options(), func(o *s3.Options) { o.Region = region })
	}
	return client, nil
}

func unescape(ctx context.Context, in middleware.BuildInput, next middleware.BuildHandler) (middleware.BuildOutput, middleware.Metadata, error) {
	bucket.Unescape(in.Request.(*smithyhttp.Request).URL)
	return next.HandleBuild(ctx, in)
}

func describe(as func(any) bool) (version string, folder bool) {
	var (
		listed types.Object
		head   s3.HeadObjectOutput
		got    s3.GetObjectOutput
	)
	switch {
	case as(&listed):
		return aws.ToString(listed.ETag), false
	case as(&head):
		return aws.ToString(head.ETag), false
	case as(&got):
		return aws.ToString(got.ETag), false
	}
	return "", false
}

// A service does what s3blob does not.
type service struct {
	client *s3.Client
	bucket *string
}

// beforeWrite puts in an uploader that aborts its upload even when the context
// has ended. Else the chunks would stay, unlisted and paid for.
func (s service) beforeWrite(as func(any) bool) error {
	var uploader *transfermanager.Client
	if as(&uploader) {
		*uploader = *transfermanager.New(s.client, func(o *transfermanager.Options) {
			o.PartSizeBytes, o.MultipartUploadThreshold, o.Concurrency = bucket.ChunkSize, bucket.ChunkSize, bucket.Chunks
			o.RequestChecksumCalculation = s.client.Options().RequestChecksumCalculation
			o.FailTimeout = 10 * time.Second
		})
	}
	return nil
}

// abortUploads ends what killed processes were uploading. It takes a right that a
// job need not have, and so may fail.
func (s service) abortUploads(ctx context.Context, prefix string) {
	pages := s3.NewListMultipartUploadsPaginator(s.client, &s3.ListMultipartUploadsInput{Bucket: s.bucket, Prefix: &prefix})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return
		}
		for _, upload := range page.Uploads {
			_ = s.abort(ctx, upload.Key, upload.UploadId)
		}
	}
}

func (s service) abort(ctx context.Context, key, upload *string) error {
	_, err := s.client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: s.bucket, Key: key, UploadId: upload})
	return err
}
