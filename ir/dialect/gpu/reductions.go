package gpu

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var (
	reductionKinds = &ir.Enum{Name: "gpu.all_reduce_op", Spaced: true, Cases: ir.Cases(
		"add", "mul", "minui", "minsi", "minnumf", "maxui", "maxsi", "maxnumf", "and", "or", "xor",
		"minimumf", "maximumf")}
	broadcastKinds = &ir.Enum{Name: "gpu.broadcast", Spaced: true, Cases: ir.Cases(
		"first_active_lane", "specific_lane")}
	uniform = ir.AttrSpec{Name: "uniform", Kind: ir.UnitKind, Optional: true}
)

// AllReduce is gpu.all_reduce.
var AllReduce = &ir.OpDef{
	Name:          "gpu.all_reduce",
	Summary:       "Combines a value of every thread of a block, and gives each the result.",
	Operands:      []ir.ValueSpec{ir.One("value", number)},
	Results:       []ir.ValueSpec{ir.One("result", number)},
	Attrs:         []ir.AttrSpec{{Name: "op", Kind: reductionKinds.Kind(), Optional: true}, uniform},
	Regions:       []ir.RegionSpec{{Name: "body"}},
	Traits:        ir.SameOperandAndResultTypes | ir.IsolatedFromAbove,
	Format:        "($op^)? $value (`uniform` $uniform^)? $body attr-dict `:` functional-type(operands, results)",
	VerifyRegions: verifyAllReduce,
}

func registerReductions(d *ir.Dialect) {
	d.Add(AllReduce, rewrite.Folds(reachedByAll))
	d.Add(&ir.OpDef{
		Name:     "gpu.subgroup_reduce",
		Summary:  "Combines a value of every lane of a warp, or of each cluster of lanes, and gives each the result.",
		Operands: []ir.ValueSpec{ir.One("value", exchanged)},
		Results:  []ir.ValueSpec{ir.One("result", exchanged)},
		Attrs: []ir.AttrSpec{
			{Name: "op", Kind: reductionKinds.Kind()}, uniform,
			{Name: "cluster_size", Kind: powerOfTwo, Optional: true},
			{Name: "cluster_stride", Kind: powerOfTwo, Default: ir.IntOf(ir.I32, 1)},
		},
		Traits: ir.SameOperandAndResultTypes,
		Format: "$op $value (`uniform` $uniform^)? " +
			"(`cluster` `(` `size` `=` $cluster_size^ (`,` `stride` `=` $cluster_stride^)? `)`)? " +
			"attr-dict `:` functional-type(operands, results)",
		Verify: func(op *ir.Op) error {
			if op.Attr("cluster_size") == nil && op.IntAttr("cluster_stride") != 1 {
				return errors.New("has a stride for its clusters, but no size")
			}
			return verifyReductionKind(op)
		},
	}, rewrite.Folds(clusterOfOne, reachedByAll), ir.Implements(func(*ir.Op) PerLane { return PerLane{} }))
	d.Add(&ir.OpDef{
		Name:      "gpu.subgroup_broadcast",
		Summary:   "Gives every lane of a warp the value of one lane.",
		Operands:  []ir.ValueSpec{ir.One("src", ir.AnyType), ir.Optional("lane", ir.Exactly(ir.I32))},
		Results:   []ir.ValueSpec{ir.One("result", ir.AnyType)},
		Attrs:     []ir.AttrSpec{{Name: "broadcast_type", Kind: broadcastKinds.Kind()}},
		Traits:    ir.NoEffects,
		Trap:      exchangeTrap,
		TypeRules: ir.SameType("src", "result"),
		Format:    "$src `,` $broadcast_type ($lane^)? attr-dict `:` type($result)",
		Verify: func(op *ir.Op) error {
			specific := broadcastKinds.Value(op.Attr("broadcast_type")) == 1
			return require.That(specific == (op.Named("lane") != nil), "takes a lane with specific_lane, and only then")
		},
	}, rewrite.Folds(broadcastTwice), ir.Implements(func(*ir.Op) PerLane { return PerLane{} }))
}

var powerOfTwo = ir.IntKind(ir.I32).Where("that is a power of two", func(a ir.Attr) bool {
	n := a.(ir.IntAttr).Int64()
	return n > 0 && n&(n-1) == 0
})

// reductionKind returns the keyword of a reduction, like "maxsi".
func reductionKind(op *ir.Op) string {
	keyword, _ := reductionKinds.Keywords(reductionKinds.Value(op.Attr("op")))
	return keyword
}

func verifyReductionKind(op *ir.Op) error {
	kind, isFloat := reductionKind(op), ir.Is[*ir.FloatType](ir.ElemOf(op.Type()))
	if kind != "add" && kind != "mul" && strings.HasSuffix(kind, "f") != isFloat {
		return fmt.Errorf("cannot combine values of type %v by '%s'", op.Type(), kind)
	}
	return nil
}

func verifyAllReduce(op *ir.Op) error {
	body, t := op.Region(0), op.Type()
	if body.Empty() == (op.Attr("op") == nil) {
		return errors.New("needs either a kind of reduction or a body")
	}
	if body.Empty() {
		return verifyReductionKind(op)
	}
	if !slices.Equal(ir.TypesOf(op.Body().Args()), []ir.Type{t, t}) {
		return fmt.Errorf("needs two block arguments of type %v", t)
	}
	yields := false
	for b := range body.Blocks() {
		if b.Last().Is(Yield) && !slices.Equal(b.Last().OperandTypes(), []ir.Type{t}) {
			return fmt.Errorf("must yield one value of type %v", t)
		}
		yields = yields || b.Last().Is(Yield)
	}
	return require.That(yields, "needs a %s in its body", Yield.Name)
}

var reachedByAll = rewrite.Fold{
	Name:    "FoldUniformReduction",
	Summary: "Every thread reaches a reduction in the first block of a launch, so it is marked uniform.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if op.Attr(uniform.Name) != nil {
			return f.Decline("it is uniform already")
		}
		if !op.Parent().Is(Launch) || !op.Block().IsEntry() {
			return f.Decline("it is not in the first block of a gpu.launch, so some threads may not reach it")
		}
		return f.InPlace(func() { op.SetAttr(uniform.Name, ir.Unit) })
	},
}

var clusterOfOne = rewrite.Fold{
	Name:    "FoldClusterOfOne",
	Summary: "A reduction over one lane is that lane's value.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if op.IntAttr("cluster_size") != 1 {
			return f.Decline("it combines more than one lane")
		}
		return f.Value(op.Named("value"))
	},
}

var broadcastTwice = rewrite.Fold{
	Name:    "FoldBroadcastOfBroadcast",
	Summary: "A value that was broadcast is the same in every lane already.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		src := op.Named("src")
		if src.DefinedBy(op.Def()) == nil {
			return f.Decline("%v is not a broadcast", src)
		}
		return f.Value(src)
	},
}
