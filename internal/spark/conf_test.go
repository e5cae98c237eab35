package spark

import (
	"fmt"
	"strings"
	"testing"
)

func TestFitTasks(t *testing.T) {
	for _, c := range []struct {
		asked  string
		memory int64 // in MiB
		want   string
	}{
		{"master=yarn", 0, "1024 MiB, 1 threads, overhead 1472m"},
		{"master=k8s://host executor.cores=4 executor.memory=8g", 0, "2048 MiB, 1 threads, overhead 9268m"},
		{"master=spark://host", 0, "512 MiB, 1 threads, overhead 960m"},
		{"master=yarn executor.cores=4 task.cpus=2 executor.memory=2048", 0, "1024 MiB, 2 threads, overhead 2560m"},
		{"master=yarn executor.cores=4", 2048, "2048 MiB, 1 threads, overhead 8832m"},
		{"master=yarn executor.cores=32", 0, "64 MiB, 1 threads, overhead 4480m"},
		{"master=yarn executor.memoryOverheadFactor=0.5", 0, "1024 MiB, 1 threads, overhead 1600m"},
		{"master=yarn executor.cores=2 executor.memoryOverhead=2GB", 0, "768 MiB, 1 threads, overhead 2GB"},
		{"master=yarn executor.cores=2 executor.memoryOverhead=2g", 100, "100 MiB, 1 threads, overhead 2g"},
		{"master=yarn executor.cores=2 executor.memoryOverhead=2g", 1024, "2 tasks of 1024 MiB need 2560m"},
		{"master=yarn executor.memoryOverhead=384", 0, "1 tasks of 64 MiB need 512m"},
		{"executor.memory=1.5g", 0, `spark.executor.memory is "1.5g", which is not a size`},
		{"executor.memory=999999999999999t", 0, "which is not a size"},
		{"executor.cores=many", 0, `spark.executor.cores is "many", which is not a number`},
	} {
		asked := conf{}
		for property := range strings.FieldsSeq(c.asked) {
			name, value, _ := strings.Cut(property, "=")
			asked["spark."+name] = value
		}
		f, err := fitTasks(asked, c.memory*mib)
		got := fmt.Sprintf("%d MiB, %d threads, overhead %s", f.memory/mib, f.threads, f.added[overheadProperty])
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s, -memory %dMiB: got %s, want %s", c.asked, c.memory, got, c.want)
		}
	}
}

func TestUsersPropertiesWin(t *testing.T) {
	f, err := fitTasks(conf{"spark.shuffle.compress": "true", taskSizeProperty: "1g", javaProperty: "-Dx"}, 0)
	if err != nil || f.added["spark.shuffle.compress"] != "true" || f.taskSize != 1<<30 || f.added[javaProperty] != quickJVM+"-Dx" {
		t.Errorf("%+v, %v", f, err)
	}
}

func TestLogKeepsOnlyWhatExplains(t *testing.T) {
	const waiting = "27/01/02 18:27:27 WARN TaskSchedulerImpl: Initial job has not accepted any resources; check your cluster UI\n"
	const printed = "27/01/02 18:27:27 INFO Utils: started\n" + waiting + waiting + "Exception: no\n\tat a.B(B.java:1)\n\t... 3 more"
	var file, notices strings.Builder
	l := submitLog{file: &file, notices: &notices}
	l.read(strings.NewReader(printed))
	if got := strings.Join(l.tail, "\n"); got != waiting+waiting+"Exception: no" || file.String() != printed {
		t.Errorf("tail %q, file %q", got, &file)
	}
	if got := notices.String(); got != "Spark: Initial job has not accepted any resources; check your cluster UI\n" {
		t.Errorf("told %q", got)
	}
}
