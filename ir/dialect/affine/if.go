package affine

import (
	"errors"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/asm"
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
	Verify: func(op *ir.Op) error {
		otherwise := op.NamedRegion("else").Entry()
		if op.Body().NumArgs() > 0 || otherwise != nil && otherwise.NumArgs() > 0 {
			return errors.New("cannot have block arguments")
		}
		if otherwise == nil && op.NumResults() > 0 {
			return errors.New("has results, so it needs an else region")
		}
		return verifyInputs(op, op.Operands(), conditionOf(op).NumDims(), conditionOf(op).NumInputs())
	},
}

func conditionOf(op *ir.Op) affine.Set { return op.Attr("condition").(ir.SetAttr).Set }

func ifFlow(op, from *ir.Op, _ []ir.Attr) []ir.Transfer {
	switch {
	case from != op:
		return []ir.Transfer{{Sources: from.UsesIn(0, from.NumOperands()), Targets: op.Results()}}
	case op.NamedRegion("else").Empty():
		return []ir.Transfer{{To: op.NamedRegion("then")}, {}}
	}
	return []ir.Transfer{{To: op.NamedRegion("then")}, {To: op.NamedRegion("else")}}
}

var ifSyntax = asm.Custom(
	func(p *asm.OpParser) {
		set := p.DeclaredAttr("condition").(ir.SetAttr).Set
		parseInputs(p, "inputs", set.NumDims(), set.NumSymbols())
		p.AddTypes("results", p.ArrowTypes()...)
		p.EnsureTerminator(p.Region())
		if p.Accept("else") {
			p.EnsureTerminator(p.Region())
		}
		p.AttrDict()
	},
	func(p *asm.Printer, op *ir.Op) {
		p.Printf(" %v", op.Attr("condition"))
		printInputs(p, op.Operands(), conditionOf(op).NumDims())
		p.ArrowTypes(op.ResultTypes())
		printBody(p, op.NamedRegion("then"))
		if !op.NamedRegion("else").Empty() {
			p.Str(" else")
			printBody(p, op.NamedRegion("else"))
		}
		p.AttrDict(op, "condition")
	})

func registerConditions(d *ir.Dialect) { d.Add(ifOp, ifSyntax, ir.RegionFlow.Attach(ifFlow)) }
