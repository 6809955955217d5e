// Package scf is the dialect of structured control flow: conditionals and loops that hold their bodies as regions.
//
// Each op has a file with its declaration, syntax and flow of values, and the larger ones a second for their patterns.
// The patterns in flow.go serve them all, and know an op only by its [ir.RegionFlow].
package scf

import (
	"fmt"
	"slices"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Dialect returns the scf dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "scf"}
	d.Add(Yield)
	for _, add := range [...]func(*ir.Dialect){
		addIf, addFor, addWhile, addExecuteRegion, addIndexSwitch, addParallel, addForall,
	} {
		add(d)
	}
	defineMeanings(d)
	return d
})

const yieldName = "scf.yield"

// Yield is scf.yield.
var Yield = control.Yield(yieldName, "Ends a region, and hands values to the op that holds it.", nil,
	"scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while")

var anyResults = []ir.ValueSpec{ir.Variadic("results", ir.AnyType)}

func oneBlock(name string) ir.RegionSpec {
	return ir.RegionSpec{Name: name, MinBlocks: 1, MaxBlocks: 1}
}

// yielded returns the operands of the terminator of a region that is empty or has one block.
func yielded(r *ir.Region) []*ir.Value {
	if r.Empty() {
		return nil
	}
	return r.Entry().Last().Operands()
}

// doesNothing reports whether a region holds at most a terminator.
func doesNothing(r *ir.Region) bool { return r.Empty() || r.Entry().First() == r.Entry().Last() }

// withResults makes an op like op but for its result types, and moves op's regions into it.
func withResults(rw *rewrite.Rewriter, op *ir.Op, types []ir.Type) *ir.Op {
	state := op.State()
	state.Types = types
	rw.Before(op)
	changed := rw.Create(state)
	for i, r := range op.Regions() {
		rw.MoveRegion(r, changed.Region(i), nil)
	}
	return changed
}

// keepResults replaces op by one that has only the results that are not dropped.
func keepResults(rw *rewrite.Rewriter, op *ir.Op, drop func(*ir.Value) bool) {
	kept := slices.DeleteFunc(op.Results(), drop)
	changed := withResults(rw, op, ir.TypesOf(kept))
	for i, v := range kept {
		rw.ReplaceUses(v, changed.Result(i))
	}
	rw.Erase(op)
}

func setOperands(rw *rewrite.Rewriter, op *ir.Op, values []*ir.Value) {
	rw.Modify(op, func() { op.SetOperands(values) })
}

func usesFrom(op *ir.Op, start int) []*ir.Use { return op.UsesIn(start, op.NumOperands()-start) }

// verifyYields checks an op whose regions take no arguments and yield its results.
func verifyYields(op *ir.Op) error {
	for _, r := range op.Regions() {
		for b := range r.Blocks() {
			if last := b.Last(); last.Is(Yield) {
				if err := require.SameTypes("yielded values", last.Operands(), "results", op.Results()); err != nil {
					return err
				}
			} else if op.Def().Terminator != "" {
				return fmt.Errorf("needs region %d to end with scf.yield", r.Index())
			}
		}
	}
	return require.NoArguments(op)
}

// knownChoice replaces an op that runs one of its regions by the region that its constant operand picks.
func knownChoice(name string, chosen func(op *ir.Op, constant ir.Attr) *ir.Region) rewrite.Pattern {
	return rewrite.Pattern{
		Name:    name,
		Summary: "The op chooses by a constant, so the region that it would run takes its place.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			r := chosen(op, ir.ConstantOf(op.Operand(0)))
			if r == nil {
				return rw.Decline("%v is not a constant", op.Operand(0))
			}
			return control.ReplaceByRegion(rw, op, r)
		},
	}
}
