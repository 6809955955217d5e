package scf

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var parallelControls = [...]string{"lowerBound", "upperBound", "step"}

var parallel = &ir.OpDef{
	Name:    "scf.parallel",
	Summary: "Runs its body for each point of a grid, in any order, and reduces values over them.",
	Operands: []ir.ValueSpec{
		ir.Variadic("lowerBound", ir.IndexOnly), ir.Variadic("upperBound", ir.IndexOnly),
		ir.Variadic("step", ir.IndexOnly),
		ir.Variadic("initVals", ir.AnyType),
	},
	Results:    anyResults,
	Regions:    []ir.RegionSpec{oneBlock("region")},
	Traits:     ir.RecursiveEffects | ir.SingleBlock | ir.AllocationScope | ir.SegmentedOperands,
	Terminator: "scf.reduce",
	TypeRules:  []ir.TypeRule{{From: "results", To: "initVals"}},
	Format: "custom<Counters>() `=` `(` $lowerBound `)` `to` ` ` `(` $upperBound `)` `step` ` ` `(` $step `)` " +
		"(`init` ` ` `(` $initVals^ `)`)? `` custom<Arrow>() custom<Body>() attr-dict",
	Verify: verifyParallel,
}

var reduce = &ir.OpDef{
	Name:     "scf.reduce",
	Summary:  "Ends the body of an scf.parallel, with a value for each result and a region that combines two of them.",
	Operands: []ir.ValueSpec{ir.Variadic("operands", ir.AnyType)},
	Regions:  []ir.RegionSpec{{Name: "reductions", MinBlocks: 1, MaxBlocks: 1, Variadic: true}},
	Traits:   ir.Terminator | ir.RecursiveEffects,
	Parents:  []string{"scf.parallel"},
	Format:   "(`(` $operands^ `:` type($operands) `)`)? $reductions attr-dict",
	Verify: func(op *ir.Op) error {
		if len(op.Regions()) != op.NumOperands() {
			return fmt.Errorf("has %d regions for %d values", len(op.Regions()), op.NumOperands())
		}
		for i, v := range op.Operands() {
			body := op.Region(i).Entry()
			if !slices.Equal(ir.TypesOf(body.Args()), []ir.Type{v.Type(), v.Type()}) || !body.Last().Is(reduceReturn) {
				return fmt.Errorf("needs region %d to take two values of type %v and end with scf.reduce.return", i,
					v.Type())
			}
		}
		return nil
	},
}

var reduceReturn = &ir.OpDef{
	Name:     "scf.reduce.return",
	Summary:  "Ends a region of an scf.reduce with the combined value.",
	Operands: []ir.ValueSpec{ir.One("result", ir.AnyType)},
	Traits:   ir.Pure | ir.Terminator,
	Parents:  []string{"scf.reduce"},
	Format:   "$result attr-dict `:` type($result)",
	Verify: func(op *ir.Op) error {
		return require.SameTypes("a value", op.Operands(), "combines values", op.Block().Args()[:1])
	},
}

func addParallel(d *ir.Dialect) {
	d.Add(parallel, control.Syntax, ir.Implements(parallelLoop),
		rewrite.Patterns(dropTrivialDims, mergeNestedGrids))
	d.Add(reduce)
	d.Add(reduceReturn)
}

func parallelLoop(op *ir.Op) ir.Loop {
	dims := make([]dimension, op.Body().NumArgs())
	for i, name := range parallelControls {
		for j, v := range op.Group(name) {
			dims[j][i] = mixed.Dynamic(v)
		}
	}
	return gridLoop(op, dims, op.GroupUses("initVals"))
}

func gridLoop(op *ir.Op, dims []dimension, inits []*ir.Use) ir.Loop {
	mayBeEmpty := func(d dimension) bool {
		trips, _ := d.trips()
		return trips == 0
	}
	return ir.Loop{
		Bodies: op.Regions(), Counters: op.Body().Args()[:len(dims)], Inits: inits,
		Runs: !slices.ContainsFunc(dims, mayBeEmpty), Ends: true,
	}
}

