package affine

import (
	"cmp"
	"errors"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var ifOp = &ir.OpDef{
	Name:       "affine.if",
	Summary:    "Runs one of two regions, by whether affine constraints hold.",
	Operands:   []ir.ValueSpec{ir.Variadic("inputs", ir.AnyType)},
	Results:    []ir.ValueSpec{ir.Variadic("results", ir.AnyType)},
	Attrs:      []ir.AttrSpec{{Name: "condition", Kind: ir.AttrOfKind[ir.SetAttr]("an integer set")}},
	Regions:    []ir.RegionSpec{{Name: "then", MinBlocks: 1}, {Name: "else"}},
	Traits:     ir.RecursiveEffects | ir.RecursivelySpeculatable,
	Terminator: "affine.yield",
	Format:     "custom<Applied>($condition, $inputs) `` custom<Arrow>() $then (`else` $else^)? attr-dict",
	Verify: func(op *ir.Op) error {
		if op.NamedRegion("else").Empty() && op.NumResults() > 0 {
			return errors.New("has results, so it needs an else region")
		}
		return cmp.Or(require.NoArguments(op), application{conditionOf(op).Map(), op.Operands()}.verify(op))
	},
}

func conditionOf(op *ir.Op) affine.Set { return op.Attr("condition").(ir.SetAttr).Set }

func registerConditions(d *ir.Dialect) {
	d.Add(ifOp, appliedMap, control.Syntax, control.ChoiceFlow(nil), rewrite.Folds(simplerCondition),
		rewrite.Patterns(emptyElse, knownCondition))
}
