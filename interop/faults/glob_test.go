//go:build interop && linux

package faults

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/format/parquet"
	"github.com/faro-mapreduce/faro/interop/internal/hadoop"
)

// writeParquetAndDie is killed once its output is written and not yet published.
func writeParquetAndDie(job *faro.Job) error {
	rows := faro.FromSlice(job, []row{{"a"}, {"b"}, {"c"}})
	parquet.Write(rows, job.Output)
	if err := faro.Keep(rows); err != nil || job.Inputs[0] != "die" {
		return err
	}
	return syscall.Kill(os.Getpid(), syscall.SIGKILL)
}

func TestDuckDBGlobIgnoresKilledJobs(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.succeed(s.job("parquet", "live", "table/day=1"))
	for _, output := range []string{"table/day=1", "table/day=2"} {
		if job := s.job("parquet", "-overwrite", "die", output); job.Run() == nil || job.ProcessState.Exited() {
			t.Fatalf("the job was not killed: %s", &job.stderr)
		}
	}
	const program = `import duckdb, sys
db = duckdb.connect(config={"autoinstall_known_extensions": False})
print(db.execute(sys.argv[1]).fetchone()[0])`
	query := fmt.Sprintf("SELECT count(*) FROM read_parquet('%s/**/*.parquet', hive_partitioning = false)", s.path("table"))
	if rowCount := strings.TrimSpace(hadoop.Output(t, hadoop.Python(t, "-c", program, query))); rowCount != "3" {
		t.Errorf("DuckDB counts %s rows, expected 3", rowCount)
	}
}
