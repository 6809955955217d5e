package vector

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

var positionSyntax = asm.Directive("DynamicIndexList", func(p *asm.OpParser, args []string) {
	var static []int64
	p.List("[", "]", func() {
		if static = append(static, ir.Dynamic); p.AtOperand() {
			p.AddOperands(args[0], p.Operand())
		} else {
			static[len(static)-1] = p.Int()
		}
	})
	p.SetAttr(args[1], ir.DenseInts(ir.I64, static))
}, func(p *asm.Printer, op *ir.Op, _ []string) {
	position := PositionOf(op)
	p.Str("[")
	p.List(len(position), func(i int) {
		if position[i].Value != nil {
			p.Value(position[i].Value)
		} else {
			p.Int(position[i].Static)
		}
	})
	p.Str("]")
})

func stridesOf(t *ir.MemRefType) (strides []int64, offset int64, ok bool) {
	if layout, ok := t.Layout.(*ir.StridedLayout); ok {
		return layout.Strides, layout.Offset, true
	}
	strides = make([]int64, t.Rank())
	for i, stride := t.Rank()-1, int64(1); i >= 0; i-- {
		strides[i], stride = stride, stride*t.Shape[i]
	}
	return strides, 0, t.Layout == nil
}
