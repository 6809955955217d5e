package linalg

import (
	"fmt"

	"github.com/irexplorer/irexplorer/ir"
)

const operandsFormat = "`ins` `(` $inputs `:` type($inputs) `)` `outs` `(` $outputs `:` type($outputs) `)` "

func registerSoftmax(d *ir.Dialect) { d.Add(softmax, updates) }

var softmax = &ir.OpDef{
	Name:     "linalg.softmax",
	Summary:  "Takes the exponential of each element, and divides by the sum of those along one dimension.",
	Operands: oneToOne,
	Results:  tensorResult,
	Attrs:    []ir.AttrSpec{{Name: "dimension", Kind: ir.IntKind(ir.I64)}},
	Traits:   ir.Tileable,
	Trap:     operandsTrap,
	Format:   "attr-dict `dimension` `(` $dimension `)` " + operandsFormat + "(`->` type($results)^)?",
	Effects: func(op *ir.Op) (effects []ir.Effect, known bool) {
		if input := op.Named("inputs"); isMemRef(input) {
			effects = append(effects, ir.Effect{Kind: ir.Reads, On: input})
		}
		if output := op.Named("outputs"); isMemRef(output) {
			effects = append(effects, ir.Effect{Kind: ir.Writes, On: output})
		}
		return effects, true
	},
	Verify: func(op *ir.Op) error {
		input, output := op.Named("inputs").Type(), op.Named("outputs").Type()
		if !ir.CompatibleShapes(input, output) || ir.ElemOf(input) != ir.ElemOf(output) {
			return fmt.Errorf("needs an output like its input, %v, not %v", input, output)
		}
		if dim := op.IntAttr("dimension"); dim < 0 || dim >= int64(ir.DimsOf(input).Rank()) {
			return fmt.Errorf("works along dimension %d, which %v does not have", dim, input)
		}
		return verifyOutputs(op)
	},
}
