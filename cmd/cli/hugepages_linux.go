package cli

import (
	"runtime"
	"syscall"
)

// preferHugePages asks Linux to back the next so many bytes of heap with huge pages. Touching fresh memory 4 KiB at a
// time is otherwise a quarter of a short run. The advice stays with the addresses, which the runtime reuses once the
// slice is collected; memory that is never touched costs nothing.
func preferHugePages(bytes int) {
	_ = syscall.Madvise(make([]byte, bytes), syscall.MADV_HUGEPAGE) // A kernel without them is only slower.
	runtime.GC()
}
