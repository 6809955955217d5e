package scf

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

const mappingAttr = "mapping"

// forallControls names the attribute and the operands of the lower bounds, the upper bounds and the steps. An entry
// of the attribute that is [ir.Dynamic] stands for the next operand.
var forallControls = [...]struct{ static, dynamic string }{
	{"staticLowerBound", "dynamicLowerBound"}, {"staticUpperBound", "dynamicUpperBound"}, {"staticStep", "dynamicStep"},
}

var forall = &ir.OpDef{
	Name:    "scf.forall",
	Summary: "Runs its body on a grid of threads, which each fill a part of shared tensors.",
	Operands: []ir.ValueSpec{
		ir.Variadic("dynamicLowerBound", ir.IndexOnly), ir.Variadic("dynamicUpperBound", ir.IndexOnly),
		ir.Variadic("dynamicStep", ir.IndexOnly), ir.Variadic("outputs", ir.RankedTensor),
	},
	Results: anyResults,
	Attrs: []ir.AttrSpec{
		{Name: "staticLowerBound", Kind: ir.DenseArrayKind(ir.I64)},
		{Name: "staticUpperBound", Kind: ir.DenseArrayKind(ir.I64)},
		{Name: "staticStep", Kind: ir.DenseArrayKind(ir.I64)},
		{Name: mappingAttr, Kind: ir.ArrayKind(ir.AnyAttr), Optional: true},
	},
	Regions:    []ir.RegionSpec{oneBlock("region")},
	Traits:     ir.RecursiveEffects | ir.SingleBlock | ir.AllocationScope | ir.SegmentedOperands,
	Terminator: "scf.forall.in_parallel",
	Format: "custom<Counters>() `` custom<Grid>($staticLowerBound, $staticUpperBound, $staticStep) " +
		"(`shared_outs` `` custom<Carried>($outputs)^)? custom<Threads>() attr-dict",
	Verify: verifyForall,
}

// inParallel is scf.forall.in_parallel.
var inParallel = &ir.OpDef{
	Name:    "scf.forall.in_parallel",
	Summary: "Ends the body of an scf.forall, and holds the ops that write each thread's part.",
	Regions: []ir.RegionSpec{oneBlock("region")},
	Traits:  ir.Pure | ir.Terminator | ir.NoTerminator | ir.GraphRegions | ir.SingleBlock,
	Parents: []string{"scf.forall"},
	Format:  "$region attr-dict",
	VerifyRegions: func(op *ir.Op) error {
		for write := range op.Body().Ops() {
			update, ok := ir.As[ir.ParallelUpdate](write)
			if !ok {
				return fmt.Errorf("may hold only tensor.parallel_insert_slice, not %s", write.Name())
			}
			if !slices.Contains(sharedArgs(op.Parent()), update.Dest.Value()) {
				return write.Errorf("may only write to a shared output of the scf.forall")
			}
		}
		return nil
	},
}

func addForall(d *ir.Dialect) {
	d.Add(forall, control.Syntax, asm.Directive("Grid", parseGrid, printGrid), threads,
		ir.Implements(forallLoop), ir.Updates("outputs"),
		rewrite.Patterns(shareUncast, constantControls, dropUnwrittenOutputs, dropTrivialThreads, constantThreadIndex))
	d.Add(inParallel)
}

func rankOf(op *ir.Op) int { return len(op.IntsAttr("staticStep")) }

func sharedArgs(op *ir.Op) []*ir.Value { return op.Body().Args()[rankOf(op):] }

