// Package builtin is the dialect of modules and of casts between types that a conversion has yet to reconcile.
package builtin

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Module is builtin.module.
var Module = &ir.OpDef{
	Name:    "builtin.module",
	Summary: "A container of functions, globals and other symbols.",
	Attrs: []ir.AttrSpec{
		{Name: ir.SymbolNameAttr, Kind: ir.SymbolNameKind, Optional: true},
		{Name: ir.VisibilityAttr, Kind: ir.StringKind, Optional: true},
	},
	Regions: []ir.RegionSpec{{Name: "body", MinBlocks: 1}},
	Traits: ir.IsolatedFromAbove | ir.SymbolTable | ir.Symbol | ir.SingleBlock | ir.NoTerminator | ir.GraphRegions |
		ir.AffineScope,
	DefaultDialect: "builtin",
	Format:         "($sym_name^)? attr-dict-with-keyword $body",
	Verify:         verifyModule,
}

var conversionCast = &ir.OpDef{
	Name:     "builtin.unrealized_conversion_cast",
	Summary:  "A cast with no meaning of its own, left by a partial conversion.",
	Operands: []ir.ValueSpec{ir.Variadic("inputs", ir.AnyType)},
	Results:  []ir.ValueSpec{ir.Variadic("outputs", ir.AnyType)},
	Traits:   ir.Pure,
	Format:   "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
	Verify: func(op *ir.Op) error {
		return require.That(op.NumResults() > 0, "needs at least one result")
	},
}

// Dialect returns the builtin dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "builtin"}
	d.Add(Module)
	d.Add(conversionCast, ir.Casts(ir.Cast{}), rewrite.Folds(castThatChangesNothing))
	defineMeanings(d)
	return d
})

func verifyModule(op *ir.Op) error {
	for _, a := range op.DiscardableAttrs() {
		if !strings.Contains(a.Name, ".") {
			return fmt.Errorf("can only have attributes with a dialect's prefix, not '%s'", a.Name)
		}
	}
	return require.NoArguments(op)
}

var castThatChangesNothing = rewrite.Fold{
	Name:    "FoldConversionCast",
	Summary: "A cast to the same types, or one that undoes another, gives the original values.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		originals := op.Operands()
		if len(originals) > 0 && !slices.Equal(op.OperandTypes(), op.ResultTypes()) {
			if inner := originals[0].DefinedBy(op.Def()); inner != nil && slices.Equal(inner.Results(), originals) {
				originals = inner.Operands()
			}
		}
		if !slices.Equal(ir.TypesOf(originals), op.ResultTypes()) || slices.Contains(originals, op.Result(0)) {
			return f.Decline("the cast changes the types, and undoes no other cast")
		}
		return rules.Values(f, originals)
	},
}
