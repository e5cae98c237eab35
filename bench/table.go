package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/pbnjay/memory"
)

// A column shows the fastest of its tools, which is usually one.
type column struct {
	title string
	tools []string
}

func (c column) wall(r result) (best time.Duration, ok bool) {
	for _, tool := range c.tools {
		if s, ran := r.byTool[tool]; ran && (!ok || s.wall < best) {
			best, ok = s.wall, true
		}
	}
	return best, ok
}

// printTables prints times, as multiples of the first tool's too, and then costs,
// which are known only if each tool did its work in its own processes.
func printTables(w io.Writer, results []result, tools []peer, costs bool) {
	var columns []column
	for _, p := range tools {
		columns = append(columns, column{p.name, []string{p.name}})
		if n := len(columns); p.name == "polars" && n > 1 && columns[n-2].title == "duckdb" {
			columns = append(columns, column{"faster of the two", []string{"duckdb", "polars"}})
		}
	}
	printTable(w, timeRows(results, columns))
	if costs {
		printTable(w, costRows(results, tools))
	}
}

func timeRows(results []result, columns []column) [][]string {
	rows := [][]string{{"Time", "input", "floor"}}
	for _, r := range results {
		rows = append(rows, []string{r.name, humanize.Bytes(uint64(r.bytes)), seconds(r.floor)})
	}
	rows = append(rows, []string{"geometric mean", "", ""})

	for i, c := range columns {
		cells := []string{c.title}
		var ratios []float64
		for _, r := range results {
			wall, ran := c.wall(r)
			base, baseRan := columns[0].wall(r)
			switch {
			case !ran:
				cells = append(cells, "")
			case i == 0 || !baseRan:
				cells = append(cells, seconds(wall))
			default:
				ratio := wall.Seconds() / base.Seconds()
				ratios = append(ratios, ratio)
				cells = append(cells, fmt.Sprintf("%s (%.2fx)", seconds(wall), ratio))
			}
		}
		for row, cell := range append(cells, geometricMean(ratios)) {
			rows[row] = append(rows[row], cell)
		}
	}
	return rows
}

func costRows(results []result, tools []peer) [][]string {
	rows := [][]string{{"CPU time, peak memory"}}
	for _, p := range tools {
		rows[0] = append(rows[0], p.name)
	}
	for _, r := range results {
		row := []string{r.name}
		for _, p := range tools {
			cell := ""
			if s, ran := r.byTool[p.name]; ran {
				if cell = seconds(s.cpu); s.rss > 0 {
					cell += fmt.Sprintf(", %d MiB", s.rss>>20)
				}
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return rows
}

func printTable(w io.Writer, rows [][]string) {
	for i, row := range rows {
		fmt.Fprintf(w, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(w, "|---|%s\n", strings.Repeat("--:|", len(row)-1))
		}
	}
	fmt.Fprintln(w)
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

func geometricMean(ratios []float64) string {
	if len(ratios) == 0 {
		return ""
	}
	var logs float64
	for _, r := range ratios {
		logs += math.Log(r)
	}
	return fmt.Sprintf("%.2fx", math.Exp(logs/float64(len(ratios))))
}

// describe says how and where the results were taken.
func (b *bench) describe() string {
	return fmt.Sprintf("`%s`: medians of %d on %d threads; %s, %d cores, %s, %s/%s",
		strings.Join(append([]string{"go run ./bench"}, os.Args[1:]...), " "), b.runs, b.threads,
		cmp.Or(cpuModel(), "unnamed CPU"), runtime.NumCPU(), humanize.IBytes(memory.TotalMemory()), runtime.GOOS, runtime.GOARCH)
}