func verifyForall(op *ir.Op) error {
	rank := rankOf(op)
	for _, names := range forallControls {
		if len(op.IntsAttr(names.static)) != rank {
			return fmt.Errorf("needs %d entries in '%s'", rank, names.static)
		}
		if err := mixed.Verify(op, names.dynamic, names.static); err != nil {
			return err
		}
	}
	want := append(slices.Repeat([]ir.Type{ir.Index}, rank), ir.TypesOf(op.Group("outputs"))...)
	if err := require.Arguments(op, "its induction variables and shared outputs", want...); err != nil {
		return err
	}
	if mapping, ok := op.Attr(mappingAttr).(*ir.ArrayAttr); ok && len(mapping.Elems) > 0 {
		masks := 0
		for _, a := range mapping.Elems {
			if strings.HasPrefix(a.String(), "#gpu.mask") {
				masks++
			}
		}
		if masks > 1 || len(mapping.Elems)-masks != rank {
			return fmt.Errorf("needs a mapping for each of its %d dimensions, and at most one mask", rank)
		}
	}
	return require.SameTypes("shared outputs", op.Group("outputs"), "results", op.Results())
}

// A dimension is a lower bound, an upper bound and a step.
type dimension [3]mixed.Index

func (d dimension) trips() (int, bool) {
	lower, knowsLower := d[0].Constant()
	upper, knowsUpper := d[1].Constant()
	step, knowsStep := d[2].Constant()
	if !knowsLower || !knowsUpper || !knowsStep {
		return 0, d[0] == d[1]
	}
	return tripsOver(new(big.Int).Sub(big.NewInt(upper), big.NewInt(lower)), big.NewInt(step))
}

func forallLoop(op *ir.Op) ir.Loop { return gridLoop(op, dimensionsOf(op), op.GroupUses("outputs")) }

func dimensionsOf(op *ir.Op) []dimension {
	dims := make([]dimension, rankOf(op))
	for i := range forallControls {
		for j, x := range controlsOf(op, i) {
			dims[j][i] = x
		}
	}
	return dims
}

func setDimensions(rw *rewrite.Rewriter, op *ir.Op, dims []dimension) {
	rw.Modify(op, func() {
		for i, names := range forallControls {
			var list mixed.List = lists.Map(dims, func(d dimension) mixed.Index { return d[i] })
			list.Store(op, names.dynamic, names.static)
		}
	})
}

func controlsOf(op *ir.Op, i int) mixed.List {
	return mixed.Of(op, forallControls[i].dynamic, forallControls[i].static)
}

var controlKeywords = [...]string{"=", "to", "step"}

// parseGrid reads all bounds and steps, or "in" and the upper bounds alone.
func parseGrid(p *asm.OpParser, _ []string) {
	if p.Accept("in") {
		mixed.Parse(p, "(", ")", "dynamicUpperBound", "staticUpperBound")
		p.SetAttr("staticLowerBound", ir.DenseInts(ir.I64, make([]int64, len(p.Arguments))))
		p.SetAttr("staticStep", ir.DenseInts(ir.I64, slices.Repeat([]int64{1}, len(p.Arguments))))
		return
	}
	for i, names := range forallControls {
		p.Expect(controlKeywords[i])
		mixed.Parse(p, "(", ")", names.dynamic, names.static)
	}
}

func printGrid(p *asm.Printer, op *ir.Op, _ []string) {
	if controlsOf(op, 0).All(0) && controlsOf(op, 2).All(1) {
		controlsOf(op, 1).Print(p, " in (", ")")
		return
	}
	for i, keyword := range controlKeywords {
		controlsOf(op, i).Print(p, " "+keyword+" (", ")")
	}
}

// threads reads and prints the body, whose terminator goes without saying if there is no output.
var threads = asm.Directive("Threads",
	func(p *asm.OpParser, _ []string) {
		body := p.Region(p.Arguments...)
		p.EnsureTerminator(body)
		if end := body.Entry().Last(); end.Is(inParallel) && len(end.Regions()) > 0 && end.Region(0).Empty() {
			end.Region(0).Append(ir.NewBlock())
		}
	},
	func(p *asm.Printer, op *ir.Op, _ []string) {
		p.Region(op.Region(0), asm.RegionStyle{HideArguments: true, HideTerminator: op.NumResults() == 0})
	})
