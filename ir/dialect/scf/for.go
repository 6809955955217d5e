package scf

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

const unsignedAttr = "unsignedCmp"

// For is scf.for.
var For = &ir.OpDef{
	Name:    "scf.for",
	Summary: "Runs its body for each step from a lower bound up to an upper one, carrying values along.",
	Operands: []ir.ValueSpec{
		ir.One("lowerBound", ir.SignlessIntOrIndex), ir.One("upperBound", ir.SignlessIntOrIndex),
		ir.One("step", ir.SignlessIntOrIndex), ir.Variadic("initArgs", ir.AnyType),
	},
	Results:    anyResults,
	Attrs:      []ir.AttrSpec{{Name: unsignedAttr, Kind: ir.UnitKind, Optional: true}},
	Regions:    []ir.RegionSpec{oneBlock("region")},
	Traits:     ir.RecursiveEffects | ir.RecursivelySpeculatable | ir.SingleBlock | ir.AllocationScope,
	Terminator: yieldName,
	TypeRules:  ir.SameType("lowerBound", "upperBound", "step"),
	Format: "(`unsigned` $unsignedCmp^)? custom<Counter>() `=` $lowerBound `to` $upperBound `step` $step " +
		"(`iter_args` `` custom<Carried>($initArgs)^)? `` custom<CounterType>() custom<Body>() attr-dict",
	Verify: func(op *ir.Op) error {
		want := append([]ir.Type{op.Named("lowerBound").Type()}, op.ResultTypes()...)
		return cmp.Or(require.SameTypes("initial values", op.Group("initArgs"), "results", op.Results()),
			require.Arguments(op, "an induction variable like its bounds, and a value for each result", want...))
	},
	VerifyRegions: func(op *ir.Op) error {
		return require.SameTypes("yielded values", yielded(op.Region(0)), "results", op.Results())
	},
	Trap: func(op *ir.Op) string {
		if step, _ := ir.ConstantInt(op.Named("step")); step != 1 {
			return "its step is not 1, and only such a loop counts as sure to end"
		}
		return ""
	},
}

func addFor(d *ir.Dialect) {
	d.Add(For, control.Syntax, counterType, ir.RegionFlow.Attach(control.CountedFlow), ir.Implements(forLoop),
		rewrite.Patterns(trivialLoop, carryUncast), flowPatterns)
}

func forLoop(op *ir.Op) ir.Loop {
	trips, known := tripCount(op)
	return control.CountedLoop(op, known && trips > 0, forEnds(op))
}

// forEnds reports whether the counter is known to reach the upper bound without wrapping around.
func forEnds(op *ir.Op) bool {
	step, known := ir.ConstantOf(op.Named("step")).(ir.IntAttr)
	if !known || step.Value.Big(true).Sign() <= 0 {
		return false
	}
	upper, bounded := ir.ConstantOf(op.Named("upperBound")).(ir.IntAttr)
	switch {
	case step.Value.IsOne():
		return true
	case !bounded:
		return false
	case op.Attr(unsignedAttr) != nil:
		return !upper.Value.AddOverflowsUnsigned(step.Value)
	}
	return !upper.Value.AddOverflowsSigned(step.Value)
}

// counterType reads and prints the type of the counter, unless it is index.
var counterType = asm.Directive("CounterType",
	func(p *asm.OpParser, _ []string) {
		if p.Accept(":") {
			p.Arguments[0].Type = p.Type()
		}
		p.AddTypes("lowerBound", p.Arguments[0].Type)
	},
	func(p *asm.Printer, op *ir.Op, _ []string) {
		if t := op.Named("lowerBound").Type(); t != ir.Index {
			p.Printf("  : %v", t)
		}
	})

func tripCount(op *ir.Op) (int, bool) {
	return trips(op.Named("lowerBound"), op.Named("upperBound"), op.Named("step"), op.Attr(unsignedAttr) == nil)
}

// trips returns 0, 1, or 2 for any larger number of iterations, if that is known.
func trips(lower, upper, step *ir.Value, signed bool) (int, bool) {
	number := func(v *ir.Value) *big.Int {
		if n, ok := ir.ConstantOf(v).(ir.IntAttr); ok {
			return n.Value.Big(signed)
		}
		return nil
	}
	var span *big.Int
	switch from, to := number(lower), number(upper); {
	case lower == upper:
		return 0, true
	case from != nil && to != nil:
		span = to.Sub(to, from)
	case isExactSum(upper, signed) && upper.Op().Operand(0) == lower:
		span = number(upper.Op().Operand(1))
	}
	return tripsOver(span, number(step))
}

// tripsOver is trips for the distance between the bounds. Either number may be nil, for unknown.
func tripsOver(span, step *big.Int) (int, bool) {
	switch {
	case step != nil && step.Sign() == 0:
		return 0, true // The behaviour is undefined, so this is as good as any.
	case span == nil, step != nil && step.Sign() < 0:
		return 0, false
	case span.Sign() <= 0:
		return 0, true
	case step == nil:
		return 0, false
	case span.Cmp(step) <= 0:
		return 1, true
	}
	return 2, true
}

// isExactSum reports whether v is an addition that does not wrap around.
func isExactSum(v *ir.Value, signed bool) bool {
	flag := int64(arith.NoUnsignedWrap)
	if signed {
		flag = arith.NoSignedWrap
	}
	return v.Op().Is(arith.AddI) && v.Op().IntAttr("overflowFlags")&flag != 0
}

var trivialLoop = rewrite.Pattern{
	Name:    "SimplifyTrivialLoops",
	Summary: "A loop that never runs, runs once, or only yields values from outside is no longer a loop.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		body, inits := op.Region(0), op.Group("initArgs")
		switch count, known := tripCount(op); {
		case !known:
			return rw.Decline("the number of iterations is not known")
		case count == 0:
			return rw.Replace(op, inits...)
		case count == 1:
			return control.ReplaceByRegion(rw, op, body, append([]*ir.Value{op.Named("lowerBound")}, inits...)...)
		case !doesNothing(body) || slices.ContainsFunc(yielded(body), op.Defines):
			return rw.Decline("it runs more than once, and its body does something")
		}
		return rw.Replace(op, yielded(body)...)
	},
}

// retype gives v another type, and its users a cast back to the old one, made at the insertion point.
func retype(rw *rewrite.Rewriter, cast *ir.OpDef, v *ir.Value, t ir.Type) {
	back := arith.Cast(rw, cast, v, v.Type())
	rw.ReplaceUsesIf(v, back, func(use *ir.Use) bool { return use.Owner() != back.Op() })
	rw.SetType(v, t)
}

var carryUncast = rewrite.Pattern{
	Name:    "ForOpTensorCastFolder",
	Summary: "A tensor that is cast to a vaguer type for the loop is carried in its own type, and cast inside.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		for i, init := range op.Group("initArgs") {
			source := shapes.MorePrecise(init)
			if source == nil || source.Type() == init.Type() || !op.Result(i).HasOneUse() {
				continue
			}
			cast, end := init.Op().Def(), op.Body().Last()
			rw.SetOperand(op, op.NamedUse("initArgs").Index()+i, source)
			rw.AtStart(op.Body())
			retype(rw, cast, op.Body().Arg(1+i), source.Type())
			rw.Before(end)
			rw.SetOperand(end, i, arith.Cast(rw, cast, end.Operand(i), source.Type()))
			rw.After(op)
			retype(rw, cast, op.Result(i), source.Type())
			return rewrite.Applied
		}
		return rw.Decline("no initial value whose result has one use is a tensor.cast that forgets sizes")
	},
}
