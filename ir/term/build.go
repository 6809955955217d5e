package term

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// existing returns the matched value that serves for t, or nil. A constant serves only at the type that is wanted.
func (m Match) existing(t *Term, want ir.Type) *ir.Value {
	if v := m.Value(t); v != nil && (t.Constant == nil || t.Constant.Make == nil || v.Type() == want) {
		return v
	}
	return nil
}

// canMake reports whether each constant of a right side exists at a shape like that of want.
func (m Match) canMake(t *Term, want ir.Type) bool {
	switch {
	case m.Value(t) != nil:
		return true
	case t.Op == nil:
		return t.Constant.certain || t.Constant.Make(m, want) != nil
	}
	return !slices.ContainsFunc(t.Op.Operands, func(operand *Term) bool { return !m.canMake(operand, want) })
}

// build makes the ops of a right side. An op whose type follows from its operands takes it from those, and any other
// gets the type that is wanted.
func (m Match) build(rw *rewrite.Rewriter, t *Term, want ir.Type) *ir.Value {
	if v := m.existing(t, want); v != nil {
		return v
	}
	if t.Op == nil {
		return rw.Create(m.Root().Def().Dialect().Materialize(t.Constant.Make(m, want), want)).Result(0)
	}
	def := t.Op.Def
	uniform := def.Traits&(ir.SameOperandTypes|ir.SameOperandAndResultTypes) != 0
	if uniform {
		for _, operand := range t.Op.Operands {
			if v := m.Value(operand); v != nil && operand.Constant == nil {
				want = v.Type()
			}
		}
	}
	operands := make([]*ir.Value, len(t.Op.Operands))
	for i, operand := range t.Op.Operands {
		operands[i] = m.Value(operand)
		if operands[i] == nil || operand.Constant != nil && uniform {
			operands[i] = m.build(rw, operand, want)
		}
	}
	if def.Traits&ir.SameOperandTypes != 0 {
		want = def.TypeRules[0].Derive(want) // It is a comparison.
	}
	return rw.Value(def, want, operands, m.attributes(t.Op)...)
}

// reshape gives op the operands and attributes of another op of its kind.
func (m Match) reshape(op *ir.Op, like *Op) {
	attrs := m.attributes(like)
	for i, operand := range like.Operands {
		op.SetOperand(i, m.Value(operand))
	}
	for _, attr := range attrs {
		op.SetAttr(attr.Name, attr.Value)
	}
}

func (m Match) attributes(op *Op) (attrs []ir.NamedAttr) {
	for _, attribute := range op.attrs {
		attrs = append(attrs, attribute(m))
	}
	return attrs
}

// maxFused bounds a location, which would otherwise grow with each link of a chain that is merged into one op.
const maxFused = 16

// location is that of new ops: those of all ops that matched.
func (m Match) location() ir.Loc {
	locs := append(make([]ir.Loc, 0, 4), m.Root().Loc())
	for _, b := range m[1:] {
		if b.term.Op == nil {
			continue
		}
		loc := b.value.Op().Loc()
		if fused, ok := loc.(*ir.FusedLoc); !ok || len(fused.Locs) < maxFused {
			locs = append(locs, loc)
		}
	}
	return ir.Fuse(nil, locs...)
}
