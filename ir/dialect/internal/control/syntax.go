package control

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// Syntax attaches these directives, of which the last two print the space before them themselves:
//
//	custom<Counter>()           %i, an index and the first argument of the body
//	custom<Counters>()          (%i, %j)
//	custom<Carried>($inits)     (%argument = %operand, ...) -> (types), the body's other arguments
//	custom<Body>()              the region whose arguments those named, without a bare yield
//	custom<Arrow>()             -> type, or -> (types), or nothing: the op's "results"
//	custom<Results>()           the same, always printed in parentheses
func Syntax(def *ir.OpDef) { def.Attach(directives...) }

var directives = []ir.Attachment{
	asm.Directive("Counter", ParseCounter, func(p *asm.Printer, op *ir.Op, _ []string) { p.Value(op.Body().Arg(0)) }),
	asm.Directive("Counters", parseCounters, printCounters),
	asm.Directive("Carried", parseCarried, printCarried),
	asm.Directive("Body", parseBody, printBody),
	asm.Directive("Arrow", parseResults, printArrow),
	asm.Directive("Results", parseResults, printResults),
}

// ParseCounter reads the name of an index that becomes the next argument of the body.
func ParseCounter(p *asm.OpParser, _ []string) {
	counter := p.Argument()
	counter.Type = ir.Index
	p.Arguments = append(p.Arguments, counter)
}

func parseCounters(p *asm.OpParser, _ []string) { p.List("(", ")", func() { ParseCounter(p, nil) }) }

// printCounters writes the body's leading indices. Asking the op as a loop would count its trips too.
func printCounters(p *asm.Printer, op *ir.Op, _ []string) {
	counters := op.Body().Args()
	if n := slices.IndexFunc(counters, func(v *ir.Value) bool { return v.Type() != ir.Index }); n >= 0 {
		counters = counters[:n]
	}
	p.Str("(")
	p.Values(counters)
	p.Str(")")
}

func parseCarried(p *asm.OpParser, group []string) {
	args, operands := p.Assignments()
	parseResults(p, nil)
	Carry(p, group[0], args, operands, p.TypesOf("results"))
}

// Carry gives the op operands of these types in a group, and its body an argument for each.
func Carry(p *asm.OpParser, group string, args []asm.Argument, operands []asm.Operand, types []ir.Type) {
	if len(types) != len(args) {
		p.FailAt(p.Start(), "'%s' carries %d values, but lists %d types for them", p.Def().Name, len(args), len(types))
	}
	for i, t := range types {
		args[i].Type = t
	}
	p.Arguments = append(p.Arguments, args...)
	p.AddOperands(group, operands...)
	p.AddTypes(group, types...)
}

func printCarried(p *asm.Printer, op *ir.Op, group []string) {
	args := op.Body().Args()
	p.Assignments(args[len(args)-op.NumResults():], op.Group(group[0]))
	printResults(p, op, nil)
}

func parseBody(p *asm.OpParser, _ []string) { p.EnsureTerminator(p.Region(p.Arguments...)) }

func printBody(p *asm.Printer, op *ir.Op, _ []string) {
	p.Region(op.Region(0), asm.RegionStyle{HideArguments: true, HideTerminator: op.Body().Last().Has(ir.ReturnLike)})
}

func parseResults(p *asm.OpParser, _ []string) { p.AddTypes("results", p.ArrowTypes()...) }

func printArrow(p *asm.Printer, op *ir.Op, _ []string) { p.ArrowTypes(op.ResultTypes()) }

func printResults(p *asm.Printer, op *ir.Op, _ []string) {
	if op.NumResults() > 0 {
		p.Str(" -> (")
		p.Types(op.ResultTypes())
		p.Str(")")
	}
}
