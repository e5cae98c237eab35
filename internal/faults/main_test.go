package faults

import (
	"os"
	"testing"
)

// These tests run a thousand jobs, each of which syncs its output. Their faults
// need no real disk, so they work in memory where they can.
func TestMain(m *testing.M) {
	if dir, err := os.MkdirTemp("/dev/shm", "faro"); err == nil {
		defer func() { _ = os.RemoveAll(dir) }()
		_ = os.Setenv("GOTMPDIR", dir)
	}
	m.Run()
}
