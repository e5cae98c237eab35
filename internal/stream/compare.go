package stream

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/faro-mapreduce/faro/internal/check"
)

var numeral = regexp.MustCompile(`-?\d+(\.\d+)?([eE][-+]?\d+)?`)

func inexact(number string) bool { return strings.ContainsAny(number, ".eE") }

// noise returns how far rounding may move an answer that comes from values by way
// of partial results. Scripts pass numbers as text, and awk prints six digits.
func noise(values, partials []string) float64 {
	var largest float64
	rounded := false
	for _, text := range slices.Concat(values, partials) {
		for _, number := range numeral.FindAllString(text, -1) {
			if f, err := strconv.ParseFloat(number, 64); err == nil {
				largest, rounded = max(largest, math.Abs(f)), rounded || inexact(number)
			}
		}
	}
	if !rounded {
		return 0
	}
	return 4e-5 * largest
}

// sameLines compares two outputs, in any order and with room for rounding.
func sameLines(a, b []string, noise float64) bool {
	return slices.EqualFunc(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)), func(a, b string) bool {
		return a == b || slices.Equal(numeral.Split(a, -1), numeral.Split(b, -1)) &&
			slices.EqualFunc(numeral.FindAllString(a, -1), numeral.FindAllString(b, -1), func(a, b string) bool { return near(a, b, noise) })
	})
}

func near(a, b string, noise float64) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	if errA != nil || errB != nil || noise == 0 && !inexact(a) && !inexact(b) {
		return a == b
	}
	noise += 1e-12 * math.Abs(x)
	// A format such as %.2f rounds each partial result, and then the answer.
	if places := decimals(a); places > 0 && places == decimals(b) {
		noise += 2.5 * math.Pow10(-places)
	}
	return math.Abs(x-y) <= noise
}

// decimals counts the digits after the point of a number with no exponent.
func decimals(number string) int {
	if _, fraction, _ := strings.Cut(number, "."); !inexact(fraction) {
		return len(fraction)
	}
	return 0
}

// list shows the first few of some texts.
func list(texts []string) string {
	const most = 12
	if len(texts) == 0 {
		return "nothing"
	}
	var shown []string
	for _, text := range texts[:min(len(texts), most)] {
		shown = append(shown, check.Show(text))
	}
	if len(texts) > most {
		shown = append(shown, fmt.Sprintf("... (%d in all)", len(texts)))
	}
	return strings.Join(shown, ", ")
}
