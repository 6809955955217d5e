package cli

import (
	"time"

	"github.com/spf13/cobra"
)

// writerFunc is a writer that only looks at what passes.
type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

// progressReporter returns a function that prints a line every two seconds, so a quick job prints none.
func progressReporter(cmd *cobra.Command, doing string) func(done, total int) {
	last := time.Now()
	return func(done, total int) {
		if total > 0 && time.Since(last) >= 2*time.Second {
			last = time.Now()
			cmd.PrintErrf("%s: %d%%\n", doing, 100*done/total)
		}
	}
}
