// Package term matches graphs of ops, for rules that are data and not code. A term that does not match says why.
//
// Start with [Term] and [Match.Op].
package term

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A Term stands for a value: a variable, or a result of an [Op]. Wherever the same *Term stands, it is the same value.
type Term struct {
	// Type, if set, is the value's.
	Type ir.Type
	// Constant, if set, is what the value must be.
	Constant *Constant
	// Op, if set, defines the value as its result at that position.
	Op     *Op
	Result int
}

// A Constant is a kind of constant.
type Constant struct {
	// Description completes "%x is not ...".
	Description string
	Is          func(ir.Attr) bool
}

// An Op stands for an op with certain operands.
type Op struct {
	Def      *ir.OpDef
	Operands []*Term
	// Like, if set, is an op whose attributes and result types it must have.
	Like *ir.Op
}

// A Decliner makes the result of a rule that does not apply. A rewriter and a folding both do.
type Decliner interface {
	Decline(format string, args ...any) rewrite.Result
}

// A Match holds what terms have been found to stand for. The zero value is ready to use.
type Match struct {
	values []binding
	ops    []*ir.Op
}

type binding struct {
	term  *Term
	value *ir.Value
}

// Value returns what a term stands for, or nil if it has not been met.
func (m *Match) Value(t *Term) *ir.Value {
	for _, b := range m.values {
		if b.term == t {
			return b.value
		}
	}
	return nil
}

// Ops returns the ops that matched, the root first.
func (m *Match) Ops() []*ir.Op { return m.ops }

// Op matches an op of the right kind, and what feeds it. It returns [rewrite.Applied], or the first mismatch.
func (m *Match) Op(d Decliner, want *Op, op *ir.Op) rewrite.Result {
	if op.NumOperands() != len(want.Operands) {
		return d.Decline("%v has %d operands, not %d", op, op.NumOperands(), len(want.Operands))
	}
	m.ops = append(m.ops, op)
	if want.Like != nil && !slices.Equal(op.ResultTypes(), want.Like.ResultTypes()) {
		return d.Decline("%v gives %v, not %v", op, op.ResultTypes(), want.Like.ResultTypes())
	}
	for i, operand := range want.Operands {
		if result := m.value(d, operand, op.Operand(i)); !result.OK() {
			return result
		}
	}
	if want.Like != nil && !slices.Equal(op.Attrs(), want.Like.Attrs()) {
		return d.Decline("%v has the attributes %v, not %v", op, ir.Dict(op.Attrs()...), ir.Dict(want.Like.Attrs()...))
	}
	return rewrite.Applied
}

func (m *Match) value(d Decliner, t *Term, v *ir.Value) rewrite.Result {
	if bound := m.Value(t); bound == v {
		return rewrite.Applied
	} else if bound != nil {
		return d.Decline("%v and %v are not the same value", bound, v)
	}
	m.values = append(m.values, binding{t, v})
	switch {
	case t.Type != nil && v.Type() != t.Type:
		return d.Decline("%v is of type %v, not %v", v, v.Type(), t.Type)
	case t.Constant != nil && (ir.ConstantOf(v) == nil || !t.Constant.Is(ir.ConstantOf(v))):
		return d.Decline("%v is not %s", v, t.Constant.Description)
	case t.Op == nil:
		return rewrite.Applied
	case v.DefinedBy(t.Op.Def) == nil:
		return d.Decline("%v does not come from %v", v, t.Op.Def)
	case v.Index() != t.Result:
		return d.Decline("%v is not result %d of %v", v, t.Result, t.Op.Def)
	}
	return m.Op(d, t.Op, v.Op())
}
