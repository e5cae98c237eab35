// Package ncdc reads the fixed-width weather records of NOAA's National Climatic
// Data Center.
package ncdc

import (
	"fmt"
	"strings"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/field"
)

const missing = 9999

// Temperature emits a record's year and air temperature, in tenths of a degree,
// unless the reading is missing or doubtful.
func Temperature(line string, out *faro.PairEmitter[string, int]) error {
	if line == "" {
		return nil
	}
	if len(line) < 93 {
		return fmt.Errorf("a weather record has at least 93 bytes, and this has %d", len(line))
	}
	tenths, err := field.Int(line[87:92])
	if err != nil {
		return err
	}
	if tenths == missing || strings.IndexByte("01459", line[92]) < 0 {
		out.Count("Unusable readings", 1)
		return nil
	}
	out.Emit(line[15:19], tenths)
	return nil
}
