//go:build !unix

package cli

import "github.com/faro-mapreduce/faro/internal/report"

func systemUsage() report.Usage { return report.Usage{} }
