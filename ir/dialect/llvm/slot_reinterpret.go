package llvm

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/datalayout"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/slot"
)

// bitsOf returns the width of a type whose bits can be taken as one integer.
func bitsOf(l datalayout.Layout, t ir.Type) (int, bool) {
	f, ok := l.Of(t)
	if vector, isVector := t.(*ir.VectorType); isVector { // The layout pads vectors, and a bitcast does not.
		ok = ok && ir.IsScalar(vector.Elem) && vector.NumElements()*int64(ir.BitWidth(vector.Elem)) == f.Bits
	}
	return int(f.Bits), ok && !isAggregate(t) && f.Bits <= ir.MaxIntWidth
}

// compareWidths objects unless an access of one type can be worked out from a slot of another. It reports whether the
// access leaves some of the slot's bits out.
func compareWidths(l datalayout.Layout, accessed, held ir.Type) (narrower bool, objection string) {
	if accessed == held {
		return false, ""
	}
	accessedBits, accessedOK := bitsOf(l, accessed)
	heldBits, heldOK := bitsOf(l, held)
	switch {
	case !accessedOK || !heldOK:
		return false,
			"its type is not the slot's, and the bits of one cannot be taken as the other; sroa may split the slot"
	case accessedBits > heldBits:
		return false, "it reaches past the end of the slot"
	case accessedBits < heldBits && anyPointer.Allows(accessed) && anyPointer.Allows(held):
		return false, "it takes a pointer for one of another size"
	case accessedBits < heldBits && l.BigEndian() && (accessedBits%8 != 0 || heldBits%8 != 0):
		return false, "it takes part of a byte, on a big-endian target"
	}
	return accessedBits < heldBits, ""
}

// A reinterpreter computes what a load or store of another type than the slot's does, as [compareWidths] allowed.
type reinterpreter struct {
	rw     *rewrite.Rewriter
	layout datalayout.Layout
}

func (p reinterpreter) width(t ir.Type) int {
	bits, _ := bitsOf(p.layout, t)
	return bits
}

func (p reinterpreter) apply(def *ir.OpDef, t ir.Type, operands ...*ir.Value) *ir.Value {
	return p.rw.FoldedValue(def, t, operands)
}

func (p reinterpreter) asInteger(v *ir.Value) *ir.Value {
	return p.convert(v, ir.Int(p.width(v.Type())))
}

// frozen returns v with some fixed bits in place of poison. In memory, poison stays in its own bytes; in an integer
// that is put together from pieces, it would spoil them all.
func (p reinterpreter) frozen(v *ir.Value) *ir.Value {
	if !ir.MayBePoison(v, nil) {
		return v
	}
	return p.rw.Value(freezeOp, v.Type(), []*ir.Value{v})
}

func hasSeveralElements(t ir.Type) bool {
	vector, ok := t.(*ir.VectorType)
	return ok && vector.NumElements() > 1
}

// mayBePoisonInPart holds for a vector, unless it is one number taken apart.
func mayBePoisonInPart(v *ir.Value) bool {
	if cast := v.DefinedBy(bitcastOp); cast != nil {
		return hasSeveralElements(v.Type()) && hasSeveralElements(cast.Named("arg").Type())
	}
	return hasSeveralElements(v.Type())
}

// isReadInParts reports whether some bytes of a slot may be seen apart from the others.
func isReadInParts(l datalayout.Layout, s slot.Slot) bool {
	return slices.ContainsFunc(s.Ptr.Users(), func(user *ir.Op) bool {
		if user.Is(loadOp) {
			narrower, _ := compareWidths(l, user.Type(), s.Type)
			return narrower || hasSeveralElements(user.Type())
		}
		return user.Def().OperandIndex("src") >= 0
	})
}

// convert takes v as a type of the same width.
func (p reinterpreter) convert(v *ir.Value, to ir.Type) *ir.Value {
	from := v.Type()
	switch fromPointer, toPointer := ir.Is[pointerType](from), ir.Is[pointerType](to); {
	case from == to:
		return v
	case fromPointer && toPointer:
		return p.apply(addrSpaceCastOp, to, v)
	case !ir.Is[*ir.IntType](from) && !ir.Is[*ir.IntType](to):
		return p.convert(p.asInteger(v), to)
	case fromPointer:
		return p.apply(ptrToIntOp, to, v)
	case toPointer:
		return p.apply(intToPtrOp, to, v)
	}
	return p.apply(bitcastOp, to, v)
}

// extract gives what a load of a type reads from the first bytes of held.
func (p reinterpreter) extract(held *ir.Value, t ir.Type) *ir.Value {
	if held.Type() == t {
		return held
	}
	wide, narrow := p.width(held.Type()), p.width(t)
	if mayBePoisonInPart(held) && (narrow < wide || hasSeveralElements(t)) {
		held = p.frozen(held)
	}
	if wide == narrow {
		return p.convert(held, t)
	}
	bits := p.asInteger(held)
	if p.layout.BigEndian() {
		bits = p.apply(lshrOp, bits.Type(), bits, createInteger(p.rw, apint.New(wide, int64(wide-narrow))))
	}
	return p.convert(p.apply(truncOp, ir.Int(narrow), bits), t)
}

// insert gives what held becomes when a narrower value is stored over its first bytes.
func (p reinterpreter) insert(value, held *ir.Value) *ir.Value {
	wide, narrow := p.width(held.Type()), p.width(value.Type())
	if !held.Op().Is(undefOp) {
		value, held = p.frozen(value), p.frozen(held)
	} else if mayBePoisonInPart(value) {
		value = p.frozen(value)
	}
	t, old := ir.Int(wide), p.asInteger(held)
	bits := p.apply(zextOp, t, p.asInteger(value))
	kept := apint.New(wide, -1).ShiftLeft(narrow)
	if p.layout.BigEndian() {
		bits = p.apply(shlOp, t, bits, createInteger(p.rw, apint.New(wide, int64(wide-narrow))))
		kept = apint.New(wide, -1).ShiftRightUnsigned(narrow)
	}
	rest := p.apply(andOp, t, old, createInteger(p.rw, kept))
	return p.convert(p.apply(orOp, t, rest, bits), held.Type())
}
