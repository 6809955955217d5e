package e2e

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/external/testcompiler"
)

func TestAConversionShowsItsCasts(t *testing.T) {
	b := runWith(t, testcompiler.Tally(t), engine.Input{Source: scales, Pipeline: "tally-to-arith"})
	b.press("g2" + kb.Enter)
	b.sees("#step-name", "ToArith<ScaleOp, MulIOp>")
	b.sees(".line.removed", "tally.scale")
	b.sees(".line.added", "unrealized_conversion_cast")
	b.screenshot("casts")
}

func TestTilingIsAStepWithItsHandles(t *testing.T) {
	b := runWith(t, testcompiler.MLIROpt(t), engine.Input{Pipeline: "transform-interpreter", Source: matmul + `
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %m = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_for %m tile_sizes [2, 0, 0]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}`})
	b.press(kb.End)
	b.sees("#step-name", "transform.structured.tile_using_for")
	b.click("#tabs a", "Script")
	b.sees(".handles", "scf.for")
	b.screenshot("script")
}
