// Package all lets a job use every store. Import it for that effect:
//
//	import _ "github.com/faro-mapreduce/faro/store/all"
//
// A program that imports only the stores it needs builds and starts faster.
package all

import (
	_ "github.com/faro-mapreduce/faro/store/azure" // azblob, abfs, abfss, wasb, wasbs
	_ "github.com/faro-mapreduce/faro/store/gcs"   // gs
	_ "github.com/faro-mapreduce/faro/store/hdfs"  // hdfs
	_ "github.com/faro-mapreduce/faro/store/s3"    // s3, s3a
)
