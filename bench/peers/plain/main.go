// Plain runs a workload as one would write it with the standard library alone:
// on one thread and all in memory.
//
//	plain JOB INPUT... OUTPUT
package main

import (
	"bufio"
	"fmt"
	"iter"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

var jobs = map[string]func(w *bufio.Writer, in []string){
	"maxtemp":   maxTemp,
	"wordcount": wordCount,
	"stations":  stations,
	"sort":      sortLines,
	"join":      join,
	"sessions":  sessions,
}

func main() {
	if len(os.Args) < 4 || jobs[os.Args[1]] == nil {
		log.Fatal("usage: plain JOB INPUT... OUTPUT")
	}
	last := len(os.Args) - 1
	check(os.Mkdir(os.Args[last], 0o777))
	f := must(os.Create(filepath.Join(os.Args[last], "part-00000")))
	w := bufio.NewWriterSize(f, 1<<20)
	jobs[os.Args[1]](w, os.Args[2:last])
	check(w.Flush())
	check(f.Close())
}

func maxTemp(w *bufio.Writer, in []string) {
	highs := map[string]int{}
	for line := range lines(in[0]) {
		year, tenths := line[15:19], must(strconv.Atoi(line[87:92]))
		if tenths == 9999 || !strings.ContainsAny(line[92:93], "01459") {
			continue
		}
		if high, ok := highs[year]; !ok || tenths > high {
			highs[year] = tenths
		}
	}
	for year, high := range sorted(highs) {
		fmt.Fprintf(w, "%s\t%d\n", year, high)
	}
}

func wordCount(w *bufio.Writer, in []string) {
	counts := map[string]int{}
	for line := range lines(in[0]) {
		for word := range strings.FieldsSeq(line) {
			counts[word]++
		}
	}
	for word, n := range sorted(counts) {
		fmt.Fprintf(w, "%s\t%d\n", word, n)
	}
}

func stations(w *bufio.Writer, in []string) {
	type summary struct{ low, high, sum, n float64 }
	byName := map[string]*summary{}
	for line := range lines(in[0]) {
		name, text, _ := strings.Cut(line, ";")
		degrees := must(strconv.ParseFloat(text, 64))
		if s := byName[name]; s != nil {
			*s = summary{min(s.low, degrees), max(s.high, degrees), s.sum + degrees, s.n + 1}
		} else {
			byName[name] = &summary{degrees, degrees, degrees, 1}
		}
	}
	for name, s := range sorted(byName) {
		fmt.Fprintf(w, "%s\t%.1f\t%.1f\t%.1f\n", name, s.low, s.sum/s.n, s.high)
	}
}

func sortLines(w *bufio.Writer, in []string) {
	for _, line := range slices.Sorted(lines(in[0])) {
		fmt.Fprintln(w, line)
	}
}

func join(w *bufio.Writer, in []string) {
	var sides [2]map[string][]string
	for i := range sides {
		sides[i] = map[string][]string{}
		for line := range lines(in[i]) {
			key, rest, _ := strings.Cut(line, "\t")
			sides[i][key] = append(sides[i][key], rest)
		}
	}
	for key, lefts := range sorted(sides[0]) {
		for _, left := range lefts {
			for _, right := range sides[1][key] {
				fmt.Fprintf(w, "%s\t%s\t%s\n", key, left, right)
			}
		}
	}
}

func sessions(w *bufio.Writer, in []string) {
	byUser := map[string][]int{}
	for line := range lines(in[0]) {
		user, rest, _ := strings.Cut(line, "\t")
		unix, _, _ := strings.Cut(rest, "\t")
		byUser[user] = append(byUser[user], must(strconv.Atoi(unix)))
	}
	for user, times := range sorted(byUser) {
		slices.Sort(times)
		first := 0
		for i, t := range times {
			if i+1 == len(times) || times[i+1]-t > 1800 {
				fmt.Fprintf(w, "%s\t%d\t%d\t%d\n", user, times[first], t, i+1-first)
				first = i + 1
			}
		}
	}
}

func lines(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		f := must(os.Open(path))
		s := bufio.NewScanner(f)
		s.Buffer(make([]byte, 1<<20), 1<<20)
		for s.Scan() {
			if !yield(s.Text()) {
				break
			}
		}
		check(s.Err())
		check(f.Close())
	}
}

func sorted[V any](m map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(m)) {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
