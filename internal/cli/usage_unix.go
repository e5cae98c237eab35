//go:build unix

package cli

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/faro-mapreduce/faro/internal/report"
)

func systemUsage() (u report.Usage) {
	var self, children syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &self) // fails only on a bad argument
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children)
	u.CPU = time.Duration(self.Utime.Nano() + self.Stime.Nano() + children.Utime.Nano() + children.Stime.Nano())

	peak := int64(self.Maxrss) //nolint:unconvert // it is an int32 on some systems
	switch runtime.GOOS {
	case "darwin":
		u.PeakMemory = peak
		return u
	case "linux": // where Maxrss starts from that of the parent process
		status, _ := os.ReadFile("/proc/self/status")
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		_, _ = fmt.Sscan(rest, &peak)
	}
	u.PeakMemory = peak << 10
	return u
}
