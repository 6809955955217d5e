package llvm

import (
	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/datalayout"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/slot"
)

// mostElements is the length of the longest array that is split, as in mlir-opt.
const mostElements = 16

// attachSplitting tells sroa about structs and arrays on the stack.
func attachSplitting() {
	allocaOp.Attach(slot.Aggregates.Attach(&slot.Aggregate{
		Slot: aggregateSlot, Finish: keepAlignment,
		Allocate: func(rw *rewrite.Rewriter, op *ir.Op, whole slot.Slot, part int64) slot.Slot {
			elem := ir.Named("elem_type", ir.TypeAttr{Type: memberAt(whole.Type, part)})
			return slotOf(rw.Value(allocaOp, op.Type(), op.Operands(), elem).Op())
		},
	}))
	attach := func(accessor slot.PartAccessor, defs ...*ir.OpDef) {
		family(defs).attach(slot.PartAccessors.Attach(&accessor))
	}
	attach(slot.PartAccessor{Parts: firstMember, Rewire: rewireToFirst, Within: accessWithin}, loadOp, storeOp)
	attach(slot.PartAccessor{Parts: addressedMember, Rewire: rewireAddress, Within: addressWithin}, gepOp)
	attach(slot.PartAccessor{Parts: filledMembers, Rewire: rewireFill, Within: writeWithin}, memsetOp, memsetInlineOp)
	attach(slot.PartAccessor{Parts: copiedMembers, Rewire: rewireCopy, Within: writeWithin}, memcpyOp, memcpyInlineOp,
		memmoveOp)
}

func aggregateSlot(op *ir.Op) (s slot.Slot, objection string) {
	s = slotOf(op)
	if !isAggregate(s.Type) {
		return s, "it holds no struct or array"
	}
	if count, known := knownInteger(op.Operand(0)); !known || !count.IsOne() {
		return s, "it is not known to hold exactly one struct or array"
	}
	if ir.Is[arrayType](s.Type) && numMembers(s.Type) > mostElements {
		return s, "it has more than 16 elements"
	}
	if _, sized := sizeOf(datalayout.At(op), s.Type); !sized {
		return s, "the size of its type is not known"
	}
	return s, ""
}

// membersOf returns where the members of a slot lie that [aggregateSlot] accepted.
func membersOf(whole slot.Slot) []span {
	l := datalayout.At(whole.Ptr.Op())
	if t, ok := whole.Type.(*structType); ok {
		fields, _, _ := t.arrange(l)
		return fields
	}
	elements := make([]span, numMembers(whole.Type))
	for i := range elements {
		elements[i], _ = memberSpan(l, whole.Type, int64(i))
	}
	return elements
}

const outOfBounds = "it reaches past the end of the part that it starts in"

func accessWithin(use *ir.Use, size int64, _ slot.Plan) string {
	op := use.Owner()
	t := op.Operand(0).Type()
	if op.Is(loadOp) {
		t = op.Type()
	} else if op.Named("value") == use.Value() {
		return escapeObjection(use.Value())
	}
	if accessed, sized := sizeOf(datalayout.At(op), t); !sized || accessed > size {
		return outOfBounds
	}
	return ""
}

func escapeObjection(address *ir.Value) string {
	if address.Op().Is(gepOp) {
		return storedAddress + "; " + departure.EscapedField.With().String()
	}
	return storedAddress
}

func firstMember(use *ir.Use, whole slot.Slot, plan slot.Plan) string {
	members := membersOf(whole)
	switch {
	case isVolatile(use.Owner()):
		return volatileAccess
	case len(members) == 0:
		return outOfBounds
	}
	objection := accessWithin(use, members[0].size, plan)
	if objection == "" {
		plan.Need(0)
	}
	return objection
}

func rewireToFirst(rw *rewrite.Rewriter, op *ir.Op, _ slot.Slot, parts map[int64]slot.Slot) {
	rw.SetNamed(op, "addr", parts[0].Ptr)
}

// knownOffset is [offsetOf] with an objection.
func knownOffset(gep *ir.Op) (offset int64, objection string) {
	for _, index := range gep.Group("dynamicIndices") {
		if _, known := knownInteger(index); !known {
			return 0, "it is indexed by a value that is not constant"
		}
	}
	if gep.NumOperands() > 1 {
		return 0, "its constant indices are still operands; run canonicalize before sroa to write them in place"
	}
	offset, ok := offsetOf(datalayout.At(gep), gep)
	if !ok || !anyPointer.Allows(gep.Type()) {
		return 0, "it does not plainly move one pointer forwards"
	}
	return offset, ""
}

