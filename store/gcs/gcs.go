// Package gcs lets a job read and write gs:// URLs. Import it for that effect:
//
//	import _ "github.com/faro-mapreduce/faro/store/gcs"
//
// It uses Google's Application Default Credentials, or none if
// $STORAGE_EMULATOR_HOST names an emulator.
package gcs

import (
	"context"
	"os"
	"strings"

	"gocloud.dev/blob"
	"google.golang.org/api/option"
	"google.golang.org/api/storage/v1"

	"github.com/faro-mapreduce/faro/internal/store"
	"github.com/faro-mapreduce/faro/internal/store/bucket"
)

func init() { store.Register(dial, "gs") }

func dial(ctx context.Context, u store.URL) (store.Backend, error) {
	options := []option.ClientOption{option.WithScopes(storage.DevstorageReadWriteScope)}
	if host := os.Getenv("STORAGE_EMULATOR_HOST"); host != "" {
		if !strings.Contains(host, "://") {
			host = "http://" + host
		}
		options = []option.ClientOption{option.WithEndpoint(host + "/storage/v1/"), option.WithoutAuthentication()}
	}
	// The client renews its tokens under this context, for as long as it lives.
	service, err := storage.NewService(context.WithoutCancel(ctx), options...)
	if err != nil {
		return nil, err
	}
	return bucket.New(u, blob.NewBucket(&jsonDriver{service.Objects, u.Host}), bucket.Service{Describe: describe}), nil
}

// A generation is an object's version, in decimal.
type generation string

// As is how the driver's results give their generation to describe.
func (g generation) As(target any) bool {
	p, ok := target.(*generation)
	if ok {
		*p = g
	}
	return ok
}

func describe(as func(any) bool) (version string, folder bool) {
	var g generation
	as(&g)
	return string(g), false
}
