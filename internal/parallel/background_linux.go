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
	// The system call gives 20 less the thread's niceness. If either call fails, that only stays as it was.
	if priority, err := syscall.Getpriority(syscall.PRIO_PROCESS, syscall.Gettid()); err == nil {
		_ = syscall.Setpriority(syscall.PRIO_PROCESS, syscall.Gettid(), 20-priority+niceness)
	}
}
