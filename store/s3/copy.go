package s3

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/encoding/httpbinding"
	"golang.org/x/sync/errgroup"
)

const (
	copyChunk = 32 << 20
	maxChunks = 10_000 // S3's limit for one object
)

// copy copies a large object in several chunks at once. S3 copies no more than
// 5 GB in one request.
func (s service) copy(ctx context.Context, from, to string) error {
	head, err := s.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: s.bucket, Key: &from})
	if err != nil {
		return err
	}
	size, source := aws.ToInt64(head.ContentLength), httpbinding.EscapePath(*s.bucket+"/"+from, false)
	if size <= copyChunk {
		_, err := s.client.CopyObject(ctx, &s3.CopyObjectInput{Bucket: s.bucket, Key: &to, CopySource: &source})
		return err
	}
	upload, err := s.client.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{Bucket: s.bucket, Key: &to, ContentType: head.ContentType})
	if err != nil {
		return err
	}
	chunk := max(copyChunk, size/maxChunks+1)
	parts := make([]types.CompletedPart, (size+chunk-1)/chunk)
	group, going := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i := range parts {
		group.Go(func() error {
			number, start := int32(i+1), int64(i)*chunk
			copied, err := s.client.UploadPartCopy(going, &s3.UploadPartCopyInput{
				Bucket: s.bucket, Key: &to, UploadId: upload.UploadId, PartNumber: &number,
				CopySource: &source, CopySourceRange: aws.String(fmt.Sprintf("bytes=%d-%d", start, min(start+chunk, size)-1)),
			})
			if err == nil {
				parts[i] = types.CompletedPart{PartNumber: &number, ETag: copied.CopyPartResult.ETag}
			}
			return err
		})
	}
	if err = group.Wait(); err == nil {
		_, err = s.client.CompleteMultipartUpload(ctx, &s3.CompleteMultipartUploadInput{
			Bucket: s.bucket, Key: &to, UploadId: upload.UploadId, MultipartUpload: &types.CompletedMultipartUpload{Parts: parts},
		})
	}
	if err != nil {
		return errors.Join(err, s.abort(context.WithoutCancel(ctx), &to, upload.UploadId))
	}
	return nil
}
