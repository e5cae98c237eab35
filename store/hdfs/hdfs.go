// Package hdfs lets a job read and write hdfs:// URLs. Import it for that effect:
//
//	import _ "github.com/faro-mapreduce/faro/store/hdfs"
//
// The host of a URL is a name node, a name service, or empty for fs.defaultFS.
// Hadoop's configuration comes from $HADOOP_CONF_DIR or $HADOOP_HOME. The user is
// the owner of the delegation token in $HADOOP_TOKEN_FILE_LOCATION, else the
// holder of the Kerberos ticket, else $HADOOP_USER_NAME, else the one logged in.
package hdfs

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/user"
	"strconv"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
	krb "github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"

	"github.com/faro-mapreduce/faro/internal/store"
)

func init() { store.Register(dial, "hdfs") }

// patience is how long a node may stay silent. It is Hadoop's own default.
const patience = time.Minute

func dial(_ context.Context, u store.URL) (store.Backend, error) {
	conf, err := hadoopconf.LoadFromEnvironment()
	if err != nil {
		return nil, err
	}
	umask, err := strconv.ParseUint(cmp.Or(strings.TrimSpace(conf["fs.permissions.umask-mode"]), "022"), 8, 9)
	if err != nil {
		return nil, fmt.Errorf("fs.permissions.umask-mode has to be in octal: %w", err)
	}
	options := hdfs.ClientOptionsFromConf(conf)
	if u.Host != "" {
		options.Addresses = nameNodes(conf, u.Host)
	}
	connect := (&net.Dialer{Timeout: patience}).DialContext
	options.NamenodeDialFunc, options.DatanodeDialFunc = connect, connect
	options.NamenodeReadTimeout, options.NamenodeWriteTimeout = patience, patience
	options.DatanodeRecovery = true
	if err := identify(&options); err != nil {
		return nil, err
	}
	client, err := hdfs.NewClient(options)
	if err != nil {
		return nil, err
	}
	// The client caches these without a lock, so ask before it is shared.
	defaults, err := client.ServerDefaults()
	if err != nil {
		return nil, cmp.Or(err, client.Close())
	}
	return &fileSystem{client, defaults, fs.FileMode(umask), strings.Join(options.Addresses, ",")}, nil
}

func nameNodes(conf hadoopconf.HadoopConf, host string) []string {
	if nodes := conf.NamenodesForNameservice(host); nodes != nil {
		return nodes
	}
	if _, _, err := net.SplitHostPort(host); err != nil {
		host += ":8020"
	}
	return []string{host}
}

// identify says who the client is.
func identify(options *hdfs.ClientOptions) (err error) {
	if file := os.Getenv("HADOOP_TOKEN_FILE_LOCATION"); file != "" {
		if options.Token, err = hdfs.LoadDelegationTokenFile(file); err != nil {
			return fmt.Errorf("HADOOP_TOKEN_FILE_LOCATION: %w", err)
		}
		return nil
	}
	if options.KerberosClient != nil {
		if options.KerberosClient, err = kerberos(); err != nil {
			return fmt.Errorf("the cluster wants a Kerberos ticket, such as kinit leaves in a file: %w", err)
		}
		return nil
	}
	if options.User = os.Getenv("HADOOP_USER_NAME"); options.User != "" {
		return nil
	}
	me, err := user.Current()
	if err != nil {
		return fmt.Errorf("set HADOOP_USER_NAME: %w", err)
	}
	options.User = me.Username
	return nil
}

func kerberos() (*krb.Client, error) {
	conf, err := config.Load(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"))
	if err != nil {
		return nil, err
	}
	file := cmp.Or(strings.TrimPrefix(os.Getenv("KRB5CCNAME"), "FILE:"), fmt.Sprint("/tmp/krb5cc_", os.Getuid()))
	tickets, err := credentials.LoadCCache(file)
	if err != nil {
		return nil, err
	}
	return krb.NewFromCCache(tickets, conf)
}
