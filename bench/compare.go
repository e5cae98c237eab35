package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// parts lists the part files of an output folder, in order.
func parts(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), "part-") {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths, err
}

// compareOutputs checks that two output folders hold lines that agree, however
// each is cut into parts.
func compareOutputs(dirA, dirB string, agree func(a, b []byte) bool) error {
	var outputs [2]io.Reader
	for i, dir := range []string{dirA, dirB} {
		paths, err := parts(dir)
		if err != nil {
			return err
		}
		var files []io.Reader
		for _, path := range paths {
			f, err := os.Open(path)
			if err != nil {
				return err
			}
			defer f.Close() //nolint:errcheck // It was only read.
			files = append(files, f)
		}
		outputs[i] = io.MultiReader(files...)
	}
	return compareLines(outputs[0], outputs[1], agree)
}

func compareLines(a, b io.Reader, agree func(a, b []byte) bool) error {
	linesA, linesB := bufio.NewReaderSize(a, 1<<18), bufio.NewReaderSize(b, 1<<18)
	for n := 1; ; n++ {
		x, errA := linesA.ReadSlice('\n')
		y, errB := linesB.ReadSlice('\n')
		switch {
		case errA == nil && errB == nil && agree(x[:len(x)-1], y[:len(y)-1]):
		case errA != nil && !errors.Is(errA, io.EOF):
			return errA
		case errB != nil && !errors.Is(errB, io.EOF):
			return errB
		case len(x) > 0 || len(y) > 0:
			return fmt.Errorf("line %d is %q in one and %q in the other", n, x, y)
		case n == 1:
			return errors.New("both outputs are empty")
		default:
			return nil
		}
	}
}

// within compares lines of tab-separated fields. A field with a tolerance is a
// number that may differ by that much; the others must be the same bytes.
func within(tolerances ...float64) func(a, b []byte) bool {
	return func(a, b []byte) bool {
		as, bs := strings.Split(string(a), "\t"), strings.Split(string(b), "\t")
		if len(as) != len(tolerances) || len(bs) != len(tolerances) {
			return false
		}
		for i, tolerance := range tolerances {
			if as[i] != bs[i] && (tolerance == 0 || !near(as[i], bs[i], tolerance)) {
				return false
			}
		}
		return true
	}
}

func near(a, b string, tolerance float64) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && math.Abs(x-y) <= tolerance
}

// equalButFinalTab allows for the tab that streaming writes after a key with no value.
func equalButFinalTab(a, b []byte) bool {
	tab := []byte{'\t'}
	return bytes.Equal(bytes.TrimSuffix(a, tab), bytes.TrimSuffix(b, tab))
}
