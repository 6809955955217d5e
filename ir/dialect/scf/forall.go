package scf

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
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
	Verify:     verifyForall,
}

// inParallel is scf.forall.in_parallel.
var inParallel = &ir.OpDef{
	Name:    "scf.forall.in_parallel",
	Summary: "Ends the body of an scf.forall, and holds the ops that write each thread's part.",
	Regions: []ir.RegionSpec{oneBlock("region")},
	Traits:  ir.Pure | ir.Terminator | ir.NoTerminator | ir.GraphRegions | ir.SingleBlock,
	Parents: []string{"scf.forall"},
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
	d.Add(forall, asm.Custom(parseForall, printForall), ir.Implements(forallLoop), ir.Updates("outputs"),
		rewrite.Patterns(shareUncast, constantControls, dropUnwrittenOutputs, dropTrivialThreads, constantThreadIndex))
	d.Add(inParallel, asm.Custom(func(p *asm.OpParser) {
		ensureBlock(p.Region())
		p.AttrDict()
	}, func(p *asm.Printer, op *ir.Op) {
		p.Str(" ")
		p.Region(op.Region(0), asm.RegionStyle{HideArguments: true})
		p.AttrDict(op)
	}))
}

func ensureBlock(r *ir.Region) {
	if r.Empty() {
		r.Append(ir.NewBlock())
	}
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
	if got := ir.TypesOf(op.Body().Args()); !slices.Equal(got, want) {
		return fmt.Errorf("needs a body with arguments of types %v, not %v", want, got)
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
	return sameTypes("shared outputs", op.Group("outputs"), "results", op.Results())
}

func materialize(rw *rewrite.Rewriter, x mixed.Index) *ir.Value {
	if x.Value == nil {
		return arith.ConstIndex(rw, x.Static)
	}
	return x.Value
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
	for i, names := range forallControls {
		for j, x := range mixed.Of(op, names.dynamic, names.static) {
			dims[j][i] = x
		}
	}
	return dims
}

func setDimensions(rw *rewrite.Rewriter, op *ir.Op, dims []dimension) {
	rw.Modify(op, func() {
		for i, names := range forallControls {
			list := make(mixed.List, len(dims))
			for j, d := range dims {
				list[j] = d[i]
			}
			op.SetAttr(names.static, ir.DenseInts(ir.I64, list.Statics()))
			op.SetGroup(names.dynamic, list.Values()...)
		}
	})
}

func parseForall(p *asm.OpParser) {
	args := parseInductionVariables(p)
	controls := func(i int) {
		var numbers []int64
		p.List("(", ")", func() {
			if p.AtOperand() {
				p.AddOperands(forallControls[i].dynamic, p.Operand())
				numbers = append(numbers, ir.Dynamic)
			} else {
				numbers = append(numbers, p.Int())
			}
		})
		p.SetAttr(forallControls[i].static, ir.DenseInts(ir.I64, numbers))
	}
	if p.Accept("in") {
		controls(1)
		p.SetAttr("staticLowerBound", ir.DenseInts(ir.I64, make([]int64, len(args))))
		p.SetAttr("staticStep", ir.DenseInts(ir.I64, slices.Repeat([]int64{1}, len(args))))
	} else {
		for i, keyword := range [...]string{"=", "to", "step"} {
			p.Expect(keyword)
			controls(i)
		}
	}
	if p.Accept("shared_outs") {
		args = append(args, parseCarried(p, "outputs")...)
	}
	body := p.Region(args...)
	p.EnsureTerminator(body)
	if body.Entry().Last().Is(inParallel) && len(body.Entry().Last().Regions()) > 0 {
		ensureBlock(body.Entry().Last().Region(0))
	}
	p.AttrDict()
}

func printForall(p *asm.Printer, op *ir.Op) {
	dims := dimensionsOf(op)
	printList(p, " ", op.Body().Args()[:len(dims)])
	keywords := [...]string{" = (", " to (", " step ("}
	if !slices.ContainsFunc(dims, func(d dimension) bool { return !d[0].Is(0) || !d[2].Is(1) }) {
		keywords = [...]string{"", " in (", ""}
	}
	for i, keyword := range keywords {
		if keyword == "" {
			continue
		}
		p.Str(keyword)
		p.List(len(dims), func(j int) {
			if c := dims[j][i]; c.Value != nil {
				p.Value(c.Value)
			} else {
				p.Int(c.Static)
			}
		})
		p.Str(")")
	}
	if op.NumResults() > 0 {
		p.Str(" shared_outs")
		p.Assignments(sharedArgs(op), op.Group("outputs"))
		printResults(p, op)
	}
	p.Str(" ")
	p.Region(op.Region(0), asm.RegionStyle{HideArguments: true, HideTerminator: op.NumResults() == 0})
	p.AttrDict(op, "staticLowerBound", "staticUpperBound", "staticStep")
}
