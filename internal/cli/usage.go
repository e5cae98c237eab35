package cli

import (
	"runtime/metrics"
	"time"

	"github.com/faro-mapreduce/faro/internal/report"
)

// usage returns what the process has taken so far.
func usage() report.Usage {
	// Marking on a core that would have been idle holds nothing back.
	gc := []metrics.Sample{{Name: "/cpu/classes/gc/total:cpu-seconds"}, {Name: "/cpu/classes/gc/mark/idle:cpu-seconds"}}
	metrics.Read(gc)
	u := systemUsage()
	u.GC = time.Duration((gc[0].Value.Float64() - gc[1].Value.Float64()) * float64(time.Second))
	return u
}
