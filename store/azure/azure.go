// Package azure lets a job read and write Azure Blob Storage and Data Lake
// Storage. Import it for that effect:
//
//	import _ "github.com/faro-mapreduce/faro/store/azure"
//
// A URL is azblob://CONTAINER/PATH, in the account $AZURE_STORAGE_ACCOUNT, or has
// Hadoop's form abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH (also abfs,
// wasb and wasbs). The credential is the first that is set of
// $AZURE_STORAGE_CONNECTION_STRING, $AZURE_STORAGE_KEY and
// $AZURE_STORAGE_SAS_TOKEN, or else Azure's default one.
package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	azblob "github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"gocloud.dev/blob/azureblob"

	"github.com/faro-mapreduce/faro/internal/store"
	"github.com/faro-mapreduce/faro/internal/store/bucket"
)

func init() { store.Register(dial, "azblob", "abfs", "abfss", "wasb", "wasbs") }

func dial(ctx context.Context, u store.URL) (store.Backend, error) {
	client, err := connect(u.Host)
	if err != nil {
		return nil, err
	}
	objects, err := azureblob.OpenBucket(ctx, client, nil)
	if err != nil {
		return nil, err
	}
	return bucket.New(u, objects, bucket.Service{Address: addressOf(client), Describe: describe, Explain: explain, BeforeList: withMetadata}), nil
}

// connect returns the client of CONTAINER or CONTAINER@ACCOUNT.DOMAIN.
func connect(host string) (*container.Client, error) {
	name, host, _ := strings.Cut(host, "@")
	account, domain, _ := strings.Cut(host, ".")
	options := &container.ClientOptions{}
	options.PerCallPolicies = []policy.Policy{unescape{}}

	where := azureblob.NewDefaultServiceURLOptions()
	// The secrets of one account are not sent to another.
	if account != "" && where.AccountName != "" && account != where.AccountName {
		where = &azureblob.ServiceURLOptions{}
	} else if connection := os.Getenv("AZURE_STORAGE_CONNECTION_STRING"); connection != "" {
		return fromConnectionString(connection, account, name, options)
	}
	key := os.Getenv("AZURE_STORAGE_KEY")
	if where.AccountName == "" {
		key = ""
	}
	if where.AccountName = cmp.Or(account, where.AccountName); where.AccountName == "" {
		return nil, errors.New("set AZURE_STORAGE_ACCOUNT, or name the account in an abfss:// URL")
	}
	if domain != "" && !where.IsLocalEmulator {
		where.StorageDomain = strings.Replace(domain, "dfs.", "blob.", 1) // one account answers at both
	}
	signature := strings.TrimPrefix(where.SASToken, "?")
	where.SASToken = ""
	service, err := azureblob.NewServiceURL(where)
	if err != nil {
		return nil, err
	}
	address := string(service) + "/" + url.PathEscape(name)
	switch {
	case key != "":
		credential, err := container.NewSharedKeyCredential(where.AccountName, key)
		if err != nil {
			return nil, fmt.Errorf("AZURE_STORAGE_KEY: %w", err)
		}
		return container.NewClientWithSharedKeyCredential(address, credential, options)
	case signature != "":
		return container.NewClientWithNoCredential(address+"?"+signature, options)
	}
	credential, err := azidentity.NewDefaultAzureCredential(nil)
	if err != nil {
		return nil, err
	}
	return container.NewClient(address, credential, options)
}

func fromConnectionString(connection, account, name string, options *container.ClientOptions) (*container.Client, error) {
	client, err := container.NewClientFromConnectionString(connection, name, options)
	if err != nil {
		return nil, fmt.Errorf("AZURE_STORAGE_CONNECTION_STRING: %w", err)
	}
	// The string holds its own address, which need not come with an account's name.
	if address := addressOf(client); account != "" && !strings.Contains(address, "/"+account+".") && !strings.Contains(address, "/"+account+"/") {
		return nil, fmt.Errorf("AZURE_STORAGE_CONNECTION_STRING leads to %s, not to the account %s", address, account)
	}
	return client, nil
}

// addressOf returns a container's URL without its signature.
func addressOf(client *container.Client) string {
	address, _, _ := strings.Cut(client.URL(), "?")
	return address
}

type unescape struct{}

func (unescape) Do(r *policy.Request) (*http.Response, error) {
	bucket.Unescape(r.Raw().URL)
	for name, values := range r.Raw().Header {
		if strings.EqualFold(name, "x-ms-copy-source") { // the client does not write names in their canonical form
			values[0] = bucket.UnescapeText(values[0])
		}
	}
	return r.Next()
}

func withMetadata(as func(any) bool) error {
	var options *container.ListBlobsHierarchyOptions
	if as(&options) {
		options.Include.Metadata = true
	}
	return nil
}

func describe(as func(any) bool) (version string, folder bool) {
	var (
		listed     container.BlobItem
		properties azblob.GetPropertiesResponse
		download   azblob.DownloadStreamResponse

		tag      *azcore.ETag
		metadata map[string]*string
	)
	switch {
	case as(&listed):
		tag, metadata = listed.Properties.ETag, listed.Metadata
	case as(&properties):
		tag, metadata = properties.ETag, properties.Metadata
	case as(&download):
		tag = download.ETag
	}
	if tag != nil {
		version = strings.Trim(string(*tag), `"`) // a listing has no quotes
	}
	// This is how Data Lake's folders, and Hadoop's, look among the blobs.
	for name, value := range metadata {
		folder = folder || strings.EqualFold(name, "hdi_isfolder") && value != nil && *value == "true"
	}
	return version, folder
}

// explain leaves out the response, which the client prints whole.
func explain(err error) error {
	refusal, ok := errors.AsType[*azcore.ResponseError](err)
	switch {
	case !ok:
		return err
	case refusal.StatusCode == http.StatusForbidden:
		return fmt.Errorf("%w (%s)", fs.ErrPermission, refusal.ErrorCode)
	}
	return fmt.Errorf("%s (%s)", http.StatusText(refusal.StatusCode), refusal.ErrorCode)
}