func verifyParallel(op *ir.Op) error {
	steps := op.Group("step")
	if len(steps) == 0 || len(op.Group("lowerBound")) != len(steps) || len(op.Group("upperBound")) != len(steps) {
		return errors.New("needs equally many lower bounds, upper bounds and steps, and at least one")
	}
	for _, step := range steps {
		if n, known := ir.ConstantInt(step); known && n <= 0 {
			return fmt.Errorf("needs steps above 0, not %d", n)
		}
	}
	if !op.Body().Last().Is(reduce) {
		return errors.New("needs its body to end with scf.reduce")
	}
	if err := require.SameTypes("induction variables", op.Body().Args(), "steps", steps); err != nil {
		return err
	}
	reduce := op.Body().Last()
	if len(reduce.Regions()) != op.NumResults() {
		return fmt.Errorf("has %d results, but %d reductions", op.NumResults(), len(reduce.Regions()))
	}
	if !slices.Equal(reduce.OperandTypes(), op.ResultTypes()) {
		return reduce.Errorf("reduces values of types %v, but its loop has results of types %v", reduce.OperandTypes(),
			op.ResultTypes())
	}
	return nil
}

const trivialDimsSummary = "A dimension with one iteration goes, and one with none takes the whole loop with it."

var dropTrivialDims = rewrite.Pattern{
	Name:    "ParallelOpSingleOrZeroIterationDimsFolder",
	Summary: trivialDimsSummary,
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		lower, upper, step, body := op.Group("lowerBound"), op.Group("upperBound"), op.Group("step"), op.Body()
		once := make([]bool, len(step))
		for i := range once {
			count, known := trips(lower[i], upper[i], step[i], true)
			if known && count == 0 {
				return rw.Replace(op, op.Group("initVals")...)
			}
			once[i] = known && count == 1
		}
		switch {
		case !slices.Contains(once, true):
			return rw.Decline("no dimension is known to have at most one iteration")
		case !slices.Contains(once, false):
			return runOnce(rw, op)
		}
		for i, arg := range body.Args() {
			if once[i] {
				rw.ReplaceUses(arg, lower[i])
			}
		}
		rw.EraseArgs(body, func(arg *ir.Value) bool { return once[arg.Index()] })
		rw.Modify(op, func() {
			for _, name := range parallelControls {
				op.SetGroup(name, shapes.Without(op.Group(name), once)...)
			}
		})
		return rewrite.Applied
	},
}

// runOnce replaces an scf.parallel by its body, and by each reduction of the initial value with the body's.
func runOnce(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	reduce, results := op.Body().Last(), op.Group("initVals")
	rw.InlineBlock(op.Body(), op.Block(), op, op.Group("lowerBound")...)
	for i, init := range results {
		results[i] = control.Inline(rw, reduce.Region(i).Entry(), op, init, reduce.Operand(i))[0]
	}
	rw.Erase(reduce)
	return rw.Replace(op, results...)
}

var mergeNestedGrids = rewrite.Pattern{
	Name:    "MergeNestedParallelLoops",
	Summary: "A parallel loop that holds only another becomes one, with the dimensions of both.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		body := op.Body()
		inner := body.First()
		switch {
		case !inner.Is(parallel) || inner.Next() != body.Last():
			return rw.Decline("its body does not hold just one scf.parallel")
		case op.NumResults()+inner.NumResults() > 0:
			return rw.Decline("one of the loops reduces values")
		case slices.ContainsFunc(inner.Operands(), op.Defines):
			return rw.Decline("the inner loop's bounds depend on the outer induction variables")
		}
		rw.Modify(op, func() {
			for _, name := range parallelControls {
				op.SetGroup(name, append(op.Group(name), inner.Group(name)...)...)
			}
		})
		addArg := func(like *ir.Value) *ir.Value { return rw.AddArg(body, like.Type(), like.Loc()) }
		return control.ReplaceByRegion(rw, inner, inner.Region(0), lists.Map(inner.Body().Args(), addArg)...)
	},
}
