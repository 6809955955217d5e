// Package rules has the shapes that many folds and patterns share, so that each states only what is its own. Most
// look through the op that made an operand: start with [After]. Rules that are algebra are terms instead.
package rules

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A Source is what a rule needs to find behind an operand before it can do anything.
type Source[T comparable] struct {
	// operand is "" for the first.
	operand string
	root    *ir.OpDef
	// find returns the zero T if it finds nothing, for which reason is the format.
	find   func(op *ir.Op, operand *ir.Value) T
	reason string
}

// After finds the op that made the first operand, if it is of one of these kinds.
func After(kinds ...*ir.OpDef) Source[*ir.Op] {
	names := lists.Map(kinds, (*ir.OpDef).String)
	find := func(_ *ir.Op, v *ir.Value) *ir.Op {
		if maker := v.Op(); maker != nil && slices.Contains(kinds, maker.Def()) {
			return maker
		}
		return nil
	}
	return Source[*ir.Op]{find: find, reason: "%v does not come from " + strings.Join(names, " or ")}
}

// Twice finds the op that made the first operand, if it is another of the same kind.
var Twice = Source[*ir.Op]{
	reason: "%v does not come from an op of the same kind",
	find: func(op *ir.Op, v *ir.Value) *ir.Op {
		if v.Op() == op { // A graph region may have a cycle.
			return nil
		}
		return v.DefinedBy(op.Def())
	},
}

// Behind finds what a function does behind the first operand. The description completes "%x is not ...".
func Behind(description string, find func(*ir.Value) *ir.Value) Source[*ir.Value] {
	return Source[*ir.Value]{
		find: func(_ *ir.Op, v *ir.Value) *ir.Value { return find(v) }, reason: "%v is not " + description,
	}
}

// At looks behind another operand.
func (s Source[T]) At(operand string) Source[T] {
	s.operand = operand
	return s
}

// On offers a pattern another kind of op than the one that it is attached to.
func (s Source[T]) On(root *ir.OpDef) Source[T] {
	s.root = root
	return s
}

// look returns the operand, and what lies behind it if anything does.
func (s *Source[T]) look(op *ir.Op) (operand *ir.Value, found T, ok bool) {
	operand = op.Operand(0)
	if s.operand != "" {
		operand = op.Named(s.operand)
	}
	var nothing T
	found = s.find(op, operand)
	return operand, found, found != nothing
}

// Pattern returns a pattern that declines unless it finds the source, which apply gets.
func (s Source[T]) Pattern(
	name, summary string, apply func(rw *rewrite.Rewriter, op *ir.Op, found T) rewrite.Result,
) rewrite.Pattern {
	return rewrite.Pattern{
		Name: name, Summary: summary, Root: s.root,
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			operand, found, ok := s.look(op)
			if !ok {
				return rw.Decline(s.reason, operand)
			}
			return apply(rw, op, found)
		},
	}
}

// Fold is [Source.Pattern] for a fold.
func (s Source[T]) Fold(
	name, summary string, apply func(f *rewrite.Folding, op *ir.Op, found T) rewrite.Result,
) rewrite.Fold {
	return rewrite.Fold{Name: name, Summary: summary, Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		operand, found, ok := s.look(op)
		if !ok {
			return f.Decline(s.reason, operand)
		}
		return apply(f, op, found)
	}}
}

// Identity folds an op to its first operand, if that has the result's type and the op passes a test, which may be nil.
// The reason is for an op that fails the test.
func Identity(name, summary, reason string, changesNothing func(*ir.Op) bool) rewrite.Fold {
	return rewrite.Fold{Name: name, Summary: summary, Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		switch {
		case op.NumOperands() == 0 || op.Operand(0).Type() != op.Type():
			return f.Decline("it changes the type")
		case changesNothing != nil && !changesNothing(op):
			return f.Decline("%s", reason)
		}
		return f.Value(op.Operand(0))
	}}
}

// Constant folds an op to what compute makes of the constants that its operands are known to be. The reason, which
// names the first operand, is for when that is nil.
func Constant(name, summary, reason string, compute func(op *ir.Op, constants []ir.Attr) ir.Attr) rewrite.Fold {
	return rewrite.Fold{Name: name, Summary: summary, Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if constant := compute(op, f.Constants); constant != nil {
			return f.Constant(constant)
		}
		return f.Decline(reason, op.Operand(0))
	}}
}

// Needless erases an op that passes a test. The reason is for one that does not.
func Needless(name, summary, reason string, doesNothing func(*ir.Op) bool) rewrite.Pattern {
	return rewrite.Pattern{Name: name, Summary: summary, Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if !doesNothing(op) {
			return rw.Decline("%s", reason)
		}
		return rw.Erase(op)
	}}
}

// Outcome is the result of a pattern that has looked for things to change. The reason is for when there were none.
func Outcome(rw *rewrite.Rewriter, changed bool, format string, args ...any) rewrite.Result {
	if !changed {
		return rw.Decline(format, args...)
	}
	return rewrite.Applied
}

// ReadInstead folds an op in place, by giving it another first operand.
func ReadInstead(f *rewrite.Folding, op *ir.Op, source *ir.Value) rewrite.Result {
	return f.InPlace(func() { op.SetOperand(0, source) })
}

// Values folds each result to a value that exists.
func Values(f *rewrite.Folding, values []*ir.Value) rewrite.Result {
	return f.Results(lists.Map(values, func(v *ir.Value) rewrite.Folded { return rewrite.Folded{Value: v} })...)
}
