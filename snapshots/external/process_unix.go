//go:build unix

package external

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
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

// lockFolder waits until no other process holds a folder. That only saves work, so it gives up on any error.
func lockFolder(ctx context.Context, path string) (unlock func()) {
	folder, err := os.Open(path)
	if err != nil {
		return func() {}
	}
	lock := func() error { return syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }
	for ctx.Err() == nil && errors.Is(lock(), syscall.EWOULDBLOCK) {
		time.Sleep(100 * time.Millisecond)
	}
	return func() { _ = folder.Close() }
}
