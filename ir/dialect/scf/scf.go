// Package scf is the dialect of structured control flow: conditionals and loops that hold their bodies as regions.
//
// Each op has a file with its declaration, syntax and flow of values, and the larger ones a second for their patterns.
// The patterns in flow.go serve them all, and know an op only by its [ir.RegionFlow].
package scf

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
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
var Yield = &ir.OpDef{
	Name:     yieldName,
	Summary:  "Ends a region, and hands values to the op that holds it.",
	Operands: []ir.ValueSpec{ir.Variadic("results", ir.AnyType)},
	Traits:   ir.Pure | ir.Terminator | ir.ReturnLike,
	Parents:  []string{"scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"},
	Format:   "attr-dict ($results^ `:` type($results))?",
}

var (
	anyResults = []ir.ValueSpec{ir.Variadic("results", ir.AnyType)}
	// implicit is the style of a region whose arguments the op names, and whose bare terminator goes without saying.
	implicit = asm.RegionStyle{HideArguments: true, HideTerminator: true}
)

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

// inline moves a block's ops, less its terminator, to just before next. It returns that terminator's operands.
func inline(rw *rewrite.Rewriter, b *ir.Block, next *ir.Op, args ...*ir.Value) []*ir.Value {
	terminator := b.Last()
	rw.InlineBlock(b, next.Block(), next, args...)
	values := terminator.Operands()
	rw.Erase(terminator)
	return values
}

// replaceByRegion puts the body of one of op's regions in its place.
func replaceByRegion(rw *rewrite.Rewriter, op *ir.Op, r *ir.Region, args ...*ir.Value) rewrite.Result {
	if r.Empty() {
		return rw.Erase(op)
	}
	return rw.Replace(op, inline(rw, r.Entry(), op, args...)...)
}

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

// keepResults replaces op by one that has only the results that are not dropped, and returns it.
func keepResults(rw *rewrite.Rewriter, op *ir.Op, drop func(*ir.Value) bool) *ir.Op {
	kept := slices.DeleteFunc(op.Results(), drop)
	changed := withResults(rw, op, ir.TypesOf(kept))
	for i, v := range kept {
		rw.ReplaceUses(v, changed.Result(i))
	}
	rw.Erase(op)
	return changed
}

func setOperands(rw *rewrite.Rewriter, op *ir.Op, values []*ir.Value) {
	rw.Modify(op, func() { op.SetOperands(values) })
}

func usesFrom(op *ir.Op, start int) []*ir.Use { return op.UsesIn(start, op.NumOperands()-start) }

// sameTypes checks that one list of values can become another.
func sameTypes(what string, got []*ir.Value, whose string, want []*ir.Value) error {
	if a, b := ir.TypesOf(got), ir.TypesOf(want); !slices.Equal(a, b) {
		return fmt.Errorf("has %s of types %v, but %s of types %v", what, a, whose, b)
	}
	return nil
}

// verifyYields checks an op whose regions take no arguments and yield its results.
func verifyYields(op *ir.Op) error {
	for _, r := range op.Regions() {
		for b := range r.Blocks() {
			if b.IsEntry() && b.NumArgs() > 0 {
				return errors.New("cannot have a region with arguments")
			}
			if last := b.Last(); last.Is(Yield) {
				if err := sameTypes("yielded values", last.Operands(), "results", op.Results()); err != nil {
					return err
				}
			} else if op.Def().Terminator != "" {
				return fmt.Errorf("needs region %d to end with scf.yield", r.Index())
			}
		}
	}
	return nil
}

// choiceFlow is the flow of an op that runs one of its regions, once. Chosen returns that region, or nil if the
// constant, which is the op's first operand, does not decide.
func choiceFlow(chosen func(op *ir.Op, constant ir.Attr) *ir.Region) ir.Attachment {
	return ir.RegionFlow.Attach(func(op, from *ir.Op, constants []ir.Attr) []ir.Transfer {
		if from != op {
			return []ir.Transfer{{Sources: usesFrom(from, 0), Targets: op.Results()}}
		}
		regions := op.Regions()
		if len(constants) > 0 && chosen(op, constants[0]) != nil {
			regions = []*ir.Region{chosen(op, constants[0])}
		}
		transfers := make([]ir.Transfer, len(regions))
		for i, r := range regions {
			if !r.Empty() {
				transfers[i].To = r
			}
		}
		return transfers
	})
}

// knownChoice replaces such an op by the region that its constant operand picks.
func knownChoice(name string, chosen func(op *ir.Op, constant ir.Attr) *ir.Region) rewrite.Pattern {
	return rewrite.Pattern{
		Name:    name,
		Summary: "The op chooses by a constant, so the region that it would run takes its place.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			r := chosen(op, ir.ConstantOf(op.Operand(0)))
			if r == nil {
				return rw.Decline("%v is not a constant", op.Operand(0))
			}
			return replaceByRegion(rw, op, r)
		},
	}
}

// parseCarried reads (%argument = %operand, ...) -> (types), which are those of the operands and of the results.
func parseCarried(p *asm.OpParser, group string) []asm.Argument {
	args, operands := p.Assignments()
	types := p.ArrowTypes()
	bindCarried(p, group, args, operands, types)
	p.AddTypes("results", types...)
	return args
}

func bindCarried(p *asm.OpParser, group string, args []asm.Argument, operands []asm.Operand, types []ir.Type) {
	if len(types) != len(args) {
		p.FailAt(p.Start(), "'%s' carries %d values, but lists %d types for them", p.Def().Name, len(args), len(types))
	}
	for i, t := range types {
		args[i].Type = t
	}
	p.AddOperands(group, operands...)
	p.AddTypes(group, types...)
}

// printResults writes " -> (types)", or nothing if op has no results.
func printResults(p *asm.Printer, op *ir.Op) {
	if op.NumResults() > 0 {
		p.Str(" -> (")
		p.Types(op.ResultTypes())
		p.Str(")")
	}
}
