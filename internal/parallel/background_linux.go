package parallel

import (
	"runtime"
	"syscall"
)

// Background has the kernel prefer other threads to the calling goroutine, until that ends.
func Background() {
	const niceness = 10
	// Without spare processors, requests would wait for one that this goroutine holds but gets no time on.
	if runtime.GOMAXPROCS(0) <= Cores() {
		return
	}
	// The thread then ends with the goroutine, as its priority cannot be raised again.
	runtime.LockOSThread()
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, syscall.Gettid(), niceness) // It only stays as it was.
}
