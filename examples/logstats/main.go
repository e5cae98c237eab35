// Logstats sums up web server logs. For each path and hour it writes the number of
// requests, the number of server errors, and the median, 95th and 99th percentile
// of their latency, to within 1%.
//
// A line is in the common or combined log format with the latency at its end, as
// nginx's $request_time or Apache's %D gives it.
package main

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg"
	"github.com/faro-mapreduce/faro/agg/approx"
	"github.com/faro-mapreduce/faro/field"
)

type slot struct {
	path string
	hour time.Time
}

type request struct {
	failed  int // 0 or 1
	latency float64
}

type stats struct {
	requests      int64
	errors        int
	p50, p95, p99 float64
}

func main() { faro.Main("Log statistics", build) }

func build(job *faro.Job) error {
	requests := faro.Map(faro.Lines(job, job.Inputs), parse)
	faro.WriteText(agg.Several(requests,
		agg.Into(agg.CountOf[request](), func(s *stats, n int64) { s.requests = n }),
		agg.Into(agg.SumOf(func(r request) int { return r.failed }), func(s *stats, n int) { s.errors = n }),
		agg.Into(approx.QuantilesOf(func(r request) float64 { return r.latency }, 0.5, 0.95, 0.99),
			func(s *stats, q []float64) { s.p50, s.p95, s.p99 = round(q[0]), round(q[1]), round(q[2]) }),
	), job.Output)
	return nil
}

// round drops the digits that an estimate cannot vouch for.
func round(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 4, 64), 64)
	return x
}

// parse reads a line such as
//
//	192.0.2.1 - - [10/Oct/2024:13:55:36 -0700] "GET /cart?id=1 HTTP/1.1" 200 2326 0.042
func parse(line string, out *faro.PairEmitter[slot, request]) error {
	if line = strings.TrimSpace(line); line == "" {
		return nil
	}
	_, rest, _ := field.Cut(line, '[')
	stamp, rest, _ := strings.Cut(rest, `] "`)
	command, rest := cutQuoted(rest)
	code, rest, _ := field.Cut(strings.TrimPrefix(rest, " "), ' ')
	last := strings.LastIndexByte(rest, ' ')
	if last < 0 {
		return errors.New(`want … [time] "request" status size … latency`)
	}
	when, timeErr := time.Parse("02/Jan/2006:15:04:05 -0700", stamp)
	status, statusErr := field.Int(code)
	latency, latencyErr := field.Float(rest[last+1:])
	if err := errors.Join(timeErr, statusErr, latencyErr); err != nil {
		return err
	}
	if !(latency >= 0 && latency < 1e18) {
		return errors.New("the latency is not a length of time")
	}

	r := request{latency: latency}
	if status >= 500 {
		r.failed = 1
	}
	out.Emit(slot{pathOf(command), when.UTC().Truncate(time.Hour)}, r)
	return nil
}

// cutQuoted cuts s at the first quote that has no backslash to escape it.
func cutQuoted(s string) (quoted, rest string) {
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '"':
			return s[:i], s[i+1:]
		}
	}
	return "", ""
}

// pathOf returns "-" for what is no HTTP request, as every public server's log has.
func pathOf(command string) string {
	_, target, ok := field.Cut(command, ' ')
	if !ok {
		return "-"
	}
	if end := strings.IndexAny(target, " ?"); end >= 0 {
		return target[:end]
	}
	return target
}
