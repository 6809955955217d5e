package llvm

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/funclike"
)

const linkingFormat = "`` custom<Keywords>($linkage, $visibility_) (`thread_local` $thread_local_^)? " +
	"`` custom<Keywords>($unnamed_addr) "

var funcKeywords = []string{"linkage", "visibility_", "unnamed_addr", "CConv"}

func parseFunc(p *asm.OpParser) {
	parseKeywords(p, funcKeywords)
	p.DeclaredAttr(ir.SymbolNameAttr)
	pos, s := p.Pos(), funclike.ParseSignature(p, true)
	t := &functionType{result: voidType, params: s.Inputs, variadic: s.Variadic}
	if len(s.Results) > 1 {
		p.FailAt(pos, "an llvm.func has at most one result")
	} else if len(s.Results) == 1 {
		t.result = s.Results[0]
	}
	for _, part := range slices.Concat(s.Inputs, t.results()) {
		if !isCompatible(part) || !isParameter(part) {
			p.FailAt(pos, "an llvm.func cannot take or return a %v", part)
		}
	}
	p.SetAttr(funclike.TypeAttr, ir.TypeAttr{Type: ir.Unique(t)})
	if p.Accept("vscale_range") {
		p.Expect("(")
		least := p.Int()
		p.Expect(",")
		most := p.Int()
		p.Expect(")")
		p.SetAttr("vscale_range",
			ir.Unique(&record{shape: vscaleRange, values: []ir.Attr{ir.IntOf(ir.I32, least), ir.IntOf(ir.I32, most)}}))
	}
	if p.Accept("comdat") {
		p.Expect("(")
		p.DeclaredAttr("comdat")
		p.Expect(")")
	}
	funclike.ParseBody(p, s)
}

func printFunc(p *asm.Printer, op *ir.Op) {
	printKeywords(p, op, funcKeywords)
	p.Str(" ")
	p.Symbol(op.SymbolName())
	t := signatureOf(op)
	funclike.PrintSignature(p, op, funclike.Signature{Inputs: t.params, Results: t.results(), Variadic: t.variadic})
	if r, ok := op.Attr("vscale_range").(*record); ok {
		p.Printf(" vscale_range(%v, %v)", r.values[0].(ir.IntAttr).Int64(), r.values[1].(ir.IntAttr).Int64())
	}
	if ref := op.Attr("comdat"); ref != nil {
		p.Printf(" comdat(%v)", ref)
	}
	funclike.PrintBody(p, op, "linkage", "visibility_", "unnamed_addr", "CConv", "vscale_range", "comdat")
}

var globalValue = asm.Directive("Value",
	func(p *asm.OpParser, _ []string) {
		p.Expect("(")
		if !p.At(")") {
			p.SetAttr("value", p.Attr())
		}
		p.Expect(")")
	},
	func(p *asm.Printer, op *ir.Op, _ []string) {
		p.Str("(")
		if op.Attr("value") != nil {
			p.Attr(op.Attr("value"))
		}
		p.Str(")")
	})

// parseGlobalRest reads the attributes and the type, which a string need not be given.
func parseGlobalRest(p *asm.OpParser, _ []string) {
	p.AttrDict()
	if text, ok := p.AttrNamed("value").(ir.StringAttr); ok && !p.At(":") {
		p.SetAttr("global_type", ir.TypeAttr{Type: stringType(text)})
		return
	}
	p.Expect(":")
	p.DeclaredAttr("global_type")
}

// printGlobalRest shows the address space even where it is the default.
func printGlobalRest(p *asm.Printer, op *ir.Op, _ []string) {
	shown := []string{
		ir.SymbolNameAttr, "linkage", "visibility_", "unnamed_addr", "thread_local_", "constant", "value", "comdat",
		"global_type",
	}
	p.Dict(slices.DeleteFunc(slices.Clone(op.Attrs()), func(a ir.NamedAttr) bool {
		return slices.Contains(shown, a.Name)
	}))
	if !ir.Is[ir.StringAttr](op.Attr("value")) {
		p.Printf(" : %v", op.TypeAttr("global_type"))
	}
}
