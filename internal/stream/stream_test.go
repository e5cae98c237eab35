//go:build unix

package stream

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/internal/engine"
)

// A result is what a job that ran in a folder of its own left there.
type result struct {
	parts  []string
	report engine.Report
	err    error
}

// runJob runs a job on a folder with a file for each input. Its "awk:" arguments
// are programs.
func runJob(t *testing.T, tuning engine.Tuning, inputs []string, args ...string) (r result) {
	t.Helper()
	dir := t.TempDir()
	in, out, tmp := filepath.Join(dir, "in"), filepath.Join(dir, "out"), filepath.Join(dir, "tmp")
	if err := os.Mkdir(in, 0o755); err != nil {
		t.Fatal(err)
	}
	for i, text := range inputs {
		if err := os.WriteFile(filepath.Join(in, fmt.Sprint(i)), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	all := []string{"-input", in, "-output", out, "-tmp", tmp}
	for _, arg := range args {
		if program, ok := strings.CutPrefix(arg, "awk:"); ok {
			arg = `awk -F '\t' -v 'OFS=\t' '` + program + "'"
		}
		all = append(all, arg)
	}
	j, o, err := parse(flag.NewFlagSet("", flag.ContinueOnError), all)
	if err != nil {
		t.Fatal(err)
	}
	e, err := engine.NewJob(engine.WithTuning(t.Context(), tuning), "test", o.Config)
	if err != nil {
		t.Fatal(err)
	}
	j.log = io.Discard
	r.err = e.Run(func() error { return j.build(e) })
	j.close()
	r.report = e.Report()

	paths, _ := filepath.Glob(filepath.Join(out, "part-*"))
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		r.parts = append(r.parts, string(data))
	}
	if left, _ := os.ReadDir(tmp); len(left) > 0 {
		t.Errorf("the job left %v", left)
	}
	if _, err := os.Stat(out); err == nil && r.err != nil {
		t.Errorf("the job left an output, though it failed with %v", r.err)
	}
	return r
}

func run(t *testing.T, input string, args ...string) result {
	t.Helper()
	return runJob(t, engine.Tuning{}, []string{input}, args...)
}

func (r result) want(t *testing.T, parts ...string) {
	t.Helper()
	if r.err != nil || !slices.Equal(r.parts, parts) {
		t.Errorf("got %.300q, %v; want %.300q", r.parts, r.err, parts)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

const (
	sum  = `awk:NR > 1 && $1 != k { print k, s; s = 0 } { k = $1; s += $2 } END { if (NR) print k, s }`
	join = `awk:NR > 1 && $1 != k { print k, s; s = "" } { k = $1; s = s $2 } END { if (NR) print k, s }`
)

func TestSettingsDoNotChangeTheAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	inputs, values := make([]string, 3), map[string]string{}
	for i := range inputs {
		var text strings.Builder
		for n := range 3000 {
			key, value := fmt.Sprint("k", random.IntN(1+random.IntN(900))), fmt.Sprint(i, n, ";")
			text.WriteString(key + "\t" + value + "\n")
			values[key] += value
		}
		inputs[i] = text.String()
	}
	var want strings.Builder
	for _, key := range slices.Sorted(maps.Keys(values)) {
		want.WriteString(key + "\t" + values[key] + "\n")
	}
	tight := engine.Tuning{TaskMemory: 128 << 10, BlockSize: 100, FanIn: 3}
	for _, tuning := range []engine.Tuning{{}, tight} {
		for _, args := range [][]string{{"-threads", "1"}, {"-threads", "3", "-D", "fs.local.block.size=20000"}, {"-combiner", join}} {
			r := runJob(t, tuning, inputs, append(args, "-mapper", "cat", "-reducer", join)...)
			r.want(t, want.String())
			if spilled := r.report.Totals.Spills > 0; spilled != (tuning == tight) {
				t.Errorf("%v %v: spilled is %v", tuning, args, spilled)
			}
		}
	}
}

func TestAMapperGetsOneSplit(t *testing.T) {
	inputs := []string{"a\n", strings.Repeat("123456789\n", 25)}
	for _, threads := range []string{"1", "4"} {
		runJob(t, engine.Tuning{}, inputs, "-threads", threads, "-D", "fs.local.block.size=100", "-reducer", "NONE",
			"-mapper", `awk:END { n = split(ENVIRON["map_input_file"], path, "/"); print path[n], ENVIRON["map_input_start"], NR }`,
		).want(t, "1\t0\t11\n", "1\t100\t10\n", "1\t200\t4\n", "0\t0\t1\n")
	}
}

func TestCounters(t *testing.T) {
	r := run(t, "a\t1\nb\t2\na\t3\n", "-numReduceTasks", "3", "-combiner", sum,
		"-mapper", `sh -c 'cat; echo reporter:counter:Lines,Seen,3 >&2'`,
		"-reducer", `sh -c 'cat; echo reporter:counter:Parts,`+strings.Repeat("n", 300)+`,1 >&2'`,
		"-D", "faro.combiner.check=false")
	r.want(t, "b\t2\n", "", "a\t4\n")
	want := map[string]int64{"Lines/Seen": 3, "Parts/" + strings.Repeat("n", 194): 2}
	if !maps.Equal(r.report.Counters, want) {
		t.Errorf("counters are %v, want %v", r.report.Counters, want)
	}
	got := r.report.Totals
	got.ShuffleBytes = 0
	totals := engine.Totals{
		BytesRead: 12, MapInput: 3, MapOutput: 3, CombineInput: 3, CombineOutput: 2,
		ReduceGroups: 2, ReduceInput: 2, Output: 2, BytesWritten: 8,
	}
	if got != totals {
		t.Errorf("totals are %+v, want %+v", got, totals)
	}
}

func TestWhereHadoopHasABug(t *testing.T) {
	run(t, "", "-cmdenv", "X=a b", "-mapper", "printenv X").want(t, "a b\t\n")
	run(t, "9\n10\n", "-mapper", "cat", "-Dmapreduce.partition.keycomparator.options=-rn",
		"-D", "mapred.output.key.comparator.class="+comparators[0]).want(t, "10\t\n9\t\n")
	run(t, "a\tx\t1\na\tx\t2\nb\n", "-D", "stream.num.map.output.key.fields=2", "-mapper", "cat", "-combiner", "cat",
		"-D", "stream.reduce.input.field.separator=\t", "-reducer", "cat").want(t, "a\tx\t1\na\tx\t2\nb\t\n")
}

func TestFailures(t *testing.T) {
	many := strings.Repeat("line\n", 100_000)
	for _, c := range []struct{ args, want []string }{
		{[]string{"-mapper", "sh -c 'echo oops >&2; exit 3'"}, []string{"mapper `sh -c", "/in/0 failed with exit status 3", "oops"}},
		{[]string{"-mapper", "cat", "-combiner", "false"}, []string{"combiner `false` on ", "exit status 1"}},
		{[]string{"-mapper", "cat", "-reducer", "false"}, []string{"reducer `false` on partition 0", "exit status 1"}},
		{[]string{"-mapper", "sleep 60", "-D", "mapred.task.timeout=50"}, []string{"mapper `sleep 60`", "mapreduce.task.timeout"}},
		{[]string{"-mapper", "cat /dev/zero", "-memory", "64MiB"}, []string{"mapper `cat /dev/zero`", "standard output:1", "longer than the limit"}},
		{[]string{"-mapper", "cat", "-combiner", "tr l L"}, []string{"combiner `tr l L`", `"Line\t"`, "must keep each key"}},
		{[]string{"-mapper", "cat", "-reducer", "aggregate"}, []string{"/in/0", `"line" is not TYPE:ID`}},
		{[]string{"-mapper", "cat", "-reducer", "no-such-program"}, []string{"reducer `no-such-program`", "no such program"}},
		{[]string{"-mapper", "org.example.Mapper"}, []string{"org.example.Mapper", "Java"}},
		{[]string{"-files", "no-such-file"}, []string{"no-such-file"}},
		{[]string{"-inputformat", "SequenceFileInputFormat"}, []string{"/in/0", "SequenceFile"}},
	} {
		wantError(t, run(t, many, c.args...).err, c.want...)
	}
}

func TestAggregate(t *testing.T) {
	const input = "LongValueSum:a\t2\nUniqValueCount:b\tx\nLongValueSum:a\t-5\nUniqValueCount:b\ty\n"
	runJob(t, engine.Tuning{}, []string{input, input}, "-mapper", "cat", "-reducer", "aggregate").want(t, "a\t-6\nb\t2\n")
	const large = "LongValueSum:a\t9223372036854775807\n"
	wantError(t, runJob(t, engine.Tuning{}, []string{large, large}, "-mapper", "cat", "-reducer", "aggregate").err, "LongValueSum:a", "overflows")
}
