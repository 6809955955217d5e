//go:build unix

package external

import (
	"os/exec"
	"syscall"
)

// runAsGroup runs a command in a process group of its own, and ends the whole group with it: a
// compiler is often a script around the real one.
func runAsGroup(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	_ = cmd.Cancel() // it fails when the group is already empty, as is usual
	return err
}
