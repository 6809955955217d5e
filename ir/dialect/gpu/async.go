package gpu

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// tokenType is !gpu.async.token, which stands for the end of an op that the host did not wait for.
type tokenType struct{ ir.TypeBase }

func (tokenType) Print(w *ir.Text) { w.Str("!gpu.async.token") }
func (t tokenType) String() string { return ir.Sprint(t) }

var (
	tokenKind    = ir.Exactly(tokenType{})
	dependencies = ir.Variadic("asyncDependencies", tokenKind)
	token        = ir.Optional("asyncToken", tokenKind)
)

// async lets an op wait for tokens and give one. The op attaches [asyncSyntax].
func async(def *ir.OpDef) *ir.OpDef {
	def.Operands = slices.Insert(def.Operands, 0, dependencies)
	def.Results = append(def.Results, token)
	def.Format = "`` custom<Async>($asyncDependencies) " + def.Format
	return def
}

var asyncSyntax = asm.Directive("Async",
	func(p *asm.OpParser, _ []string) { parseAsync(p) },
	func(p *asm.Printer, op *ir.Op, _ []string) { printAsync(p, op) })

func parseAsync(p *asm.OpParser) {
	if p.Accept("async") {
		p.AddTypes(token.Name, tokenType{})
	} else {
		p.AddTypes(token.Name)
	}
	if p.At("[") {
		p.AddOperands(dependencies.Name, p.OperandList("[", "]")...)
	}
}

func printAsync(p *asm.Printer, op *ir.Op) {
	if op.Named(token.Name) != nil {
		p.Str(" async")
	}
	if awaited := op.Group(dependencies.Name); len(awaited) > 0 {
		p.Str(" [")
		p.Values(awaited)
		p.Str("]")
	}
}

var wait = async(&ir.OpDef{
	Name:    "gpu.wait",
	Summary: "Waits for the ops that gave some tokens, or gives one token for them all.",
	Format:  "attr-dict",
})

var dropEmptyWaits = rewrite.Pattern{
	Name:    "EraseRedundantGpuWaitOpPairs",
	Summary: "A token that stands for no work need not be waited for.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		needed := slices.DeleteFunc(op.Operands(), func(awaited *ir.Value) bool {
			return awaited.DefinedBy(wait) != nil && awaited.Op().NumOperands() == 0
		})
		if len(needed) == op.NumOperands() {
			return rw.Decline("none of its tokens comes from a gpu.wait that waits for nothing")
		}
		rw.Modify(op, func() { op.SetOperands(needed) })
		return rewrite.Applied
	},
}

var simplifyWait = rewrite.Pattern{
	Name:    "SimplifyGpuWaitOp",
	Summary: "A wait goes if it waits for nothing, only passes one token on, or gives a token that nothing uses.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		switch gives := op.NumResults() > 0; {
		case gives && op.NumOperands() == 1:
			return rw.Replace(op, op.Operand(0))
		case gives && op.Unused(), !gives && op.NumOperands() == 0:
			return rw.Erase(op)
		case gives:
			return rw.Decline("its token is used, and does not stand for exactly one other")
		}
		return rw.Decline("it makes the host wait for %v", op.Operand(0))
	},
}
