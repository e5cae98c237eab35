//go:build interop

package stores

import (
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/store/storetest"
	"github.com/faro-mapreduce/faro/interop/internal/servers"
)

func testAzure(t *testing.T) {
	server, client := servers.Azure(t)
	container := strings.TrimPrefix(server.URL, "azblob://")
	storetest.Run(t, server.URL)

	t.Run("JobsOnABadNetwork", func(t *testing.T) {
		t.Setenv("AZURE_STORAGE_DOMAIN", unreliable(t, "http://"+os.Getenv("AZURE_STORAGE_DOMAIN")))
		testJobs(t, "abfss://"+container+"@faro.dfs.core.windows.net/jobs")
	})

	t.Run("NamesAsOthersSeeThem", func(t *testing.T) {
		for _, folder := range []string{"t=12%3A00", "#1&2;3", "wait..."} {
			_, err := client.NewBlobClient("Names/out/"+folder+"/part-r-00000").GetProperties(t.Context(), nil)
			must(t, err)
		}
	})

	t.Run("DataLakeFolders", func(t *testing.T) {
		for _, name := range []string{"lake", "lake/out", "lake/out/_faro"} {
			_, err := client.NewBlockBlobClient(name).UploadBuffer(t.Context(), nil,
				&blockblob.UploadBufferOptions{Metadata: map[string]*string{"hdi_isfolder": new("true")}})
			must(t, err)
		}
		if got, err := list(t, server.URL+"/lake"); got != "" || err != nil {
			t.Errorf("empty folders hold %q, %v", got, err)
		}
		for range 2 {
			must(t, run(t, faro.Config{Overwrite: true}, os.DevNull, server.URL+"/lake/out", unchanged))
		}
	})

	t.Run("ConnectionString", func(t *testing.T) {
		t.Setenv("AZURE_STORAGE_CONNECTION_STRING", "AccountName=faro;AccountKey="+os.Getenv("AZURE_STORAGE_KEY")+
			";BlobEndpoint=http://"+os.Getenv("AZURE_STORAGE_DOMAIN")+"/faro")
		t.Setenv("AZURE_STORAGE_KEY", "")
		_, err := list(t, "wasb://"+container+"@faro.blob.core.windows.net/List")
		must(t, err)
	})

	t.Run("Signature", func(t *testing.T) {
		signed, err := client.GetSASURL(sas.ContainerPermissions{Read: true, List: true}, time.Now().Add(time.Hour), nil)
		must(t, err)
		u, err := url.Parse(signed)
		must(t, err)
		t.Setenv("AZURE_STORAGE_KEY", "")
		t.Setenv("AZURE_STORAGE_SAS_TOKEN", "?"+u.RawQuery)
		root := "wasbs://" + container + "@faro.blob.core.windows.net"
		_, err = list(t, root+"/List")
		must(t, err)
		wantError(t, run(t, faro.Config{}, os.DevNull, root+"/out", unchanged), "permission denied")
	})
}
