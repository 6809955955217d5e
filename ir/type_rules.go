package ir

import (
	"fmt"
	"slices"
)

// A TypeRule says that the types of group To follow from those of From, which may also be a typed attribute.
type TypeRule struct {
	From, To string
	// Derive gives the type of every value of To from the first type of From, or nil if that type cannot be right.
	// If Derive and DeriveAll are nil, the types are equal: pairwise if both groups are variadic.
	Derive func(Type) Type
	// DeriveAll gives the types of all values of To, and so their number.
	DeriveAll func(Type) []Type
}

// SameType returns the rules that give the named groups one type.
func SameType(names ...string) []TypeRule {
	var rules []TypeRule
	for _, name := range names[1:] {
		rules = append(rules, TypeRule{From: names[0], To: name}, TypeRule{From: name, To: names[0]})
	}
	return rules
}

// Apply returns the n types that the rule gives to group To when From has the given types. It returns another number of
// them if the rule fixes the number, and reports false if it gives none.
func (r *TypeRule) Apply(def *OpDef, from []Type, n int) ([]Type, bool) {
	switch {
	case r.Derive == nil && r.DeriveAll == nil && def.isVariadic(r.From) && def.isVariadic(r.To):
		return from, true
	case len(from) == 0:
		return nil, false
	case r.DeriveAll != nil:
		return r.DeriveAll(from[0]), true
	}
	t := from[0]
	if r.Derive != nil {
		t = r.Derive(t)
	}
	return slices.Repeat([]Type{t}, n), t != nil
}

func (d *OpDef) isVariadic(name string) bool {
	if i := d.OperandIndex(name); i >= 0 {
		return d.Operands[i].Arity == ZeroOrMore
	}
	i := d.ResultIndex(name)
	return i >= 0 && d.Results[i].Arity == ZeroOrMore
}

func (r *TypeRule) verify(op *Op) error {
	var fromSpace, toSpace [4]Type
	from, got := op.appendGroupTypes(fromSpace[:0], r.From), op.appendGroupTypes(toSpace[:0], r.To)
	if len(from) == 1 && len(got) == 1 && r.DeriveAll == nil {
		if r.Derive == nil && from[0] == got[0] || r.Derive != nil && r.Derive(from[0]) == got[0] {
			return nil
		}
	}
	// Copies, so that the common path stays on the stack.
	return r.verifyTypes(op, slices.Clone(from), slices.Clone(got))
}

func (r *TypeRule) verifyTypes(op *Op, from, got []Type) error {
	want, ok := r.Apply(op.def, from, len(got))
	switch {
	case !ok && len(from) > 0 && len(got) > 0:
		return fmt.Errorf("cannot have '%s' of type %v", r.From, from[0])
	case ok && !slices.Equal(got, want):
		return fmt.Errorf("needs '%s' of type %v to go with '%s', not %v", r.To, typeList(want), r.From, typeList(got))
	}
	return nil
}

func typeList(types []Type) string {
	var w Text
	w.ResultTypes(types)
	return string(w.Buf)
}

// appendGroupTypes appends the types of a group of operands or results, or the type of an attribute.
func (op *Op) appendGroupTypes(types []Type, name string) []Type {
	var start, n int
	if group := op.def.OperandIndex(name); group >= 0 {
		start, n = op.OperandRange(group)
	} else if group := op.def.ResultIndex(name); group >= 0 {
		start, n = op.ResultRange(group)
		start += len(op.operands)
	} else if t := TypeOf(op.Attr(name)); t != nil {
		return append(types, t)
	}
	for i := range n {
		types = append(types, op.typeAt(start+i))
	}
	return types
}
