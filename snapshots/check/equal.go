package check

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// sameIR reports whether two ops of prepared modules, with all that they hold, are alike but for names and locations.
func sameIR(a, b *ir.Op) bool {
	sameValue := func(x, y *ir.Value) bool { return x.Scratch == y.Scratch && x.Type() == y.Type() }
	sameTarget := func(x, y *ir.Block) bool {
		return x.First() != nil && y.First() != nil && x.First().Scratch-a.Scratch == y.First().Scratch-b.Scratch
	}
	sameBlock := func(x, y *ir.Block) bool {
		return slices.EqualFunc(x.Args(), y.Args(), sameValue) &&
			slices.EqualFunc(slices.Collect(x.Ops()), slices.Collect(y.Ops()), sameIR)
	}
	sameRegion := func(x, y *ir.Region) bool {
		return slices.EqualFunc(slices.Collect(x.Blocks()), slices.Collect(y.Blocks()), sameBlock)
	}
	return a.Name() == b.Name() && a.Properties() == b.Properties() && slices.Equal(a.Attrs(), b.Attrs()) &&
		slices.EqualFunc(a.Operands(), b.Operands(), sameValue) &&
		slices.EqualFunc(a.Results(), b.Results(), sameValue) &&
		slices.EqualFunc(a.Successors(), b.Successors(), sameTarget) &&
		slices.EqualFunc(a.Regions(), b.Regions(), sameRegion)
}

// sameCode reports whether two entries run the same ops.
func sameCode(a, b entry) bool {
	if a.Op == nil || b.Op == nil {
		return false
	}
	if !a.Has(ir.SymbolTable) {
		return sameIR(a.Op, b.Op)
	}
	return slices.EqualFunc(looseIn(a.Op), looseIn(b.Op), sameIR)
}
