// Job uses every kind of stage on lines of "USER PAGE SECONDS", and has flags
// that make it misbehave.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/faro-mapreduce/faro"
	_ "github.com/faro-mapreduce/faro/store/hdfs"
	_ "github.com/faro-mapreduce/faro/store/s3"
)

var (
	side  = flag.String("side", "", "do everything, and leave out the page named in this `file`")
	mean  = flag.Bool("mean", false, "use a wrong combiner")
	stall = flag.String("stall", "", "the first task to map, and the first to reduce, put their PID in this `folder` and hang")
	fail  = flag.String("fail", "", "fail on one record, and leave a file in this `folder` each time")
)

type visit struct {
	Page    string
	Seconds int
}

func main() { faro.Main("Visits", build) }

func build(job *faro.Job) error {
	fmt.Println("what a program prints must not reach the shuffle")
	visits := faro.Map(faro.Lines(job, job.Inputs), parse)
	seconds := faro.Map(visits, func(p faro.Pair[string, visit], out *faro.PairEmitter[string, int]) error {
		out.Emit(p.Key, p.Value.Seconds)
		return nil
	})
	combined := faro.Combine(seconds, sum)
	totals := faro.Reduce(combined, func(user string, values faro.Values[int], out *faro.Emitter[int]) error {
		hang("reduce", user == "u77")
		out.Count("users", 1)
		return sum(user, values, out)
	})
	faro.WriteText(totals, job.Output+"/totals")
	if *side == "" {
		return nil
	}

	skipped, err := job.ReadFile(*side)
	if err != nil {
		return err
	}
	visits = faro.Filter(visits, func(p faro.Pair[string, visit]) bool { return p.Value.Page != string(skipped) })
	longest := faro.Reduce(faro.SortValues(visits, func(v visit) int { return -v.Seconds }),
		func(_ string, values faro.Values[visit], out *faro.Emitter[string]) error {
			for v := range values.All() {
				out.Emit(v.Page)
				break
			}
			return nil
		})
	faro.WriteText(faro.Join(totals, longest), job.Output+"/joined")
	faro.WriteText(faro.SortBy(visits, func(p faro.Pair[string, visit]) int { return p.Value.Seconds }), job.Output+"/sorted")
	for range 2 {
		top, err := faro.Collect(faro.Top(totals, 3, func(p faro.Pair[string, int]) int { return p.Value }))
		if err != nil {
			return err
		}
		bar := top[2].Value - int(job.Counter("users"))
		totals = faro.Filter(totals, func(p faro.Pair[string, int]) bool { return p.Value < bar })
	}
	faro.WriteText(faro.InFolders(totals, "digits", func(p faro.Pair[string, int]) string { return fmt.Sprint(len(p.Key) - 1) }), job.Output+"/rest")
	return nil
}

func parse(line string, out *faro.PairEmitter[string, visit]) error {
	out.Count("lines", 1)
	fields := strings.Fields(line)
	seconds, err := strconv.Atoi(fields[2])
	if hang("map", fields[1] == "/last"); *fail != "" && fields[1] == "/last" {
		f, err := os.CreateTemp(*fail, "try")
		return errors.Join(errors.New("this page is unwelcome"), err, f.Close())
	}
	out.Emit(fields[0], visit{fields[1], seconds})
	return err
}

func sum(_ string, values faro.Values[int], out *faro.Emitter[int]) error {
	total, n := 0, 0
	for v := range values.All() {
		total, n = total+v, n+1
	}
	if *mean {
		total /= n
	}
	out.Emit(total)
	return nil
}

// hang spares the driver, which calls the reducer to check the combiner.
func hang(step string, now bool) {
	if !now || *stall == "" {
		return
	}
	if self, _ := os.Executable(); filepath.Base(self) == filepath.Base(os.Args[0]) {
		return
	}
	if os.Symlink(strconv.Itoa(os.Getpid()), filepath.Join(*stall, step)) == nil {
		time.Sleep(time.Hour)
	}
}
