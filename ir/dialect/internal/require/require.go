// Package require has the checks that the verifiers of several dialects make. Each error is a clause about the op.
package require

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
)

// That returns an error unless something holds. The arguments are computed either way, so they must be cheap.
func That(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// Result checks the type of an op's first result.
func Result(op *ir.Op, want ir.Type) error {
	return That(op.Type() == want, "needs a result of type %v, not %v", want, op.Type())
}

// SameTypes checks that one list of values can become another.
func SameTypes(what string, got []*ir.Value, whose string, want []*ir.Value) error {
	if !slices.EqualFunc(got, want, func(a, b *ir.Value) bool { return a.Type() == b.Type() }) {
		return fmt.Errorf("has %s of types %v, but %s of types %v", what, ir.TypesOf(got), whose, ir.TypesOf(want))
	}
	return nil
}

// Arguments checks the types of the arguments of op's body. What says what they stand for.
func Arguments(op *ir.Op, what string, want ...ir.Type) error {
	if !slices.EqualFunc(op.Body().Args(), want, func(arg *ir.Value, t ir.Type) bool { return arg.Type() == t }) {
		return fmt.Errorf("needs block arguments of types %v (%s), not %v", want, what, ir.TypesOf(op.Body().Args()))
	}
	return nil
}

// NoArguments checks that no region of op takes arguments.
func NoArguments(op *ir.Op) error {
	takesAny := func(r *ir.Region) bool { return !r.Empty() && r.Entry().NumArgs() > 0 }
	return That(!slices.ContainsFunc(op.Regions(), takesAny), "cannot have block arguments")
}

// Symbol resolves a reference to a symbol, which must be of one of the given kinds.
func Symbol(from *ir.Op, ref ir.Attr, kinds ...*ir.OpDef) (*ir.Op, error) {
	target := ir.LookupSymbol(from, ref.(ir.SymbolRef))
	if !slices.ContainsFunc(kinds, target.Is) {
		names := lists.Map(kinds, (*ir.OpDef).String)
		return nil, fmt.Errorf("refers to %v, which is no %s in this module", ref, strings.Join(names, " or "))
	}
	return target, nil
}
