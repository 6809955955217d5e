package parallel

import (
	"os"
	"runtime"
	"sync"
)

// Cores is how many goroutines can compute at once.
var Cores = sync.OnceValue(func() int { return runtime.GOMAXPROCS(0) })

// MakeRoom gives Go's scheduler more processors than there are cores, for a server. While all of them compute, the
// scheduler looks at the network only every 10 ms; a spare one waits there, and the kernel wakes it at once.
// A limit that the user or a container has set stays.
func MakeRoom() {
	if os.Getenv("GOMAXPROCS") == "" && Cores() == runtime.NumCPU() {
		runtime.GOMAXPROCS(2 * Cores())
	}
}
