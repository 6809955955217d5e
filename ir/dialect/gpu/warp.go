package gpu

import (
	"fmt"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
)

// Warp is gpu.warp_execute_on_lane_0.
var Warp = &ir.OpDef{
	Name: "gpu.warp_execute_on_lane_0",
	Summary: "Runs its region on lane 0 alone, gathering its arguments from all lanes and dealing its results " +
		"out to them.",
	Operands:   []ir.ValueSpec{ir.One("laneid", ir.IndexOnly), ir.Variadic("args", ir.AnyType)},
	Results:    []ir.ValueSpec{ir.Variadic("results", ir.AnyType)},
	Attrs:      []ir.AttrSpec{{Name: "warp_size", Kind: ir.IntKind(ir.I64)}},
	Regions:    []ir.RegionSpec{{Name: "warpRegion", MinBlocks: 1, MaxBlocks: 1}},
	Traits:     ir.RecursiveEffects | ir.SingleBlock,
	Terminator: "gpu.yield",
	Format: "`(` $laneid `)` `` `[` $warp_size `]` (`args` `(` $args^ `:` type($args) `)`)? `` custom<Results>() " +
		"$warpRegion attr-dict",
	Verify: verifyWarp,
}

// Yield is gpu.yield.
var Yield = control.Yield("gpu.yield", "Gives the results of a warp region, or of the body of a reduction.", nil)

// A warp op has no [ir.RegionFlow]: what a lane receives is not the value that was handed over, but a share of it.
func registerWarp(d *ir.Dialect) {
	d.Add(Warp, control.Syntax)
	d.Add(Yield)
}

func verifyWarp(op *ir.Op) error {
	body, lanes := op.Body(), op.IntAttr("warp_size")
	yield := body.Last()
	switch {
	case lanes < 1:
		return fmt.Errorf("needs at least one lane, not %d", lanes)
	case op.NumOperands()-1 != body.NumArgs():
		return fmt.Errorf("has %d arguments, but its block has %d", op.NumOperands()-1, body.NumArgs())
	case !yield.Is(Yield):
		return fmt.Errorf("must end its region with %s", Yield.Name)
	case yield.NumOperands() != op.NumResults():
		return fmt.Errorf("has %d results, but yields %d values", op.NumResults(), yield.NumOperands())
	}
	for i := range body.NumArgs() {
		if err := checkShare(body.Arg(i).Type(), op.Operand(i+1).Type(), lanes); err != nil {
			return err
		}
	}
	for i := range op.NumResults() {
		if err := checkShare(yield.Operand(i).Type(), op.Result(i).Type(), lanes); err != nil {
			return err
		}
	}
	return nil
}

// checkShare explains why share is not what each of that many lanes holds of whole, or returns nil. Either the types
// are the same, and each lane has a copy, or the lanes hold equal boxes of a vector.
func checkShare(whole, share ir.Type, lanes int64) error {
	if whole == share {
		return nil
	}
	all, isVector := whole.(*ir.VectorType)
	part, _ := share.(*ir.VectorType)
	if !isVector || part == nil || all.Rank() != part.Rank() || all.Elem != part.Elem {
		return fmt.Errorf("can deal out %v only as a vector of the same rank and elements, not as %v", whole, share)
	}
	left := lanes
	for i, size := range all.Shape {
		if size%part.Shape[i] != 0 {
			return fmt.Errorf("cannot cut dimension %d of %v into parts of %d", i, whole, part.Shape[i])
		}
		if parts := size / part.Shape[i]; left%parts == 0 {
			left /= parts
		} else {
			left = 0
		}
	}
	return require.That(left == 1, "has %d lanes, but that many of %v do not make %v", lanes, share, whole)
}
