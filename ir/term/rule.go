package term

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// An Equation says what stands for each result of an op. An unused result may have nil.
type Equation struct {
	Before *Term
	After  []*Term

	attempts []attempt
}

// Is returns the equation whose left side is t. On its right, an op whose operands are all constants is not made but
// computed.
func (t *Term) Is(after ...*Term) Equation {
	for i := range after {
		after[i] = evaluated(after[i])
	}
	attempts := []attempt{{}}
	for _, inner := range t.all() {
		if inner.Op != nil && inner.Op.anyOrder {
			for _, a := range attempts {
				attempts = append(attempts, attempt{append(slices.Clip(a.exchanged), inner.Op)})
			}
		}
	}
	return Equation{t, after, attempts}
}

// Equations are the cases of one rule, in the order to try them.
type Equations []Equation

// Sides spells each equation, like "addi(x, 0) → x".
func (es Equations) Sides() (lines []string) {
	for _, e := range es {
		used := slices.DeleteFunc(slices.Clone(e.After), func(t *Term) bool { return t == nil })
		lines = append(lines, e.Before.String()+" → "+spell(used))
	}
	return lines
}

// MayMatch is false only if no equation holds for op.
func (es Equations) MayMatch(op *ir.Op) bool { return es.mayMatch(op, nil) }

// mayMatch looks only at op's own operands, which rules out nearly all attempts at little cost.
func (es Equations) mayMatch(op *ir.Op, assumed []ir.Attr) bool {
	for i := range es {
		if want := es[i].Before.Op; want.fits(op, assumed, 0) || want.anyOrder && want.fits(op, assumed, 1) {
			return true
		}
	}
	return false
}

// fits takes the operands in order, or with a flip of 1 exchanged.
func (want *Op) fits(op *ir.Op, assumed []ir.Attr, flip int) bool {
	for i, t := range want.Operands {
		switch v := op.Operand(i ^ flip); {
		case t.Op != nil && v.DefinedBy(t.Op.Def) == nil,
			t.Constant != nil && assumed != nil && !t.Matches(assumed[i^flip]),
			t.unknown && assumed != nil && assumed[i^flip] != nil,
			i > 0 && t == want.Operands[i-1] && v != op.Operand((i-1)^flip):
			return false
		}
	}
	return true
}

// A space holds a match while it is in use, so that matching allocates nothing.
type space [8]binding

var spaces = sync.Pool{New: func() any { return new(space) }}

// find returns the first equation that holds for op. If none does, and explain is set, it gives the reasons of those
// that came furthest.
func (es Equations) find(room *space, op *ir.Op, assumed []ir.Attr, explain bool) (*Equation, Match, string) {
	var reasons []string
	furthest := 0
	for i := range es {
		e := &es[i]
		for _, a := range e.attempts {
			m, miss := a.op(append(room[:0], binding{term: e.Before, value: op.Result(0)}), e.Before.Op, op, assumed)
			reason, progress := "", len(m)
			if miss.format == "" {
				reason = e.refusal(m)
				if reason == "" {
					return e, m, ""
				}
				progress = len(room)
			} else if explain {
				reason = miss.String()
			}
			if progress > furthest {
				reasons, furthest = nil, progress
			}
			if explain && progress == furthest && !slices.Contains(reasons, reason) {
				reasons = append(reasons, reason)
			}
		}
	}
	return nil, nil, strings.Join(reasons, ", and ")
}

// refusal says why an equation whose left side has matched does not apply, or returns "".
func (e *Equation) refusal(m Match) string {
	if reason := m.unmet(); reason != "" {
		return reason
	}
	for i, after := range e.After {
		result := m.Root().Result(i)
		if after == nil && !result.Unused() {
			return fmt.Sprintf("%v is used", result)
		}
		if after != nil && !m.canMake(after, result.Type()) {
			return fmt.Sprintf("no constant can have the type %v", result.Type())
		}
	}
	return ""
}

// Fold is a rule whose right sides are variables and constants, or the same op on other operands.
func Fold(name, summary string, equations ...Equation) rewrite.Fold {
	apply := func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if !f.Explains() && !Equations(equations).mayMatch(op, f.Constants) {
			return rewrite.Result{}
		}
		room := spaces.Get().(*space)
		defer spaces.Put(room)
		e, m, reason := Equations(equations).find(room, op, f.Constants, f.Explains())
		switch {
		case e == nil && reason == "":
			return rewrite.Result{}
		case e == nil:
			return f.Decline("%s", reason)
		case e.After[0].Op != nil && m.Value(e.After[0]) == nil:
			kept := slices.Clone(m)
			return f.InPlace(func() { kept.reshape(op, e.After[0].Op) })
		}
		results := make([]rewrite.Folded, len(e.After))
		for i, after := range e.After {
			if results[i].Value = m.existing(after, op.Result(i).Type()); results[i].Value == nil {
				results[i].Constant = after.Constant.Make(m, op.Result(i).Type())
			}
		}
		return f.Results(results...)
	}
	return rewrite.Fold{Name: name, Summary: summary, Algebra: Equations(equations), Apply: apply}
}

// Pattern is a rule whose right sides may be new ops.
func Pattern(name, summary string, equations ...Equation) rewrite.Pattern {
	apply := func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		room := spaces.Get().(*space)
		defer spaces.Put(room)
		e, m, reason := Equations(equations).find(room, op, nil, rw.Explains())
		switch {
		case e == nil && reason == "":
			return rewrite.Result{}
		case e == nil:
			return rw.Decline("%s", reason)
		}
		rw.Loc = m.location()
		results := make([]*ir.Value, len(e.After))
		for i, after := range e.After {
			if after != nil {
				results[i] = m.build(rw, after, op.Result(i).Type())
			}
		}
		return rw.Replace(op, results...)
	}
	return rewrite.Pattern{Name: name, Summary: summary, Algebra: Equations(equations), Apply: apply}
}

var operand = Variable("x")

// Identity folds an op whose right operand is that constant to its left operand.
func Identity(def *ir.OpDef, constant *Term) rewrite.Fold {
	return Fold("FoldIdentity", "With "+constant.Name+" on the right, the result is the left operand.",
		Operator(def)(operand, constant).Is(operand))
}

// Absorbing folds an op whose right operand is that constant to the constant.
func Absorbing(def *ir.OpDef, constant *Term) rewrite.Fold {
	return Fold("FoldAbsorbing", "With "+constant.Name+" on the right, the result is "+constant.Name+" too.",
		Operator(def)(operand, constant).Is(constant))
}
