// Bench times faro's examples beside other tools on the same generated files,
// checks that all give the same answer, and prints the results as Markdown.
// README.md describes the method.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"

	"github.com/faro-mapreduce/faro/internal/spark/loopback"
)

// A bench holds the settings that every run shares.
type bench struct {
	dir     string // keeps data and tools between runs
	root    string // the checkout
	scratch string // outputs and spills
	size    uint64
	memory  uint64 // 0 leaves each tool its default
	threads int
	runs    int
	cluster *loopback.Cluster // nil unless jobs run on one
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() error {
	b := &bench{size: 1e9}
	flag.StringVar(&b.dir, "dir", "", "`folder` for data, tools and outputs (default faro-bench in the user's cache folder)")
	flag.Func("size", "`bytes` in each input (default 1GB)", bytesFlag(&b.size))
	flag.Func("memory", "`bytes` that faro, DuckDB and GNU sort may use (default each tool's own)", bytesFlag(&b.memory))
	flag.IntVar(&b.threads, "threads", runtime.GOMAXPROCS(0), "threads for each tool")
	flag.IntVar(&b.runs, "runs", 3, "runs to take the median of; Spark, Hadoop and the scripts run once")
	workloadList := flag.String("workloads", "maxtemp,words,urls,stations,sort,join,sessions", "all, or some of "+names(workloads))
	peerList := flag.String("peers", "duckdb", "all, or some of "+names(peers))
	withFaro := flag.Bool("faro", true, "time faro; without it, the first peer is the baseline")
	generate := flag.Bool("generate", false, "only make the data and print its paths")
	onCluster := flag.Bool("cluster", false, "run faro and Spark on a standalone cluster on this machine (default workloads words,urls,sort)")
	if flag.Parse(); *onCluster {
		for name, value := range clusterDefaults {
			_ = flag.Set(name, value) // each is valid
		}
		flag.Parse() // what was given overrules them
	}

	loads, workloadErr := choose(workloads, *workloadList)
	tools, peerErr := choose(peers, *peerList)
	if err := errors.Join(workloadErr, peerErr); err != nil {
		return err
	}
	if *withFaro {
		tools = slices.Insert(tools, 0, faro)
	}
	if flag.NArg() > 0 || b.runs < 1 || b.threads < 1 || b.size < 1 || len(tools) == 0 {
		return errors.New("want no arguments, something to time, and -runs, -threads and -size above 0")
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := b.makeFolders(ctx); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch) //nolint:errcheck // The results stand without it.
	if *generate {
		return b.printInputs(ctx, loads)
	}
	if *onCluster {
		if err := b.startCluster(ctx); err != nil {
			return err
		}
		defer b.cluster.Stop()
	}
	return b.timeAll(ctx, loads, tools)
}

func (b *bench) makeFolders(ctx context.Context) (err error) {
	if b.root, err = output(command(ctx, "go", "list", "-m", "-f", "{{.Dir}}")); err != nil {
		return err
	}
	cache, err := os.UserCacheDir()
	if err != nil && b.dir == "" {
		return err
	}
	if b.dir, err = filepath.Abs(cmp.Or(b.dir, filepath.Join(cache, "faro-bench"))); err != nil {
		return err
	}
	if err := os.MkdirAll(b.dir, 0o777); err != nil {
		return err
	}
	b.scratch, err = os.MkdirTemp(b.dir, "run-")
	return err
}

func (b *bench) printInputs(ctx context.Context, loads []workload) error {
	for _, w := range loads {
		inputs, err := b.inputs(ctx, w)
		if err != nil {
			return err
		}
		fmt.Printf("%s\t%s\n", w, strings.Join(inputs, "\t"))
	}
	return nil
}

// timeAll goes on after a workload fails, so that one failure does not cost an
// hour of other results.
func (b *bench) timeAll(ctx context.Context, loads []workload, tools []peer) error {
	tools = slices.DeleteFunc(tools, func(p peer) bool { return !slices.ContainsFunc(loads, p.takes) })
	setting := []string{b.describe()}
	for _, p := range tools {
		log.Printf("preparing %s", p)
		version, err := p.prepare(ctx, b, loads)
		if err != nil {
			return fmt.Errorf("preparing %s: %w", p, err)
		}
		setting = append(setting, fmt.Sprintf("%s: %s", p, version))
	}

	var results []result
	var failures []error
	for _, w := range loads {
		r, err := b.timeWorkload(ctx, w, tools)
		if err == nil {
			results = append(results, r)
			continue
		}
		failures = append(failures, fmt.Errorf("%s: %w", w, err))
		if ctx.Err() != nil {
			break
		}
	}
	if len(results) > 0 {
		printTables(os.Stdout, results, tools, b.cluster == nil)
		fmt.Println("- " + strings.Join(setting, "\n- "))
	}
	return errors.Join(failures...)
}

func bytesFlag(n *uint64) func(string) error {
	return func(text string) (err error) {
		*n, err = humanize.ParseBytes(text)
		return err
	}
}

// choose returns the items that a comma-separated list names, in the order of all.
func choose[T fmt.Stringer](all []T, list string) ([]T, error) {
	if list == "all" {
		return slices.Clone(all), nil
	}
	wanted := strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
	for _, name := range wanted {
		if !slices.ContainsFunc(all, func(item T) bool { return item.String() == name }) {
			return nil, fmt.Errorf("%q is none of %s", name, names(all))
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !slices.Contains(wanted, item.String()) }), nil
}

func names[T fmt.Stringer](items []T) string {
	var list []string
	for _, item := range items {
		list = append(list, item.String())
	}
	return strings.Join(list, ", ")
}
