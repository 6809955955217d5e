package scf

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/cf"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

const noInlineAttr = "no_inline"

var executeRegion = &ir.OpDef{
	Name:    "scf.execute_region",
	Summary: "Runs a region, which may have several blocks, once.",
	Results: anyResults,
	Attrs:   []ir.AttrSpec{{Name: noInlineAttr, Kind: ir.UnitKind, Optional: true}},
	Regions: []ir.RegionSpec{{Name: "region", MinBlocks: 1}},
	Traits:  ir.RecursiveEffects,
	Format:  "`` custom<Arrow>() (`no_inline` $no_inline^)? $region attr-dict",
	Verify:  verifyYields,
}

func addExecuteRegion(d *ir.Dialect) {
	d.Add(executeRegion, control.Syntax, control.ChoiceFlow(nil),
		rewrite.Patterns(inlineOneBlock, inlineBlocks), flowPatterns)
}

var inlineOneBlock = rewrite.Pattern{
	Name:    "SingleBlockExecuteInliner",
	Summary: "A region of one block needs no op around it.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		switch {
		case op.Attr(noInlineAttr) != nil:
			return rw.Decline("it is marked no_inline")
		case !op.Region(0).HasOneBlock() || !op.Body().Last().Is(Yield):
			return rw.Decline("its region is not one block that ends with scf.yield")
		}
		return control.ReplaceByRegion(rw, op, op.Region(0))
	},
}

var inlineBlocks = rewrite.Pattern{
	Name:    "MultiBlockExecuteInliner",
	Summary: "The op around this one allows several blocks, so the region's blocks join its own.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		switch parent := op.Parent(); {
		case op.Attr(noInlineAttr) != nil:
			return rw.Decline("it is marked no_inline")
		case !parent.Has(ir.FunctionLike) && !parent.Is(executeRegion):
			return rw.Decline("%v may not allow several blocks", parent)
		}
		before := op.Block()
		rest := rw.SplitBlock(before, op.Next())
		for _, result := range op.Results() {
			rw.AddArg(rest, result.Type(), op.Loc())
		}
		rw.AtEnd(before)
		cf.Jump(rw, op.Body())
		for b := range op.Region(0).Blocks() {
			if last := b.Last(); last.Is(Yield) {
				rw.Before(last)
				cf.Jump(rw, rest, last.Operands()...)
				rw.Erase(last)
			}
		}
		rw.MoveRegion(op.Region(0), before.Region(), rest)
		return rw.Replace(op, rest.Args()...)
	},
}
