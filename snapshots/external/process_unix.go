//go:build unix

package external

import (
	"os/exec"
	"runtime"
	"syscall"
)

// runAsGroup runs a command in a process group of its own, and ends the whole group with it: a
// compiler is often a script around the real one. Cancelling leaves it a moment to say where it was.
func runAsGroup(cmd *exec.Cmd) error {
	// The kernel takes the thread that started a process for its parent, and other goroutines may end threads.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	endWithParent(cmd.SysProcAttr)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = lastWords
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // it fails when the group is already empty, as is usual
	return err
}
