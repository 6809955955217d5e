package cli

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// postponeCollection tunes the garbage collector for a command that transforms one input and exits. Nearly all that
// parsing allocates stays in use, so collecting during it only costs time: the first collection waits until the heap
// has outgrown what an input of that size needs. Users who set the runtime's own variables keep their settings.
func postponeCollection(cmd *cobra.Command, inputBytes int) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	const (
		baseHeap    = 64 << 20
		smallInput  = 1 << 18
		heapPerByte = 34
		// A larger heap is collected on the way, since its user is likelier to be short of memory than of a second.
		mostHeap = 3 << 29
		// Much of the heap is then a trace, which the collector need not scan, so it can run more often than usual.
		percentAfterward = 50
	)
	if cmd.Flags().Changed("compiler") {
		inputBytes += inputBytes / 2 // Its trace holds each snapshot in two forms.
	}
	heap := min(baseHeap+heapPerByte*int64(inputBytes), mostHeap)
	debug.SetGCPercent(-1)
	if inputBytes > smallInput {
		preferHugePages(int(heap))
	}
	debug.SetMemoryLimit(heap)
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		debug.SetGCPercent(percentAfterward)
		debug.SetMemoryLimit(math.MaxInt64)
	}, struct{}{})
}
