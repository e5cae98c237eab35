//go:build unix

package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// scriptedPeer gives the answers in turn, and claims that each took an hour more than the last.
func scriptedPeer(name string, turns *[]string, answers ...string) peer {
	runs := 0
	return peer{name: name, takes: examples, once: len(answers) == 1, run: func(_ context.Context, t trial) (sample, error) {
		*turns = append(*turns, name)
		runs++
		if err := os.Mkdir(t.out, 0o777); err != nil {
			return sample{}, err
		}
		return sample{wall: time.Duration(runs) * time.Hour}, os.WriteFile(filepath.Join(t.out, "part-0"), []byte(answers[runs-1]), 0o666)
	}}
}

func TestToolsTakeTurnsAndEveryAnswerIsChecked(t *testing.T) {
	b := &bench{dir: t.TempDir(), scratch: t.TempDir(), size: 1000, runs: 3}
	var turns []string
	r, err := b.timeWorkload(t.Context(), workloads[0], []peer{
		scriptedPeer("a", &turns, "x\n", "x\n", "x\n"),
		scriptedPeer("slow", &turns, "x\n"),
		scriptedPeer("b", &turns, "x\n", "x\n", "x\n"),
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(turns, " "); got != "a slow b a b a b" {
		t.Errorf("the turns were %s", got)
	}
	if got := r.byTool["b"].wall.Truncate(time.Hour); got != 2*time.Hour {
		t.Errorf("the median of 1, 2 and 3 hours is %v", got)
	}

	_, err = b.timeWorkload(t.Context(), workloads[0], []peer{scriptedPeer("a", &turns, "x\n", "x\n", "y\n")})
	if err == nil || !strings.Contains(err.Error(), "differs") {
		t.Errorf("a wrong answer in the last run gave the error %v", err)
	}
}
