// Sessions turns clicks, as lines of user, Unix time and page, into each user's
// sessions: user, start, end and clicks. Fields are separated by tabs.
package main

import (
	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/field"
)

const maxGap = 1800 // seconds

type session struct{ start, end, clicks int }

func main() { faro.Main("Sessions", build) }

func build(job *faro.Job) error {
	clicks := faro.Map(faro.Lines(job, job.Inputs), parse)
	inOrder := faro.SortValues(clicks, func(time int) int { return time })
	faro.WriteText(faro.Reduce(inOrder, cut), job.Output)
	return nil
}

func parse(line string, out *faro.PairEmitter[string, int]) error {
	if line == "" {
		return nil
	}
	var user, seconds string
	if err := field.Split(line, '\t', &user, &seconds, nil); err != nil {
		return err
	}
	time, err := field.Int(seconds)
	if err != nil {
		return err
	}
	out.Emit(user, time)
	return nil
}

func cut(_ string, times faro.Values[int], out *faro.Emitter[session]) error {
	var s session
	for time := range times.All() {
		if s.clicks > 0 && time-s.end > maxGap {
			out.Emit(s)
			s.clicks = 0
		}
		if s.clicks == 0 {
			s.start = time
		}
		s.end = time
		s.clicks++
	}
	out.Emit(s)
	return nil
}
