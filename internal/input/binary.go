package input

import (
	"fmt"
	"strings"
)

// signatures are the starts of files that people take for text, and that no text has.
var signatures = []struct{ start, advice string }{
	{"\x1f\x8b\x08", "gzip data: decompress it, or give it a name that ends in .gz"},
	{"\x28\xb5\x2f\xfd", "zstd data: decompress it, or give it a name that ends in .zst"},
	{"BZh91AY&SY", "bzip2 data: decompress it, or give it a name that ends in .bz2"},
	{"\xfd7zXZ\x00", "xz data: decompress it"},
	{"PK\x03\x04", "a zip archive or a spreadsheet: unpack it, or save it as CSV"},
	{"PAR1\x15", "a Parquet file: read it with package format/parquet"},
	{"SEQ\x06", "a SequenceFile: read it with package format/seqfile"},
}

// refuseBinary returns an error if head starts a file of a known kind that is not
// text. Cut into lines, it would give records of noise and no error.
func refuseBinary(head string) error {
	for _, s := range signatures {
		if strings.HasPrefix(head, s.start) {
			return fmt.Errorf(`this is not text, but %s; the option Encoding("utf-8") gives its bytes as they are`, s.advice)
		}
	}
	return nil
}
