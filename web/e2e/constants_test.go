package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/snapshots/engine"
)

func TestALargeConstantIsFoldedAndCanBeSeen(t *testing.T) {
	var digits strings.Builder
	for i := range 4096 {
		fmt.Fprintf(&digits, "%08X", i)
	}
	source := `func.func @f(%x: tensor<4096xi32>) -> tensor<4096xi32> {
  %y = arith.muli %x, %x : tensor<4096xi32>
  %w = arith.constant dense<"0x` + digits.String() + `"> : tensor<4096xi32>
  %z = arith.addi %y, %w : tensor<4096xi32>
  return %z : tensor<4096xi32>
}`
	_, b := openSession(t, engine.Input{Pipeline: "canonicalize", Source: source})
	b.sees(".line", "… 16 KiB #")
	b.screenshot("folded")
	b.visit(evaluate[string](b, `document.querySelector("a.constant").href`))
	b.sees("body", "0x"+digits.String())
}
