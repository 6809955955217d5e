package affine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
)

var groupSizes = ir.AttrOfKind[*ir.DenseElements]("dense elements").Where("of type i32", func(a ir.Attr) bool {
	const most = 1 << 16
	dense := a.(*ir.DenseElements)
	return dense.Type.Dims().Elem == ir.I32 && dense.Len() < most
})

// The results of each side's map are cut into groups, one for each induction variable.
var parallel = &ir.OpDef{
	Name:     "affine.parallel",
	Summary:  "A nest of affine loops whose iterations may run in any order.",
	Operands: []ir.ValueSpec{inputsSpec},
	Results:  []ir.ValueSpec{ir.Variadic("results", ir.AnyType)},
	Attrs: []ir.AttrSpec{
		{Name: "reductions", Kind: ir.ArrayKind(access.Reduction.Kind())},
		{Name: "steps", Kind: ir.ArrayKind(ir.IntKind(ir.I64))},
		{Name: "lowerBoundsMap", Kind: ir.MapKind}, {Name: "lowerBoundsGroups", Kind: groupSizes},
		{Name: "upperBoundsMap", Kind: ir.MapKind}, {Name: "upperBoundsGroups", Kind: groupSizes},
	},
	Regions:    []ir.RegionSpec{{Name: "body", MinBlocks: 1}},
	Traits:     ir.AllocationScope | ir.RecursiveEffects | ir.RecursivelySpeculatable | ir.AffineLoop,
	Terminator: "affine.yield",
	Format: "custom<Counters>() `=` custom<Bounds>($lowerBoundsMap, $lowerBoundsGroups) " +
		"`to` custom<Bounds>($upperBoundsMap, $upperBoundsGroups) " +
		"`` custom<StepsAndReductions>($steps, $reductions) `` custom<Results>() custom<Body>() attr-dict",
	Verify: verifyParallel,
	Trap:   func(op *ir.Op) string { return divisionTrap(parallelBound(op, "lower"), parallelBound(op, "upper")) },
}

func parallelLoop(op *ir.Op) ir.Loop {
	loop := ir.Loop{Bodies: op.Regions(), Counters: op.Body().Args(), Ends: true}
	lower, startsKnown := constantResults(parallelBound(op, "lower").Map)
	upper, endsKnown := constantResults(parallelBound(op, "upper").Map)
	oneEach := len(lower) == len(loop.Counters)
	loop.Runs = startsKnown && endsKnown && oneEach && slices.EqualFunc(lower, upper, cmp.Less)
	return loop
}

// parallelBound returns the "lower" or "upper" bounds.
func parallelBound(op *ir.Op, side string) application {
	split := mapOf(op, "lowerBoundsMap").NumInputs()
	if side == "lower" {
		return application{mapOf(op, "lowerBoundsMap"), op.Operands()[:split]}
	}
	return application{mapOf(op, "upperBoundsMap"), op.Operands()[split:]}
}

func verifyParallel(op *ir.Op) error {
	rank := len(op.IntsAttr("steps"))
	if !slices.Equal(ir.TypesOf(op.Body().Args()), slices.Repeat([]ir.Type{ir.Index}, rank)) ||
		op.NumOperands() < mapOf(op, "lowerBoundsMap").NumInputs() {
		return errors.New("needs an induction variable for each step, and the operands of its bounds")
	}
	for _, side := range [...]string{"lower", "upper"} {
		bound, groups, total := parallelBound(op, side), op.IntsAttr(side+"BoundsGroups"), 0
		for _, size := range groups {
			total += int(size)
		}
		if len(groups) != rank || total != bound.NumResults() || rank > 0 && slices.Min(groups) < 1 {
			return fmt.Errorf("needs a %s bound for each of %d induction variables", side, rank)
		}
		if err := bound.verify(op); err != nil {
			return err
		}
	}
	if !slices.EqualFunc(op.Attr("reductions").(*ir.ArrayAttr).Elems, op.ResultTypes(), access.Combines) {
		return errors.New("needs for each result a reduction that works on its type")
	}
	return nil
}

func parseBounds(p *asm.OpParser, attrs []string) {
	side := strings.TrimSuffix(attrs[0], "BoundsMap")
	var operands asm.AffineOperands
	var exprs []affine.Expr
	var groups []ir.Attr
	expr := func() { exprs = append(exprs, p.AffineExpr(&operands)) }
	p.List("(", ")", func() {
		before := len(exprs)
		if p.Accept(extremumOf[side]) {
			p.List("(", ")", expr)
		} else {
			expr()
		}
		groups = append(groups, ir.IntOf(ir.I32, int64(len(exprs)-before)))
	})
	p.AddOperands("inputs", slices.Concat(operands.Dims, operands.Symbols)...)
	p.SetAttr(side+"BoundsMap", ir.MapAttr{Map: affine.NewMap(len(operands.Dims), len(operands.Symbols), exprs...)})
	p.SetAttr(side+"BoundsGroups", ir.Dense(ir.Tensor([]int64{int64(len(groups))}, ir.I32, nil), groups...))
}

func printBounds(p *asm.Printer, op *ir.Op, attrs []string) {
	side := strings.TrimSuffix(attrs[0], "BoundsMap")
	bound, groups := parallelBound(op, side), op.IntsAttr(side+"BoundsGroups")
	exprs := bound.Results()
	p.Str("(")
	p.List(len(groups), func(i int) {
		group := affine.NewMap(bound.NumDims(), bound.NumSymbols(), exprs[:groups[i]]...)
		exprs = exprs[groups[i]:]
		if groups[i] == 1 {
			p.AffineMapOfValues(group, bound.operands)
			return
		}
		p.Str(extremumOf[side] + "(")
		p.AffineMapOfValues(group, bound.operands)
		p.Str(")")
	})
	p.Str(")")
}

var stepsAndReductions = asm.Directive("StepsAndReductions",
	func(p *asm.OpParser, _ []string) {
		steps := slices.Repeat([]int64{1}, len(p.Arguments))
		if p.Accept("step") {
			steps = nil
			p.List("(", ")", func() { steps = append(steps, p.Int()) })
		}
		var reductions []ir.Attr
		if p.Accept("reduce") {
			p.List("(", ")", func() {
				reductions = append(reductions, access.Reduction.Attr(p.Enum(access.Reduction)))
			})
		}
		p.SetAttr("steps", ir.IntArray(ir.I64, steps))
		p.SetAttr("reductions", ir.Array(reductions...))
	},
	func(p *asm.Printer, op *ir.Op, _ []string) {
		if steps := op.IntsAttr("steps"); slices.ContainsFunc(steps, func(step int64) bool { return step != 1 }) {
			p.Str(" step (")
			p.Ints(steps)
			p.Str(")")
		}
		if reductions := op.IntsAttr("reductions"); len(reductions) > 0 {
			p.Str(" reduce (")
			p.List(len(reductions), func(i int) { p.Quoted(access.Reduction.Cases[reductions[i]].Keyword) })
			p.Str(")")
		}
	})
