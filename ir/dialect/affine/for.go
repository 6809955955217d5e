package affine

import (
	"cmp"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// For is affine.for. It runs from the greatest of its lower bounds up to the least of its upper bounds.
var For = &ir.OpDef{
	Name:    "affine.for",
	Summary: "A loop with affine bounds and a constant step.",
	Operands: []ir.ValueSpec{
		ir.Variadic("lower", ir.IndexOnly), ir.Variadic("upper", ir.IndexOnly), ir.Variadic("inits", ir.AnyType),
	},
	Results: []ir.ValueSpec{ir.Variadic("results", ir.AnyType)},
	Attrs: []ir.AttrSpec{
		{Name: "lowerBoundMap", Kind: ir.MapKind}, {Name: "upperBoundMap", Kind: ir.MapKind},
		{Name: "step", Kind: ir.IntKind(ir.Index).Where("that is positive", func(a ir.Attr) bool {
			return a.(ir.IntAttr).Int64() > 0
		})},
	},
	Regions: []ir.RegionSpec{{Name: "body", MinBlocks: 1}},
	Traits: ir.SegmentedOperands | ir.AllocationScope | ir.RecursiveEffects | ir.RecursivelySpeculatable |
		ir.AffineLoop,
	Terminator: "affine.yield",
	TypeRules:  []ir.TypeRule{{From: "results", To: "inits"}},
	Format: "custom<LocatedCounter>() `=` custom<Bound>($lower, $lowerBoundMap) " +
		"`to` custom<Bound>($upper, $upperBoundMap) " +
		"`` custom<Step>($step) (`iter_args` `` custom<Carried>($inits)^)? custom<Body>() attr-dict",
	Verify: verifyFor,
	Trap: func(op *ir.Op) string {
		if op.IntAttr("step") != 1 {
			return "its step is not 1, and only such a loop counts as sure to end"
		}
		return divisionTrap(boundOf(op, "lower"), boundOf(op, "upper"))
	},
}

var yield = control.Yield("affine.yield", "Ends the body of a loop or condition with its values.", verifyYield,
	"affine.for", "affine.if", "affine.parallel")

func verifyYield(op *ir.Op) error {
	return require.SameTypes("operands", op.Operands(), "the op around it has results", op.Parent().Results())
}

// boundOf returns the "lower" or "upper" bound of a loop.
func boundOf(op *ir.Op, side string) application {
	return application{mapOf(op, side+"BoundMap"), op.Group(side)}
}

func verifyFor(op *ir.Op) error {
	want := append([]ir.Type{ir.Index}, op.ResultTypes()...)
	err := require.Arguments(op, "an index, and a value for each result", want...)
	for _, side := range [...]string{"lower", "upper"} {
		bound := boundOf(op, side)
		err = cmp.Or(err, require.That(bound.NumResults() > 0, "needs at least one %s bound", side), bound.verify(op))
	}
	return err
}

// TripCount returns how often an affine.for runs, if its bounds are a constant distance apart.
func TripCount(op *ir.Op) (int64, bool) {
	lower, upper := boundOf(op, "lower"), boundOf(op, "upper")
	if lower.NumResults() != 1 {
		return 0, false
	}
	var in inputs
	start, distances := in.adopt(lower, true)[0], in.adopt(upper, true)
	for i, end := range distances {
		distances[i] = end.Sub(start).CeilDiv(affine.Const(op.IntAttr("step")))
	}
	counts, ok := constantResults(in.apply(distances).composed().Map)
	if !ok {
		return 0, false
	}
	return max(slices.Min(counts), 0), true
}

func constantResults(m affine.Map) ([]int64, bool) {
	values := make([]int64, m.NumResults())
	for i := range values {
		var ok bool
		values[i], ok = m.Result(i).Constant()
		if !ok {
			return nil, false
		}
	}
	return values, true
}

func forLoop(op *ir.Op) ir.Loop {
	trips, _ := TripCount(op)
	return control.CountedLoop(op, trips > 0, true)
}

func forFlow(op, from *ir.Op, constants []ir.Attr) []ir.Transfer {
	transfers := control.CountedFlow(op, from, nil)
	if constants == nil {
		return transfers
	}
	switch trips, known := TripCount(op); {
	case known && (trips == 0 || trips == 1 && from != op):
		return transfers[1:]
	case known && from == op:
		return transfers[:1]
	}
	return transfers
}

// extremumOf is the keyword before a "lower" or "upper" bound of several expressions.
var extremumOf = map[string]string{"lower": "max", "upper": "min"}

func parseBound(p *asm.OpParser, args []string) {
	side := args[0]
	marked, pos := p.Accept(extremumOf[side]), p.Pos()
	m := affine.NewMap(0, 1, affine.Symbol(0))
	if p.AtOperand() {
		p.AddOperands(side, p.Operand())
	} else {
		switch bound := p.AttrOfType(ir.Index).(type) {
		case ir.IntAttr:
			m = affine.NewMap(0, 0, affine.Const(bound.Int64()))
		case ir.MapAttr:
			m = bound.Map
			parseInputs(p, side, m)
		default:
			p.FailAt(pos, "expected a value, a number or a map as the %s bound", side)
		}
	}
	if m.NumResults() > 1 && !marked {
		p.FailAt(pos, "a %s bound of several expressions needs '%s' before it", side, extremumOf[side])
	}
	p.SetAttr(args[1], ir.MapAttr{Map: m})
}

func printBound(p *asm.Printer, op *ir.Op, args []string) {
	bound := boundOf(op, args[0])
	switch n, constant := bound.Result(0).Constant(); {
	case bound.NumResults() > 1:
		p.Str(extremumOf[args[0]] + " ")
	case constant && bound.NumInputs() == 0:
		p.Int(n)
		return
	case bound.Map == affine.NewMap(0, 1, affine.Symbol(0)):
		p.Value(bound.operands[0])
		return
	}
	p.Attr(ir.MapAttr{Map: bound.Map})
	printInputs(p, bound.operands, bound.NumDims())
}

// step reads and prints the step, unless it is 1.
var step = asm.Directive("Step",
	func(p *asm.OpParser, _ []string) {
		if p.Accept("step") {
			p.DeclaredAttr("step")
		} else {
			p.SetAttr("step", ir.IntOf(ir.Index, 1))
		}
	},
	func(p *asm.Printer, op *ir.Op, _ []string) {
		if op.IntAttr("step") != 1 {
			p.Printf(" step %v", op.IntAttr("step"))
		}
	})

// locatedCounter is custom<Counter>, but prints the location of the counter too.
var locatedCounter = asm.Directive("LocatedCounter", control.ParseCounter, printLocatedCounter)

func printLocatedCounter(p *asm.Printer, op *ir.Op, _ []string) {
	p.Value(op.Body().Arg(0))
	p.ArgumentLoc(op.Body().Arg(0))
}

func registerLoops(d *ir.Dialect) {
	d.Add(For, locatedCounter, control.Syntax, asm.Directive("Bound", parseBound, printBound), step,
		ir.Implements(forLoop), ir.RegionFlow.Attach(forFlow), rewrite.Folds(knownLoopResults, simplerBounds))
	d.Add(parallel, control.Syntax, asm.Directive("Bounds", parseBounds, printBounds), stepsAndReductions,
		ir.Implements(parallelLoop), rewrite.Folds(simplerParallelBounds))
	d.Add(yield)
}
