package ir

import (
	"fmt"
	"iter"
	"unsafe"
)

// A Value is an op's result or a block's argument.
type Value struct {
	typ   Type
	uses  *Use // newest first
	op    *Op
	arg   *argument
	index int32
	// Scratch belongs to whichever walk is running, as a dense id into its own slices. It may be stale: check it.
	Scratch int32
	// Name is the name in the input or in snapshots, without its %, or "".
	Name string
}

type argument struct {
	block *Block
	loc   Loc
}

// A Use is an operand: one op's reference to one value.
type Use struct {
	value *Value
	owner *Op
	next  *Use
	back  **Use
}

// Placeholder returns a value that nothing defines, to stand in until its definition is known.
func Placeholder(t Type) *Value { return &Value{typ: t} }

// Type returns the value's type.
func (v *Value) Type() Type { return v.typ }

// SetType changes the value's type.
func (v *Value) SetType(t Type) { v.typ = t }

// Op returns the op whose result v is, or nil for a block argument.
func (v *Value) Op() *Op { return v.op }

// DefinedBy returns the op whose result v is if it is of that kind, and nil otherwise.
func (v *Value) DefinedBy(def *OpDef) *Op {
	if v.op != nil && v.op.def == def {
		return v.op
	}
	return nil
}

// Index is the value's position among its op's results or its block's arguments.
func (v *Value) Index() int { return int(v.index) }

// Block returns the block that defines v, as its argument or through one of its ops.
func (v *Value) Block() *Block {
	switch {
	case v.op != nil:
		return v.op.block
	case v.arg != nil:
		return v.arg.block
	}
	return nil
}

// Region returns the region that defines v.
func (v *Value) Region() *Region {
	if b := v.Block(); b != nil {
		return b.region
	}
	return nil
}

// Loc returns the location of the argument, or of the defining op.
func (v *Value) Loc() Loc {
	switch {
	case v.op != nil:
		return v.op.loc
	case v.arg != nil:
		return v.arg.loc
	}
	return Unknown
}

// SetLoc changes the location of a block argument.
func (v *Value) SetLoc(loc Loc) { v.arg.loc = loc }

// String names the value for a message.
func (v *Value) String() string {
	switch {
	case v == nil:
		return "no value"
	case v.Name != "":
		return "%" + v.Name
	case v.op != nil:
		return "the result of " + v.op.Name()
	}
	return fmt.Sprintf("block argument %d", v.index)
}

// FirstUse returns the newest use, or nil.
func (v *Value) FirstUse() *Use { return v.uses }

// Unused reports whether nothing uses v.
func (v *Value) Unused() bool { return v.uses == nil }

// HasOneUse reports whether exactly one operand is v.
func (v *Value) HasOneUse() bool { return v.uses != nil && v.uses.next == nil }

// Uses visits the uses, newest first. The use being visited may be changed.
func (v *Value) Uses() iter.Seq[*Use] {
	return func(yield func(*Use) bool) {
		for u := v.uses; u != nil; {
			next := u.next
			if !yield(u) {
				return
			}
			u = next
		}
	}
}

// Users returns the owner of each use, newest first. An op that uses v twice is there twice.
func (v *Value) Users() []*Op {
	var users []*Op
	for u := v.uses; u != nil; u = u.next {
		users = append(users, u.owner)
	}
	return users
}

// ReplaceAllUses makes every use of v a use of with.
func (v *Value) ReplaceAllUses(with *Value) {
	for v != with && v.uses != nil {
		v.uses.Set(with)
	}
}

// Value returns the value used.
func (u *Use) Value() *Value { return u.value }

// Owner returns the op whose operand u is.
func (u *Use) Owner() *Op { return u.owner }

// Next returns the next older use of the same value, or nil.
func (u *Use) Next() *Use { return u.next }

// Index is the position among the owner's operands.
func (u *Use) Index() int {
	first := &u.owner.operands[0]
	return int((uintptr(unsafe.Pointer(u)) - uintptr(unsafe.Pointer(first))) / unsafe.Sizeof(*u))
}

// Set makes u the newest use of v, or of nothing if v is nil.
func (u *Use) Set(v *Value) {
	if u.value != nil {
		*u.back = u.next
		if u.next != nil {
			u.next.back = u.back
		}
	}
	u.value, u.next, u.back = v, nil, nil
	if v != nil {
		u.next, u.back = v.uses, &v.uses
		if u.next != nil {
			u.next.back = &u.next
		}
		v.uses = u
	}
}

// moveTo transfers u to an empty slot, keeping its place in the value's list of uses.
func (u *Use) moveTo(slot *Use) {
	*slot = *u
	if slot.value != nil {
		*slot.back = slot
		if slot.next != nil {
			slot.next.back = &slot.next
		}
	}
	*u = Use{owner: slot.owner}
}

// TypesOf returns the types of values.
func TypesOf(values []*Value) []Type {
	types := make([]Type, len(values))
	for i, v := range values {
		types[i] = v.typ
	}
	return types
}

// ConstantOf returns the attribute that v is known to be because a constant op defines it, and nil otherwise.
// An attribute of another type than v's, as llvm.mlir.constant allows, does not count: rules may trust the type.
func ConstantOf(v *Value) Attr {
	if v.op == nil || v.op.def.Constant == nil {
		return nil
	}
	value := v.op.def.Constant(v.op)
	if t := TypeOf(value); t != nil && t != None && t != v.typ {
		return nil
	}
	return value
}

// ConstantInt returns the number that v is, if it is a scalar integer constant that fits 64 bits.
func ConstantInt(v *Value) (int64, bool) {
	n, ok := ConstantOf(v).(IntAttr)
	if !ok || !n.Value.FitsInt64() {
		return 0, false
	}
	return n.Int64(), true
}
