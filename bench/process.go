package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// command prepares a process in the C locale, in which text sorts by its bytes.
func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = append(os.Environ(), "LC_ALL=C", "PYTHONDONTWRITEBYTECODE=1")
	// A tool that is interrupted, not killed, gets to stop its own children.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// timed runs cmd to its end. Its standard error is shown only if it fails.
func timed(cmd *exec.Cmd) (sample, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%s", cmd, err, stderr.String())
	}
	state := cmd.ProcessState
	return sample{wall: time.Since(start), cpu: state.UserTime() + state.SystemTime(), rss: peakRSS(state)}, nil
}

// output runs cmd and returns what it printed.
func output(cmd *exec.Cmd) (string, error) {
	var stdout strings.Builder
	cmd.Stdout = &stdout
	if _, err := timed(cmd); err != nil {
		return "", fmt.Errorf("%w%s", err, stdout.String())
	}
	return strings.TrimSpace(stdout.String()), nil
}

func firstLine(cmd *exec.Cmd) (string, error) {
	text, err := output(cmd)
	line, _, _ := strings.Cut(text, "\n")
	return line, err
}