// locate returns the member that a getelementptr points into, with the bytes from there to the member's end.
func locate(gep *ir.Op, whole slot.Slot) (part int64, rest span, objection string) {
	offset, objection := knownOffset(gep)
	if objection != "" {
		return 0, rest, objection
	}
	for i, member := range membersOf(whole) {
		if inner := offset - member.offset; inner >= 0 && inner < member.size {
			return int64(i), span{inner, member.size - inner}, ""
		}
	}
	return 0, rest, "it points into padding, or outside the slot"
}

func addressedMember(use *ir.Use, whole slot.Slot, plan slot.Plan) string {
	part, rest, objection := locate(use.Owner(), whole)
	if objection == "" && rest.offset > maxIndex {
		return "its offset is too large to be written in place"
	}
	if objection == "" {
		plan.Need(part)
		plan.Confine(use.Owner().Result(0), rest.size)
	}
	return objection
}

func rewireAddress(rw *rewrite.Rewriter, op *ir.Op, whole slot.Slot, parts map[int64]slot.Slot) {
	part, rest, _ := locate(op, whole)
	rw.Replace(op, rw.FoldedValue(gepOp, op.Type(), []*ir.Value{parts[part].Ptr},
		append(gepAttrs(ir.I8, rest.offset), ir.Named("noWrapFlags", op.Attr("noWrapFlags")))...))
}

func gepAttrs(elem ir.Type, indices ...int64) []ir.NamedAttr {
	return []ir.NamedAttr{ir.Named("elem_type", ir.TypeAttr{Type: elem}), ir.Named(indicesAttr,
		ir.DenseInts(ir.I32, indices))}
}

func addressWithin(use *ir.Use, size int64, plan slot.Plan) string {
	offset, objection := knownOffset(use.Owner())
	switch {
	case objection != "":
		return objection
	case offset >= size:
		return outOfBounds
	}
	plan.Confine(use.Owner().Result(0), size-offset)
	return ""
}

func writeWithin(use *ir.Use, size int64, _ slot.Plan) string {
	switch length, known := lengthOf(use.Owner()); {
	case use.Index() != 0:
		return "it copies out of a part of the slot"
	case !known:
		return unknownLength
	case int64(length.Uint64()) > size:
		return outOfBounds
	}
	return ""
}

// filledMembers needs no part: those that nothing else uses need not be filled.
func filledMembers(use *ir.Use, whole slot.Slot, plan slot.Plan) string {
	if isVolatile(use.Owner()) {
		return volatileAccess
	}
	size, _ := sizeOf(datalayout.At(use.Owner()), whole.Type)
	return writeWithin(use, size, plan)
}

func rewireFill(rw *rewrite.Rewriter, op *ir.Op, whole slot.Slot, parts map[int64]slot.Slot) {
	length, _ := lengthOf(op)
	for i, member := range membersOf(whole) {
		rest := int64(length.Uint64()) - member.offset
		if part, used := parts[int64(i)]; used && rest > 0 {
			repeatBulk(rw, op, part.Ptr, op.Named("val"), min(rest, member.size))
		}
	}
	rw.Erase(op)
}

// repeatBulk makes a memory intrinsic like op, with other operands and another length.
func repeatBulk(rw *rewrite.Rewriter, op *ir.Op, dst, source *ir.Value, size int64) {
	old, _ := lengthOf(op)
	length := apint.New(old.Width(), size)
	s := &ir.State{
		Def: op.Def(), Operands: []*ir.Value{dst, source}, Attrs: []ir.NamedAttr{ir.Named("isVolatile", ir.False)},
	}
	if op.NumOperands() > 2 {
		s.Operands = append(s.Operands, createInteger(rw, length))
	} else {
		s.Attrs = append(s.Attrs, ir.Named("len", intAttr(length)))
	}
	rw.Create(s)
}

// copiedMembers needs every part of a slot that is copied out, and none of one that is copied into.
func copiedMembers(use *ir.Use, whole slot.Slot, plan slot.Plan) string {
	objection := coversSlot(use.Owner(), whole)
	if objection != "" || use.Index() == 0 {
		return objection
	}
	if hasGaps(datalayout.At(use.Owner()), whole.Type) {
		objection = paddingObjection(whole)
	}
	if objection != "" {
		return objection
	}
	for part := range numMembers(whole.Type) {
		plan.Need(part)
	}
	return ""
}

func rewireCopy(rw *rewrite.Rewriter, op *ir.Op, whole slot.Slot, parts map[int64]slot.Slot) {
	other := op.Named("dst")
	intoSlot := other == whole.Ptr
	if intoSlot {
		other = op.Named("src")
	}
	for i, member := range membersOf(whole) {
		part, used := parts[int64(i)]
		if !used {
			continue
		}
		dst, src := rw.Value(gepOp, other.Type(), []*ir.Value{other}, gepAttrs(whole.Type, 0, int64(i))...), part.Ptr
		if intoSlot {
			dst, src = src, dst
		}
		repeatBulk(rw, op, dst, src, member.size)
	}
	rw.Erase(op)
}
