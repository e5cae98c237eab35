package servers

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/faro-mapreduce/faro/interop/internal/hadoop"
)

// Azure starts Azurite, Microsoft's emulator, and returns Azure's own client too.
// The account is "faro".
func Azure(t testing.TB) (Server, *container.Client) {
	t.Helper()
	port := freePorts(t, 1)[0]
	name, key := "faro-"+port, base64.StdEncoding.EncodeToString([]byte(Secret))
	server := serve(t, "azblob://"+name,
		"AZURE_STORAGE_ACCOUNT=faro", "AZURE_STORAGE_KEY="+key, "AZURE_STORAGE_SAS_TOKEN=", "AZURE_STORAGE_CONNECTION_STRING=",
		"AZURE_STORAGE_IS_LOCAL_EMULATOR=true", "AZURE_STORAGE_PROTOCOL=http", "AZURE_STORAGE_DOMAIN=127.0.0.1:"+port,
		"AZURE_TOKEN_CREDENTIALS=EnvironmentCredential") // never the metadata service
	credential, err := container.NewSharedKeyCredential("faro", key)
	must(t, err)
	options := &container.ClientOptions{}
	options.Retry.MaxRetries = -1
	client, err := container.NewClientWithSharedKeyCredential("http://127.0.0.1:"+port+"/faro/"+name, credential, options)
	must(t, err)

	cmd := exec.Command(hadoop.Installed(t, "azurite/node_modules/.bin/azurite-blob"), "--blobHost", "127.0.0.1", "--blobPort", port,
		"--inMemoryPersistence", "--disableTelemetry", "--silent", "--skipApiVersionCheck")
	cmd.Env = append(cmd.Environ(), "AZURITE_ACCOUNTS=faro:"+key)
	start(t, cmd, func() error {
		_, err := client.Create(t.Context(), nil)
		return err
	})
	return server, client
}

// GCS starts fake-gcs-server. That takes minutes to build, so the test is skipped
// unless it is on the PATH.
func GCS(t testing.TB) Server {
	t.Helper()
	program, err := exec.LookPath("fake-gcs-server")
	if err != nil {
		t.Skip("to run this test: go install github.com/fsouza/fake-gcs-server@v1.56.1")
	}
	port := freePorts(t, 1)[0]
	name, host := "faro-"+port, "127.0.0.1:"+port
	cmd := exec.Command(program, "-scheme=http", "-host=127.0.0.1", "-port="+port, "-public-host="+host, "-backend=memory", "-log-level=error")
	start(t, cmd, func() error {
		response, err := http.Post("http://"+host+"/storage/v1/b", "application/json", strings.NewReader(fmt.Sprintf(`{"name":%q}`, name)))
		if err != nil {
			return err
		}
		return response.Body.Close()
	})
	return serve(t, "gs://"+name, "STORAGE_EMULATOR_HOST="+host)
}
