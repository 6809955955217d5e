package term

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A Match holds what terms stand for, starting with the one that is the op to replace.
type Match []binding

type binding struct {
	term  *Term
	value *ir.Value
	// constant is what the value is known or assumed to be, for a constant term.
	constant ir.Attr
}

// Value returns what a term stands for, or nil if it has not been met.
func (m Match) Value(t *Term) *ir.Value {
	for _, b := range m {
		if b.term == t {
			return b.value
		}
	}
	return nil
}

// Constant returns what a constant term has matched.
func (m Match) Constant(t *Term) ir.Attr {
	return m[slices.IndexFunc(m, func(b binding) bool { return b.term == t })].constant
}

// Root returns the op to replace.
func (m Match) Root() *ir.Op { return m[0].value.Op() }

// Match matches an op of the term's kind and what feeds it, or declines with the first mismatch.
func (t *Term) Match(rw *rewrite.Rewriter, op *ir.Op) (Match, rewrite.Result) {
	m, miss := attempt{}.op(Match{{term: t, value: op.Result(0)}}, t.Op, op, nil)
	if miss.format != "" {
		return nil, rw.Decline(miss.format, miss.args[:]...)
	}
	return m, rewrite.Applied
}

// A mismatch is a reason that is not spelled out yet, since most never are. Its format numbers its arguments.
type mismatch struct {
	format string
	args   [3]any
}

func (m mismatch) String() string { return fmt.Sprintf(m.format, m.args[:]...) }

// An attempt is one way to match a term. Its methods extend a Match as append does.
type attempt struct {
	// exchanged has the ops whose operands are taken the other way round.
	exchanged []*Op
}

// op matches an op's operands. If assumed is not nil, it says which constants they are.
func (a attempt) op(m Match, want *Op, op *ir.Op, assumed []ir.Attr) (Match, mismatch) {
	if op.NumOperands() != len(want.Operands) {
		return m, mismatch{"%[1]v has %[2]d operands, not %[3]d", [3]any{op, op.NumOperands(), len(want.Operands)}}
	}
	if want.Like != nil && !slices.Equal(op.ResultTypes(), want.Like.ResultTypes()) {
		return m, mismatch{"%[1]v gives %[2]v, not %[3]v", [3]any{op, op.ResultTypes(), want.Like.ResultTypes()}}
	}
	var miss mismatch
	for i, operand := range want.Operands {
		if want.anyOrder && slices.Contains(a.exchanged, want) {
			i = 1 - i
		}
		var constant ir.Attr
		if assumed != nil {
			constant = assumed[i]
		} else if operand.Constant != nil || operand.unknown {
			constant = ir.ConstantOf(op.Operand(i))
		}
		if m, miss = a.value(m, operand, op.Operand(i), constant); miss.format != "" {
			return m, miss
		}
	}
	if want.Like != nil && !slices.Equal(op.Attrs(), want.Like.Attrs()) {
		has, wanted := ir.Dict(op.Attrs()...), ir.Dict(want.Like.Attrs()...)
		return m, mismatch{"%[1]v has the attributes %[2]v, not %[3]v", [3]any{op, has, wanted}}
	}
	return m, miss
}

func (a attempt) value(m Match, t *Term, v *ir.Value, constant ir.Attr) (Match, mismatch) {
	switch bound := m.Value(t); {
	case bound == v:
		return m, mismatch{}
	case bound != nil:
		return m, mismatch{"%[1]v and %[2]v are different values", [3]any{bound, v}}
	case t.Type != nil && v.Type() != t.Type:
		return m, mismatch{"%[1]v is of type %[2]v, not %[3]v", [3]any{v, v.Type(), t.Type}}
	case t.Constant != nil && !t.Matches(constant):
		return m, mismatch{"%[1]v is not %[2]v", [3]any{v, t.Constant}}
	case t.unknown && constant != nil:
		return m, mismatch{"%[1]v is a constant too", [3]any{v}}
	case t.Op == nil:
		return append(m, binding{t, v, constant}), mismatch{}
	case v.DefinedBy(t.Op.Def) == nil:
		return m, mismatch{"%[1]v does not come from %[2]v", [3]any{v, t.Op.Def}}
	case v.Index() != t.Result:
		return m, mismatch{"%[1]v is not result %[2]d of %[3]v", [3]any{v, t.Result, t.Op.Def}}
	}
	return a.op(append(m, binding{term: t, value: v}), t.Op, v.Op(), nil)
}

// unmet returns the reason of the first condition that does not hold, or "".
func (m Match) unmet() string {
	for _, b := range m {
		if b.term.Op == nil {
			continue
		}
		for _, condition := range b.term.Op.conditions {
			if reason := condition(b.value.Op(), m); reason != "" {
				return reason
			}
		}
	}
	return ""
}
