package script

import (
	"errors"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A guard sees to it that no script outlives this process. Each is put in a job
// object, which kills its members when its only handle, ours, is closed.
type guard struct{}

func newGuard(string) (*guard, error) { return new(guard), nil }

func (*guard) start(cmd *exec.Cmd) (started *exec.Cmd, kill func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, nil, err
	}
	kill = func() { _ = windows.CloseHandle(job) } // cannot fail on a valid handle
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, nil, err
	}
	// Assigning fails if the script has already exited, and then there is
	// nothing to guard. In any case kill ends the script itself.
	_ = cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	return cmd, func() { _ = errors.Join(windows.CloseHandle(job), cmd.Process.Kill()) }, nil
}

func (*guard) close() {}
