package warp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testir"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// kernels returns functions that each read a row, run a recurrence on it, subtract its maximum and write it back.
func kernels(count, length int) string {
	var text strings.Builder
	for k := range count {
		fmt.Fprintf(&text, `func.func @k%d(%%lane: index, %%at: index, %%row: memref<?xf32>, %%pad: f32) {
			gpu.warp_execute_on_lane_0(%%lane)[32] {
			%%x0 = vector.transfer_read %%row[%%at], %%pad : memref<?xf32>, vector<64xf32>
			%%x1 = arith.negf %%x0 : vector<64xf32>`, k)
		for i := 2; i <= length; i++ {
			fmt.Fprintf(&text, "\n%%x%d = arith.addf %%x%d, %%x%d : vector<64xf32>", i, i-1, i-1-i%2)
		}
		fmt.Fprintf(&text, `
			%%top = vector.reduction <maximumf>, %%x%[1]d : vector<64xf32> into f32
			%%tops = vector.broadcast %%top : f32 to vector<64xf32>
			%%y = arith.subf %%x%[1]d, %%tops : vector<64xf32>
			vector.transfer_write %%y, %%row[%%at] : vector<64xf32>, memref<?xf32>
			}
			return }`+"\n", length)
	}
	return text.String()
}

// The time for each op should be the same in all three.
func BenchmarkDistribute(b *testing.B) {
	for _, size := range [][2]int{{1000, 20}, {10, 2000}, {1, 20000}} {
		b.Run(fmt.Sprintf("kernels=%d,length=%d", size[0], size[1]), func(b *testing.B) {
			text := kernels(size[0], size[1])
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				module := testir.Module(b, text)
				b.StartTimer()
				run(b, passes.Registry(), "warp-distribute", module)
			}
		})
	}
}

func run(t testing.TB, registry *pass.Registry, passNames string, module *ir.Op) {
	t.Helper()
	pipeline, err := registry.Parse(passNames)
	if err == nil {
		err = pipeline.Run(t.Context(), module, pass.Config{Verify: all.Dialects(), Serial: true})
	}
	if err != nil {
		t.Fatal(err)
	}
}
