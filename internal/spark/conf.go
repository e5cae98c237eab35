package spark

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/faro-mapreduce/faro/internal/mem"
)

// conf is Spark's properties.
type conf map[string]string

// defaults suit parcels, which come compressed and checksummed, and are spread
// evenly over the cluster.
var defaults = conf{
	"spark.buffer.size":                    "1048576",
	"spark.shuffle.compress":               "false",
	"spark.shuffle.spill.compress":         "false",
	"spark.shuffle.checksum.enabled":       "false",
	"spark.shuffle.reduceLocality.enabled": "false",
	"spark.ui.showConsoleProgress":         "false",
}

// quickJVM leaves out the JVM's optimizing compiler. Spark only copies bytes for
// faro, and compiling it takes more from the tasks than it gives back. A later
// option overrules this one.
const quickJVM = "-XX:TieredStopAtLevel=1 "

// Encryption is the exception: only that compiler uses the processor's AES.
var encryption = []string{"spark.network.crypto.enabled", "spark.io.encryption.enabled", "spark.ssl.rpc.enabled"}

const (
	mib = 1 << 20

	overheadProperty = "spark.executor.memoryOverhead"
	javaProperty     = "spark.executor.defaultJavaOptions"
	taskSizeProperty = "spark.faro.taskSize"

	defaultTaskSize = 256 * mib
	// pythonMemory is for the worker that runs a task. It holds one bundle at a time.
	pythonMemory = 64 * mib
	// unsizedBudget is for an executor that takes however many cores its machine has.
	unsizedBudget = 512 * mib
)

// A fit is how tasks fit into what Spark was asked for.
type fit struct {
	memory   int64 // of one task
	threads  int
	taskSize int64
	added    conf // to declare that
}

// fitTasks works out a task's budget, unless memory gives it. Tasks run outside
// the JVM, so their memory must be a part of the executor's overhead, or YARN and
// Kubernetes kill the container.
func fitTasks(asked conf, memory int64) (f fit, err error) {
	number := func(name string, otherwise float64) float64 {
		n, parseErr := strconv.ParseFloat(cmp.Or(asked[name], fmt.Sprint(otherwise)), 64)
		if parseErr != nil {
			err = errors.Join(err, fmt.Errorf("%s is %q, which is not a number", name, asked[name]))
		}
		return n
	}
	size := func(name string, otherwise, unit int64) int64 {
		n, ok := parseSize(asked[name], unit)
		if asked[name] != "" && !ok {
			err = errors.Join(err, fmt.Errorf("%s is %q, which is not a size such as 512m or 4g", name, asked[name]))
		}
		return cmp.Or(n, otherwise)
	}
	f.threads, f.taskSize = max(int(number("spark.task.cpus", 1)), 1), size(taskSizeProperty, defaultTaskSize, 1)
	slots := max(int64(number("spark.executor.cores", 1))/int64(f.threads), 1)
	heap, overhead := size("spark.executor.memory", 1024*mib, mib), size(overheadProperty, 0, mib)
	forJVM := max(size("spark.executor.minMemoryOverhead", 384*mib, mib), int64(float64(heap)*number(overheadProperty+"Factor", 0.1)))
	if err != nil {
		return f, err
	}

	master := asked["spark.master"]
	room := (overhead-forJVM)/slots - pythonMemory
	switch {
	case overhead > 0:
		f.memory = cmp.Or(memory, max(room, mem.MinBudget))
	case asked["spark.executor.cores"] == "" && master != "yarn" && !strings.HasPrefix(master, "k8s:"):
		f.memory = cmp.Or(memory, unsizedBudget)
	default:
		f.memory = cmp.Or(memory, max(heap/slots, mem.MinBudget))
	}
	needed := fmt.Sprintf("%dm", (forJVM+slots*(f.memory+pythonMemory)+mib-1)/mib)
	if overhead > 0 && f.memory > room {
		return f, fmt.Errorf("%s is %s, but the JVM and %d tasks of %d MiB need %s: raise it, or leave it out for faro to set",
			overheadProperty, asked[overheadProperty], slots, f.memory/mib, needed)
	}
	f.added = conf{}
	for name, value := range defaults {
		f.added[name] = cmp.Or(asked[name], value)
	}
	f.added[overheadProperty] = cmp.Or(asked[overheadProperty], needed)
	if !slices.ContainsFunc(encryption, func(name string) bool { return strings.EqualFold(asked[name], "true") }) {
		f.added[javaProperty] = quickJVM + asked[javaProperty]
	}
	return f, nil
}

var sparkSize = regexp.MustCompile(`^([0-9]{1,15})(b|[kmgt]b?)?$`)

// parseSize reads a size as Spark does. A bare number counts units.
func parseSize(text string, unit int64) (n int64, ok bool) {
	m := sparkSize.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if m == nil {
		return 0, false
	}
	if m[2] != "" {
		unit = 1 << (10 * strings.IndexByte("bkmgt", m[2][0]))
	}
	n, _ = strconv.ParseInt(m[1], 10, 64) // it has only digits
	return n * unit, n <= 1<<50/unit
}
