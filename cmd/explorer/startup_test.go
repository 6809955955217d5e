package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/irexplorer/irexplorer/internal/testenv"
)

// BenchmarkStartUp times the whole process of `explorer opt` on an empty module, and mlir-opt beside it if it is there.
func BenchmarkStartUp(b *testing.B) {
	empty := filepath.Join(b.TempDir(), "empty.mlir")
	if err := os.WriteFile(empty, []byte("module {}\n"), 0o666); err != nil {
		b.Fatal(err)
	}
	commands := map[string][]string{"explorer": {testenv.Explorer(b), "opt", empty}}
	if peer, err := exec.LookPath("mlir-opt-22"); err == nil {
		commands["mlir-opt"] = []string{peer, empty}
	}
	times := map[string][]time.Duration{}
	for b.Loop() {
		for name, command := range commands {
			start := time.Now()
			if err := exec.Command(command[0], command[1:]...).Run(); err != nil {
				b.Fatal(err)
			}
			times[name] = append(times[name], time.Since(start))
		}
	}
	b.ReportMetric(0, "ns/op")
	for name, all := range times {
		slices.Sort(all)
		b.ReportMetric(all[len(all)/2].Seconds()*1000, name+"-median-ms")
	}
}
