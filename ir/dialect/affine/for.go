package affine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/asm"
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
	Verify:     verifyFor,
	Trap: func(op *ir.Op) string {
		if op.IntAttr("step") != 1 {
			return "its step is not 1, and only such a loop counts as sure to end"
		}
		return divisionTrap(boundOf(op, "lower"), boundOf(op, "upper"))
	},
}

var yield = &ir.OpDef{
	Name:     "affine.yield",
	Summary:  "Ends the body of a loop or condition with its values.",
	Operands: []ir.ValueSpec{ir.Variadic("values", ir.AnyType)},
	Traits:   ir.Pure | ir.Terminator | ir.ReturnLike,
	Parents:  []string{"affine.for", "affine.if", "affine.parallel"},
	Format:   "attr-dict ($values^ `:` type($values))?",
	Verify: func(op *ir.Op) error {
		if got, want := op.OperandTypes(), op.Parent().ResultTypes(); !slices.Equal(got, want) {
			return fmt.Errorf("yields %v, but '%s' has the results %v", got, op.Parent().Name(), want)
		}
		return nil
	},
}

// boundOf returns the "lower" or "upper" bound of a loop.
func boundOf(op *ir.Op, side string) application {
	return application{mapOf(op, side+"BoundMap"), op.Group(side)}
}

func verifyFor(op *ir.Op) error {
	if !slices.Equal(ir.TypesOf(op.Body().Args()), append([]ir.Type{ir.Index}, op.ResultTypes()...)) {
		return errors.New("needs as block arguments an index, and then a value of each result's type")
	}
	for _, side := range [...]string{"lower", "upper"} {
		bound := boundOf(op, side)
		if bound.NumResults() == 0 {
			return fmt.Errorf("needs at least one %s bound", side)
		}
		if err := verifyInputs(op, bound.operands, bound.NumDims(), bound.NumInputs()); err != nil {
			return err
		}
	}
	return nil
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
	n := op.NumResults()
	return ir.Loop{
		Bodies: op.Regions(), Inits: op.UsesIn(op.NumOperands()-n, n), Carried: op.Body().Args()[1:],
		Yielded: op.Body().Last().UsesIn(0, n), Results: op.Results(), Counters: op.Body().Args()[:1],
		Runs: trips > 0, Ends: true,
	}
}

func forFlow(op, from *ir.Op, constants []ir.Attr) []ir.Transfer {
	n := op.NumResults()
	sources := from.UsesIn(from.NumOperands()-n, n)
	transfers := []ir.Transfer{
		{To: op.Region(0), Sources: sources, Targets: op.Body().Args()[1:]}, {Sources: sources, Targets: op.Results()},
	}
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

func parseBound(p *asm.OpParser, side, extremum string) {
	marked, pos := p.Accept(extremum), p.Pos()
	var m affine.Map
	if p.AtOperand() {
		p.AddOperands(side, p.Operand())
		m = affine.NewMap(0, 1, affine.Symbol(0))
	} else {
		switch bound := p.AttrOfType(ir.Index).(type) {
		case ir.IntAttr:
			m = affine.NewMap(0, 0, affine.Const(bound.Int64()))
		case ir.MapAttr:
			m = bound.Map
			parseInputs(p, side, m.NumDims(), m.NumSymbols())
		default:
			p.FailAt(pos, "expected a value, a number or a map as the %s bound", side)
		}
	}
	if m.NumResults() > 1 && !marked {
		p.FailAt(pos, "a %s bound of several expressions needs '%s' before it", side, extremum)
	}
	p.SetAttr(side+"BoundMap", ir.MapAttr{Map: m})
}

func printBound(p *asm.Printer, bound application, extremum string) {
	n, constant := bound.Result(0).Constant()
	switch {
	case bound.NumResults() > 1:
		p.Str(extremum + " ")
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

var forSyntax = asm.Custom(
	func(p *asm.OpParser) {
		args := []asm.Argument{p.Argument()}
		args[0].Type = ir.Index
		p.Expect("=")
		parseBound(p, "lower", "max")
		p.Expect("to")
		parseBound(p, "upper", "min")
		if p.Accept("step") {
			p.DeclaredAttr("step")
		} else {
			p.SetAttr("step", ir.IntOf(ir.Index, 1))
		}
		var types []ir.Type
		if p.Accept("iter_args") {
			carried, inits := p.Assignments()
			types = p.ArrowTypes()
			if len(types) != len(carried) {
				p.FailAt(p.Start(), "the loop carries %d values, but has %d result types", len(carried), len(types))
			}
			for i := range carried {
				carried[i].Type = types[i]
			}
			p.AddOperands("inits", inits...)
			args = append(args, carried...)
		}
		p.AddTypes("results", types...)
		p.EnsureTerminator(p.Region(args...))
		p.AttrDict()
	},
	func(p *asm.Printer, op *ir.Op) {
		p.Str(" ")
		p.Value(op.Body().Arg(0))
		p.ArgumentLoc(op.Body().Arg(0))
		p.Str(" = ")
		printBound(p, boundOf(op, "lower"), "max")
		p.Str(" to ")
		printBound(p, boundOf(op, "upper"), "min")
		if op.IntAttr("step") != 1 {
			p.Printf(" step %v", op.IntAttr("step"))
		}
		if op.NumResults() > 0 {
			p.Str(" iter_args")
			p.Assignments(op.Body().Args()[1:], op.Group("inits"))
			printResultTypes(p, op)
		}
		printBody(p, op.Region(0))
		p.AttrDict(op, "lowerBoundMap", "upperBoundMap", "step")
	})

func printResultTypes(p *asm.Printer, op *ir.Op) {
	p.Str(" -> (")
	p.Types(op.ResultTypes())
	p.Str(")")
}

func printBody(p *asm.Printer, r *ir.Region) {
	p.Str(" ")
	p.Region(r, asm.RegionStyle{HideArguments: true, HideTerminator: true})
}

func registerLoops(d *ir.Dialect) {
	d.Add(For, forSyntax, ir.Implements(forLoop), ir.RegionFlow.Attach(forFlow))
	d.Add(parallel, parallelSyntax, ir.Implements(parallelLoop))
	d.Add(yield)
}
