//go:build unix

package stream

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const mean = `awk:{ s[$1] += $2; n[$1]++ } END { for (k in s) print k, s[k] / n[k] }`

// readings returns records of many keys, whose values have the given format.
func readings(format string) string {
	random := rand.New(rand.NewPCG(3, 4))
	var text strings.Builder
	for range 2000 {
		fmt.Fprintf(&text, "k%d\t"+format+"\n", random.IntN(40), random.NormFloat64()*1000)
	}
	return text.String()
}

func TestTheMeanOfMeansIsShown(t *testing.T) {
	r := run(t, "a\t0\nb\t7\na\t20\na\t10\na\t25\na\t15\n", "-mapper", "cat", "-combiner", mean, "-reducer", mean)
	wantError(t, r.err, `for key "a"`, `combine("0", "20", "10"), combine("25", "15")`, `"a\t14"`, `"a\t15"`)
	if checks := r.report.Checks; len(checks) != 1 || !checks[0].Failed {
		t.Errorf("the report has %+v", checks)
	}
	run(t, "a\t0\na\t20\na\t10\n", "-mapper", "cat", "-combiner", mean, "-reducer", mean, "-D", "faro.combiner.check=false").want(t, "a\t10\n")
}

func TestWrongCombiners(t *testing.T) {
	const (
		count     = `awk:{ n[$1]++ } END { for (k in n) print k, n[k] }`
		threshold = `awk:{ s[$1] += $2 } END { for (k in s) if (s[k] > 100) print k, s[k] }`
		total     = `awk:{ s += $2 } END { print s }`
	)
	for name, c := range map[string]struct {
		input string
		args  []string
	}{
		"mean of fractions":  {readings("%.3f"), []string{"-combiner", mean, "-reducer", mean}},
		"count":              {readings("%.0f"), []string{"-combiner", count, "-reducer", count}},
		"count and sum":      {strings.Repeat("a\t1\n", 9), []string{"-combiner", count, "-reducer", sum}},
		"threshold":          {strings.Repeat("a\t1\n", 999), []string{"-combiner", threshold, "-reducer", threshold}},
		"a reducer of all":   {readings("%.0f"), []string{"-combiner", "uniq -w2", "-reducer", total}},
		"no reducer":         {readings("%.0f"), []string{"-combiner", sum}},
		"values in the keys": {readings("%.0f"), []string{"-combiner", mean, "-reducer", mean, "-D", "stream.num.map.output.key.fields=2"}},
	} {
		t.Run(name, func(t *testing.T) {
			wantError(t, run(t, c.input, append(c.args, "-mapper", "cat")...).err, "the combiner changes the answer")
		})
	}
}

func TestRightCombiners(t *testing.T) {
	const (
		cents   = `awk:{ s[$1] += $2 } END { for (k in s) printf "%s\t%.2f\n", k, s[k] }`
		pairs   = `awk:{ s[$1] += $2; n[$1] += NF > 2 ? $3 : 1 } END { for (k in s) print k, s[k], n[k] }`
		divide  = `awk:{ s[$1] += $2; n[$1] += NF > 2 ? $3 : 1 } END { for (k in s) print s[k] / n[k], k }`
		first   = `awk:!seen[$1]++`
		filter  = `awk:$1 > "k3"`
		counted = `awk:{ s[$1] += $2 } END { for (k in s) print k, s[k] }`
	)
	for _, pair := range [][2]string{{sum, sum}, {cents, cents}, {pairs, divide}, {first, first}, {filter, filter}, {counted, sum}} {
		r := run(t, readings("%.5f"), "-mapper", "cat", "-combiner", pair[0], "-reducer", pair[1])
		if checks := r.report.Checks; r.err != nil || len(checks) != 1 || checks[0].Keys < 10 {
			t.Errorf("%s: got %v and %+v", pair, r.err, checks)
		}
	}
}

func TestCombinersThatCannotBeChecked(t *testing.T) {
	for reducer, want := range map[string]string{
		`sh -c 'cat; echo $$'`:                         "different answers",
		`sh -c 'cat; test -z "$faro_combiner_sample"'`: "exit status 1",
	} {
		r := run(t, readings("%.0f"), "-mapper", "cat", "-combiner", sum, "-reducer", reducer)
		if checks := r.report.Checks; r.err != nil || len(checks) != 1 || !strings.Contains(checks[0].Skipped, want) {
			t.Errorf("%s: got %v and %+v", reducer, r.err, checks)
		}
	}
}

func TestTheCheckStartsSixProcesses(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	noted := `sh -c 'echo $faro_combiner_sample >> "$LOG"; cat'`
	r := run(t, readings("%.0f"), "-cmdenv", "LOG="+log, "-mapper", "cat", "-combiner", noted, "-reducer", noted)
	if calls, _ := os.ReadFile(log); r.err != nil || strings.Count(string(calls), "true") != 6 {
		t.Errorf("got %v and the calls %q", r.err, calls)
	}
}
