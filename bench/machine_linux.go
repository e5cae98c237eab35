package main

import (
	"os"
	"regexp"
	"syscall"
)

// peakRSS is the most that the process, or any one child that it waited for, held.
func peakRSS(state *os.ProcessState) int64 {
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // It is an int32 on 32-bit systems.
}

func cpuModel() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	if m := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); m != nil {
		return string(m[1])
	}
	return ""
}
