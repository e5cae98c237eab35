//go:build interop

package spark

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

const (
	examples = "../../examples/"
	faro     = "../../cmd/faro"
)

func prose(r *rand.Rand, _ int) string {
	return fmt.Sprintf("w%d the w%d of w%d", r.IntN(20), r.IntN(500), r.IntN(20_000))
}

func click(r *rand.Rand, _ int) string {
	return fmt.Sprintf("u%d\t%d\t/page%d", r.IntN(2000), 1_700_000_000+r.IntN(50_000), r.IntN(100))
}

func weather(r *rand.Rand, _ int) string {
	return fmt.Sprintf("%015d%d%068d%+05d1%012d", 0, 1901+r.IntN(100), 0, r.IntN(700)-300, 0)
}

func TestExamples(t *testing.T) {
	type line = func(*rand.Rand, int) string
	// These are the lines of each example's inputs.
	inputs := map[string][]line{
		"wordcount": {prose}, "sort": {prose}, "invertedindex": {prose, click},
		"maxtemp": {weather}, "meantemp": {weather}, "sessions": {click},
		"join":     {func(_ *rand.Rand, i int) string { return fmt.Sprintf("u%d\tname%d", i, i) }, click},
		"stations": {func(r *rand.Rand, _ int) string { return fmt.Sprintf("s%d;%d.5", r.IntN(500), r.IntN(80)-40) }},
		"pagerank": {func(r *rand.Rand, _ int) string { return fmt.Sprintf("p%d p%d", r.IntN(5000), r.IntN(5000)) }},
		"promotions": {func(r *rand.Rand, i int) string {
			return fmt.Sprintf("s%d\t%s\t%d", i/10, strings.Repeat("item", i%10), r.IntN(50))
		}},
		"logstats": {func(r *rand.Rand, _ int) string {
			return fmt.Sprintf(`192.0.2.1 - - [10/Oct/2024:%02d:55:36 -0700] "GET /%d HTTP/1.1" %d 17 %d`,
				r.IntN(24), r.IntN(9), 200+300*r.IntN(2), r.IntN(5000))
		}},
		"sales": {func(r *rand.Rand, i int) string {
			if i == 0 {
				return "region,amount"
			}
			return fmt.Sprintf("\"r,%d\",%d.25", r.IntN(50), r.IntN(1000))
		}},
	}
	flags := map[string][]string{"pagerank": {"-tolerance", "0.5"}, "sales": {"-format", "csv"}}

	folders, err := os.ReadDir(examples)
	must(t, err)
	for _, folder := range folders {
		name := folder.Name()
		if source, _ := os.ReadFile(examples + name + "/main.go"); !strings.Contains(string(source), "faro.Main(") {
			continue // it has no command line
		}
		t.Run(name, func(t *testing.T) {
			if inputs[name] == nil {
				t.Fatal("this test has no input for it")
			} else if !*all && name != "sort" {
				t.Skip("it takes -all")
			}
			args := append(slices.Clone(flags[name]), "-parts", "3")
			for _, line := range inputs[name] {
				args = append(args, write(t, "input", lines(30_000, line)))
			}
			compare(t, built(t, examples+name), args, nil)
		})
	}
}

func TestStream(t *testing.T) {
	sum := write(t, "sum.awk", `{ n[$1] += $2 } END { for (w in n) print w "\t" n[w] | "sort" }`)
	args := []string{
		"stream", "-files", secretPath + "#sum.awk", "-cacheFile", secretPath + "#sum.awk",
		"-D", "fs.local.block.size=200000", "-numReduceTasks", "3",
		"-mapper", `awk '{ for (i = 1; i <= NF; i++) print $i "\t1" }'`, "-combiner", "awk -f sum.awk", "-reducer", "awk -f sum.awk",
		"-input", write(t, "input", lines(30_000, prose)), "-output",
	}
	wanted, got := output(t), output(t)
	want := here(t, built(t, faro), append(slices.Clip(args), wanted)...).secret(sum).succeed()
	report := onSpark(t, built(t, faro), append(slices.Clip(args), got)...).secret(sum).succeed()
	sameCounts(t, report, want)
	sameFiles(t, files(t, got), files(t, wanted))
	if len(report.Checks) != 1 || report.Checks[0].Keys == 0 {
		t.Errorf("the combiner was not checked: %+v", report.Checks)
	}
}

func TestStreamScriptViolations(t *testing.T) {
	input := write(t, "input", strings.Repeat("a\t1\nb\t1\n", 30_000))
	for expected, options := range map[string][]string{
		"240000 bytes of its standard input unread": {"-reducer", `sh -c 'touch "$ATTEMPTS/$$"'`},
		"must keep each key":                        {"-combiner", "tr b a", "-D", "faro.combiner.check=false"},
	} {
		t.Run(options[0], func(t *testing.T) {
			attemptDirectory := t.TempDir()
			args := slices.Concat([]string{"stream", "-input", input, "-output", output(t), "-mapper", "cat", "-cmdenv", "ATTEMPTS=" + attemptDirectory}, options)
			onSpark(t, built(t, faro), args...).on("local[2,4]").fail(expected)
			if attemptCount := len(files(t, attemptDirectory)); attemptCount > 1 {
				t.Errorf("the reducer ran %d times; expected no retry", attemptCount)
			}
		})
	}
}
