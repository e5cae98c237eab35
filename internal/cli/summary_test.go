//go:build unix

package cli_test

import (
	"strings"
	"testing"
)

func TestSummaryNamesWhereRejectedRecordsAre(t *testing.T) {
	s := newShell(t, "fig\nbad\n")
	_, stderr := s.run(0, "-skip-bad 1 in out")
	s.wantIn(stderr, "Skipped 1 bad record; see the output's _rejected.")

	_, stderr = s.run(0, "-skip-bad 1 in -")
	s.wantIn(stderr, "in 2 no", "Skipped 1 bad record, listed above.")
	if strings.Contains(stderr, "_rejected") {
		t.Errorf("the summary names a file that does not exist:\n%s", stderr)
	}
}
