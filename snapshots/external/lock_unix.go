//go:build unix

package external

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"
)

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
