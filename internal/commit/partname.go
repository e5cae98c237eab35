package commit

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// partPattern matches a part, or a named output of Hadoop's MultipleOutputs. Both
// format the task index with %05d.
var partPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(part|[^.]+-[mr])-(\d{5}|[1-9]\d{5,8})((?:\.\w+)*)$`)
})

var (
	// hadoopExtensions are those that Hadoop's codecs and common output formats add.
	hadoopExtensions = strings.Fields("avro bz2 deflate gz lz4 lzo orc parquet snappy zst")
	// partExtensions distinguish part-r-00000.csv.gz from a user's part-r-00000.bak.
	partExtensions = slices.Concat(hadoopExtensions, strings.Fields("csv json jsonl seq tsv txt"))
)

// A partName is the parsed name of a data file that a job may have written.
type partName struct {
	isNamedOutput bool
	index         int
	suffix        string // all extensions, such as ".csv.gz"
}

func parsePartName(name string) (partName, bool) {
	match := partPattern().FindStringSubmatch(path.Base(name))
	if match == nil {
		return partName{}, false
	}
	index, _ := strconv.Atoi(match[2]) // at most 9 digits
	return partName{!slices.Contains([]string{"part", "part-m", "part-r"}, match[1]), index, match[3]}, true
}

func (p partName) hasOnlyExtensions(allowed []string) bool {
	return !slices.ContainsFunc(getExtensions(p.suffix), func(extension string) bool { return !slices.Contains(allowed, extension) })
}

// isIndexAmbiguous reports whether the index could be a date or an ID, as in
// summary-m-202401, zip-r-90210 and part-20240131.
func (p partName) isIndexAmbiguous() bool {
	return p.index >= 100_000 || p.isNamedOutput && p.index >= 10_000
}

func getExtensions(baseName string) []string { return strings.Split(baseName, ".")[1:] }

// trimChecksumName returns NAME for Hadoop's checksum file .NAME.crc, and any
// other name unchanged.
func trimChecksumName(name string) string {
	directory, base := path.Split(name)
	if trimmed, ok := strings.CutSuffix(base, ".crc"); ok && strings.HasPrefix(trimmed, ".") {
		return directory + trimmed[1:]
	}
	return name
}
