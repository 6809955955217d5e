package ir

import "slices"

// verifiedOps remembers the last op of a few kinds that agreed with its declaration. Long blocks repeat themselves,
// and comparing two ops costs a fraction of checking one.
type verifiedOps struct {
	ops  [16]*Op
	next int
}

// verifyDeclared is the function of that name, but trusts an op that differs in nothing from one that has passed.
func (v *verifiedOps) verifyDeclared(op *Op) error {
	// What is declared of these depends on more than their types and attributes.
	if op.nested != nil || op.def.Traits&(Terminator|Symbol) != 0 || len(op.def.Parents) > 0 {
		return verifyDeclared(op)
	}
	i := slices.IndexFunc(v.ops[:], func(known *Op) bool { return known.Is(op.def) })
	if i >= 0 && alike(v.ops[i], op) {
		return nil
	}
	if err := verifyDeclared(op); err != nil {
		return err
	}
	if i < 0 {
		i, v.next = v.next, (v.next+1)%len(v.ops)
	}
	v.ops[i] = op
	return nil
}

// alike reports whether two ops have the same types and attributes.
func alike(a, b *Op) bool {
	if len(a.operands) != len(b.operands) || len(a.results) != len(b.results) {
		return false
	}
	for i := range len(a.operands) + len(a.results) {
		if a.typeAt(i) != b.typeAt(i) {
			return false
		}
	}
	return slices.Equal(a.attrs, b.attrs)
}
