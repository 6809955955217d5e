package scf

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

const casesAttr = "cases"

// indexSwitch is scf.index_switch. Region 0 is the default, and region i+1 that of case i.
var indexSwitch = &ir.OpDef{
	Name:     "scf.index_switch",
	Summary:  "Runs one of several regions, by an index.",
	Operands: []ir.ValueSpec{ir.One("arg", ir.IndexOnly)},
	Results:  anyResults,
	Attrs:    []ir.AttrSpec{{Name: casesAttr, Kind: ir.DenseArrayKind(ir.I64)}},
	Regions: []ir.RegionSpec{
		oneBlock("defaultRegion"), {Name: "caseRegions", MinBlocks: 1, MaxBlocks: 1, Variadic: true},
	},
	Traits:     ir.RecursiveEffects | ir.SingleBlock,
	Terminator: yieldName,
	Verify: func(op *ir.Op) error {
		cases := op.IntsAttr(casesAttr)
		if len(cases) != len(op.Regions())-1 {
			return fmt.Errorf("has %d case regions for %d case values", len(op.Regions())-1, len(cases))
		}
		if len(slices.Compact(slices.Sorted(slices.Values(cases)))) != len(cases) {
			return errors.New("lists a case value twice")
		}
		return verifyYields(op)
	},
}

func addIndexSwitch(d *ir.Dialect) {
	d.Add(indexSwitch, asm.Custom(parseIndexSwitch, printIndexSwitch), choiceFlow(chosenCase),
		rewrite.Patterns(knownChoice("FoldConstantCase", chosenCase)), flowPatterns)
}

func chosenCase(op *ir.Op, constant ir.Attr) *ir.Region {
	n, ok := constant.(ir.IntAttr)
	if !ok {
		return nil
	}
	return op.Region(slices.Index(op.IntsAttr(casesAttr), n.Int64()) + 1)
}

func parseIndexSwitch(p *asm.OpParser) {
	p.AddOperands("arg", p.Operand())
	p.AttrDict()
	if p.Accept("->") {
		p.AddTypes("results", p.Types()...)
	}
	var cases []int64
	for p.Accept("case") {
		cases = append(cases, p.Int())
		p.Region()
	}
	p.SetAttr(casesAttr, ir.DenseInts(ir.I64, cases))
	p.Expect("default")
	fallback := p.Region()
	p.EnsureTerminator(fallback)
	regions := p.Regions()
	copy(regions[1:], regions)
	regions[0] = fallback
}

func printIndexSwitch(p *asm.Printer, op *ir.Op) {
	p.Str(" ")
	p.Value(op.Operand(0))
	p.AttrDict(op, casesAttr)
	if op.NumResults() > 0 {
		p.Str(" -> ")
		p.Types(op.ResultTypes())
	}
	p.Str(" ")
	for i, value := range op.IntsAttr(casesAttr) {
		p.Newline()
		p.Str("case " + strconv.FormatInt(value, 10) + " ")
		p.Region(op.Region(i+1), asm.RegionStyle{})
	}
	p.Newline()
	p.Str("default ")
	p.Region(op.NamedRegion("defaultRegion"), implicit)
}
