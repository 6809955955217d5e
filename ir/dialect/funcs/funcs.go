// Package funcs is the func dialect: functions, calls and returns. Go keeps the word func for itself.
package funcs

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/funclike"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var (
	functionKind = ir.TypeOfKind[*ir.FunctionType]("a function")
	noInline     = ir.AttrSpec{Name: "no_inline", Kind: ir.UnitKind, Optional: true}
)

// Func is func.func.
var Func = &ir.OpDef{
	Name:           "func.func",
	Summary:        "A named function, or the declaration of one.",
	Attrs:          funclike.Attrs(funclike.BuiltinType, noInline),
	Regions:        []ir.RegionSpec{{Name: "body"}},
	Traits:         ir.IsolatedFromAbove | ir.Symbol | ir.FunctionLike | ir.AllocationScope | ir.AffineScope,
	DefaultDialect: "func",
	Verify: func(op *ir.Op) error {
		if op.Body() == nil && op.IsPublic() {
			return errors.New("has no body, so it cannot be public; declare it private")
		}
		return funclike.Verify(op, typeOf(op).Inputs, typeOf(op).Results)
	},
}

// Return is func.return.
var Return = control.Yield("func.return", "Leaves the function with its results.", verifyReturn, "func.func")

func verifyReturn(op *ir.Op) error {
	return funclike.VerifyReturn(op, op.Parent(), typeOf(op.Parent()).Results)
}

// Call is func.call.
var Call = &ir.OpDef{
	Name:     "func.call",
	Summary:  "Calls a function by name.",
	Operands: []ir.ValueSpec{ir.Variadic("operands", ir.AnyType)},
	Results:  []ir.ValueSpec{ir.Variadic("results", ir.AnyType)},
	Attrs:    append(funclike.SignatureAttrs(), ir.AttrSpec{Name: "callee", Kind: ir.FlatSymbolKind}, noInline),
	Format:   "$callee `(` $operands `)` attr-dict `:` functional-type($operands, results)",
	VerifySymbols: func(op *ir.Op) error {
		return verifyReference(op, "callee", op.OperandTypes(), op.ResultTypes())
	},
}

var callIndirect = &ir.OpDef{
	Name:     "func.call_indirect",
	Summary:  "Calls a function that is a value.",
	Operands: []ir.ValueSpec{ir.One("callee", functionKind), ir.Variadic("callee_operands", ir.AnyType)},
	Results:  []ir.ValueSpec{ir.Variadic("results", ir.AnyType)},
	Attrs:    funclike.SignatureAttrs(),
	TypeRules: []ir.TypeRule{
		{From: "callee", To: "callee_operands", DeriveAll: func(t ir.Type) []ir.Type {
			return t.(*ir.FunctionType).Inputs
		}},
		{From: "callee", To: "results", DeriveAll: func(t ir.Type) []ir.Type { return t.(*ir.FunctionType).Results }},
	},
	Format: "$callee `(` $callee_operands `)` attr-dict `:` type($callee)",
}

var constant = &ir.OpDef{
	Name:     "func.constant",
	Summary:  "A function as a value.",
	Results:  []ir.ValueSpec{ir.One("result", functionKind)},
	Attrs:    []ir.AttrSpec{{Name: "value", Kind: ir.FlatSymbolKind}},
	Traits:   ir.Pure,
	Format:   "attr-dict $value `:` type(results)",
	Constant: func(op *ir.Op) ir.Attr { return op.Attr("value") },
	VerifySymbols: func(op *ir.Op) error {
		t := op.Type().(*ir.FunctionType)
		return verifyReference(op, "value", t.Inputs, t.Results)
	},
}

// Dialect returns the func dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "func", Materialize: materialize}
	d.Add(Func, funclike.Syntax)
	d.Add(Return)
	d.Add(Call, ir.Calls("callee", "operands"))
	d.Add(callIndirect, rewrite.Patterns(callKnownFunction))
	d.Add(constant, asm.NamedResults("f"))
	defineMeanings(d)
	return d
})

func typeOf(function *ir.Op) *ir.FunctionType {
	return function.TypeAttr(funclike.TypeAttr).(*ir.FunctionType)
}

func verifyReference(op *ir.Op, attr string, inputs, results []ir.Type) error {
	ref := op.Attr(attr)
	function, err := require.Symbol(op, ref, Func)
	if err != nil {
		return err
	}
	if t := typeOf(function); !slices.Equal(t.Inputs, inputs) || !slices.Equal(t.Results, results) {
		return fmt.Errorf("takes %v to be of type %v, but it is of type %v", ref, ir.Function(inputs, results), t)
	}
	return nil
}

func materialize(value ir.Attr, t ir.Type) *ir.State {
	if !ir.FlatSymbolKind.Allows(value) || !functionKind.Allows(t) {
		return nil
	}
	return &ir.State{Def: constant, Types: []ir.Type{t}, Attrs: []ir.NamedAttr{ir.Named("value", value)}}
}

var callKnownFunction = rewrite.Pattern{
	Name:    "CallIndirectOfConstant",
	Summary: "A call through a value that is a known function becomes a call by name.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		callee, ok := ir.ConstantOf(op.Named("callee")).(ir.SymbolRef)
		if !ok {
			return rw.Decline("%v is not a known function", op.Named("callee"))
		}
		call := rw.Create(&ir.State{
			Def: Call, Operands: op.Group("callee_operands"), Types: op.ResultTypes(),
			Attrs: []ir.NamedAttr{ir.Named("callee", callee)},
		})
		return rw.Replace(op, call.Results()...)
	},
}
