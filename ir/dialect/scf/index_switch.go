package scf

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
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
	Format:     "$arg attr-dict (`->` type($results)^)? custom<Cases>($cases)",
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
	d.Add(indexSwitch, asm.Directive("Cases", parseCases, printCases), control.ChoiceFlow(chosenCase),
		rewrite.Patterns(knownChoice("FoldConstantCase", chosenCase)), flowPatterns)
}

func chosenCase(op *ir.Op, constant ir.Attr) *ir.Region {
	n, ok := constant.(ir.IntAttr)
	if !ok {
		return nil
	}
	return op.Region(slices.Index(op.IntsAttr(casesAttr), n.Int64()) + 1)
}

func parseCases(p *asm.OpParser, _ []string) {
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

func printCases(p *asm.Printer, op *ir.Op, _ []string) {
	for i, value := range op.IntsAttr(casesAttr) {
		p.Newline()
		p.Printf("case %v ", value)
		p.Region(op.Region(i+1), asm.RegionStyle{})
	}
	p.Newline()
	p.Str("default ")
	p.Region(op.NamedRegion("defaultRegion"), asm.RegionStyle{HideTerminator: true})
}
