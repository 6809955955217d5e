// Package term is for rules that are data and not code: it matches graphs of ops, says why one does not match, and
// builds what replaces it.
//
// A dialect starts with [Fold] and [Pattern], whose two sides are each a [Term].
package term

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
)

// A Term stands for a value: a variable, a constant, or a result of an [Op]. Wherever the same *Term stands, it is the
// same value.
type Term struct {
	// Name spells a variable or a constant.
	Name string
	// Type, if set, is the value's.
	Type ir.Type
	// Constant, if set, is what the value must be.
	Constant *Constant
	// unknown is set for a value that must not be a constant.
	unknown bool
	// Op, if set, defines the value as its result at that position.
	Op     *Op
	Result int
}

// An Op stands for an op with certain operands.
type Op struct {
	Def      *ir.OpDef
	Operands []*Term
	// Like, if set, is an op whose attributes and result types it must have.
	Like *ir.Op

	anyOrder   bool
	conditions []Condition
	attrs      []Attribute
}

// Variable returns a term that matches any value.
func Variable(name string) *Term { return &Term{Name: name} }

// Unknown returns a term that matches a value that is no constant.
func Unknown(name string) *Term { return &Term{Name: name, unknown: true} }

// Named changes how a variable or constant is spelled. It returns t.
func (t *Term) Named(name string) *Term {
	t.Name = name
	return t
}

// Operator returns the function that writes an op as a term.
func Operator(def *ir.OpDef) func(operands ...*Term) *Term {
	return func(operands ...*Term) *Term { return &Term{Op: &Op{Def: def, Operands: operands}} }
}

// AnyOrder lets an op match with its two operands exchanged too. It returns t.
func (t *Term) AnyOrder() *Term {
	t.Op.anyOrder = true
	return t
}

// If puts conditions on an op that is matched. It returns t.
func (t *Term) If(conditions ...Condition) *Term {
	t.Op.conditions = append(t.Op.conditions, conditions...)
	return t
}

// With gives attributes to an op that is made. It returns t.
func (t *Term) With(attrs ...Attribute) *Term {
	t.Op.attrs = append(t.Op.attrs, attrs...)
	return t
}

// String spells the term, like addi(x, 0).
func (t *Term) String() string {
	if t.Op == nil {
		return t.Name
	}
	_, name, _ := strings.Cut(t.Op.Def.Name, ".")
	return name + "(" + spell(t.Op.Operands) + ")"
}

func spell(terms []*Term) string {
	texts := make([]string, len(terms))
	for i, t := range terms {
		texts[i] = t.String()
	}
	return strings.Join(texts, ", ")
}

// all lists t and the terms in it, outermost first.
func (t *Term) all() []*Term {
	terms := []*Term{t}
	if t.Op != nil {
		for _, operand := range t.Op.Operands {
			terms = slices.Concat(terms, operand.all())
		}
	}
	return terms
}
