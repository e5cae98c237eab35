package farotest_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/farotest"
)

type (
	lines  = faro.Dataset[string]
	pair   = faro.Pair[string, int]
	counts = faro.Dataset[pair]
)

var text = strings.Split(strings.Repeat("to be or,not to be,", 20), ",")

func words(d lines) counts {
	return faro.Map(d, func(line string, out *faro.PairEmitter[string, int]) error {
		for _, word := range strings.Fields(line) {
			out.Emit(word, int(out.Offset()))
		}
		return nil
	})
}

func greatest(_ string, values faro.Values[int], out *faro.Emitter[int]) error {
	out.Count("keys", 1)
	out.Emit(slices.Max(slices.Collect(values.All())))
	return nil
}

func count(_ string, values faro.Values[int], out *faro.Emitter[int]) error {
	out.Emit(len(slices.Collect(values.All())))
	return nil
}

func lastLine(d lines) counts { return faro.Reduce(faro.Combine(words(d), greatest), greatest) }

func TestSoundJob(t *testing.T) {
	want := []pair{{Key: "be", Value: 39}, {Key: "not", Value: 39}, {Key: "or", Value: 38}, {Key: "to", Value: 39}}
	if got := farotest.Run(t, text, lastLine); !slices.Equal(got, want) {
		t.Errorf("Run gave %v", got)
	}
	if got := farotest.Check(t, text, lastLine); !slices.Equal(got, want) {
		t.Errorf("Check gave %v", got)
	}
}

// A recorder notes a test's failures.
type recorder struct {
	testing.TB
	log string
}

func (r *recorder) Errorf(format string, args ...any) { r.log += fmt.Sprintf(format, args...) + "\n" }
func (r *recorder) Fatalf(format string, args ...any) { r.Errorf(format, args...) }

func TestChangesAreReported(t *testing.T) {
	for want, steps := range map[string]func(lines) counts{
		"with no combiner, record 0 changes from {Key:be Value:1} to {Key:be Value:40}": func(d lines) counts {
			return faro.Reduce(faro.Combine(words(d), greatest, faro.Unchecked("to get past the probe")), count)
		},
		"with fresh values in place of reused ones, record 0 changes from {Key:be Value:39} to {Key:be Value:0}": func(d lines) counts {
			return faro.Reduce(words(d), func(_ string, values faro.Values[int], out *faro.Emitter[int]) error {
				out.Emit(*slices.Collect(values.Reused())[0]) //faro:ignore the mistake under test
				return nil
			})
		},
		`with tiny splits, counter "tasks" changes from 1 to`: func(d lines) counts {
			return words(faro.MapWith(d, func(task *faro.Task) (func(string, *faro.Emitter[string]) error, error) {
				task.Count("tasks", 1)
				return func(string, *faro.Emitter[string]) error { return nil }, nil
			}))
		},
		"the job fails: ": func(d lines) counts {
			return faro.Reduce(words(d), func(string, faro.Values[int], *faro.Emitter[int]) error { return errors.New("no") })
		},
	} {
		r := &recorder{TB: t}
		if farotest.Check(r, text, steps); !strings.Contains(r.log, want) {
			t.Errorf("got:\n%swant %q", r.log, want)
		}
	}
}
