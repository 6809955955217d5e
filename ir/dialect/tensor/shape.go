package tensor

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Cast is tensor.cast.
var Cast = shapes.Cast("tensor.cast", "The same tensor, with more or less of its shape in its type.", ir.AnyTensor,
	canCast)

func canCast(from, to ir.Type) bool {
	return ir.ElemOf(from) == ir.ElemOf(to) && ir.CompatibleShapes(from, to)
}

var bitcast = shapes.Cast("tensor.bitcast", "The same bits, as elements of another type.",
	ir.AnyTensor.Of(ir.AnyOf(ir.AnyInt, ir.AnyFloat)), func(from, to ir.Type) bool {
		return ir.BitWidth(ir.ElemOf(from)) == ir.BitWidth(ir.ElemOf(to)) && ir.CompatibleShapes(from, to)
	})

var (
	// Dim is tensor.dim.
	Dim           = shapes.Dim("tensor.dim", ir.AnyTensor)
	rank          = shapes.Rank("tensor.rank", ir.AnyTensor)
	reshape       = shapes.Reshape("tensor.reshape", ir.AnyTensor, verifySameCount)
	ExpandShape   = shapes.ExpandShape("tensor.expand_shape", ir.RankedTensor, verifySameCount)
	CollapseShape = shapes.CollapseShape("tensor.collapse_shape", ir.RankedTensor, verifySameCount)
)

func verifySameCount(op *ir.Op) error {
	from, to := typeOf(op.Named("source")), typeOf(op.Result(0))
	return require.That(!from.IsStatic() || !to.IsStatic() || from.NumElements() == to.NumElements(),
		"cannot change the number of elements")
}

func registerShapes(d *ir.Dialect) {
	reshapes := shapes.Reshapes{Expand: ExpandShape, Collapse: CollapseShape, Cast: Cast}
	d.Add(Cast, asm.NamedResults("cast"), rewrite.Folds(shapes.SameType), rewrite.Patterns(castChain))
	d.Add(bitcast, rewrite.Folds(shapes.SameType), rewrite.Patterns(bitcastChain))
	d.Add(Dim, asm.NamedResults("dim"), rewrite.Folds(shapes.KnownDim(sizesOf)),
		rewrite.Patterns(dimOfParallelLoop, dimOfSameShape, dimOfReshape))
	d.Add(rank, asm.NamedResults("rank"), rewrite.Folds(shapes.KnownRank))
	d.Add(reshape, asm.NamedResults("reshape"), rewrite.Folds(simplerReshape))
	d.Add(ExpandShape, mixed.Syntax, asm.NamedResults("expanded"),
		reshapes.ExpandRules(staticExpansion, reshapeOfElements))
	d.Add(CollapseShape, asm.NamedResults("collapsed"), reshapes.CollapseRules(reshapeOfElements, collapseOfCast))
}
