package memref

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/slot"
)

// mostParts is the size of the largest buffer that is split, as in mlir-opt.
const mostParts = 16

// attachSlots tells mem2reg and sroa about buffers on the stack.
func attachSlots() {
	alloca.Attach(
		slot.Allocators.Attach(&slot.Allocator{Slot: singleElement,
			Default: func(rw *rewrite.Rewriter, s slot.Slot) *ir.Value {
				return rw.Value(ub.Poison, s.Type, nil)
			}}),
		slot.Aggregates.Attach(&slot.Aggregate{Slot: severalElements, Allocate: allocateElement}))
	accessor := slot.Accessors.Attach(&slot.Accessor{
		Access:  accessOf,
		Stored:  func(_ *rewrite.Rewriter, op *ir.Op, _ slot.Slot, _ *ir.Value) *ir.Value { return op.Named("value") },
		Forward: func(_ *rewrite.Rewriter, _ *ir.Op, _ slot.Slot, value *ir.Value) *ir.Value { return value },
	})
	partAccessor := slot.PartAccessors.Attach(&slot.PartAccessor{Parts: needElement, Rewire: rewireElement})
	Load.Attach(accessor, partAccessor)
	Store.Attach(accessor, partAccessor)
}

func singleElement(op *ir.Op) (slot.Slot, string) {
	t := typeOf(op.Result(0))
	if !t.IsStatic() || t.NumElements() != 1 {
		return slot.Slot{}, "it does not have exactly one element; the sroa pass may split it"
	}
	return slot.Slot{Ptr: op.Result(0), Type: t.Elem}, ""
}

func severalElements(op *ir.Op) (s slot.Slot, objection string) {
	switch t := typeOf(op.Result(0)); {
	case !t.IsStatic():
		return s, "its shape is not known"
	case t.NumElements() <= 1:
		return s, "it does not have several elements"
	case t.NumElements() > mostParts:
		return s, "it has more than 16 elements"
	case t.Layout != nil:
		return s, "it has a layout, by which two elements may be one"
	}
	return slot.Slot{Ptr: op.Result(0), Type: op.Type()}, ""
}

func allocateElement(rw *rewrite.Rewriter, _ *ir.Op, whole slot.Slot, _ int64) slot.Slot {
	elem := ir.ElemOf(whole.Type)
	op := rw.Create(&ir.State{Def: alloca, Groups: [][]*ir.Value{}, Types: []ir.Type{ir.MemRef(nil, elem, nil, nil)}})
	return slot.Slot{Ptr: op.Result(0), Type: elem}
}

func accessOf(use *ir.Use, s slot.Slot) (slot.Access, string) {
	switch op := use.Owner(); {
	case op.Is(Load):
		return slot.Load, ""
	case op.Named("value") == s.Ptr:
		return slot.Store, "it stores the buffer itself, which so escapes"
	}
	return slot.Store, ""
}

// elementOf returns the row-major position of the element that a load or store reaches.
func elementOf(op *ir.Op) (position int64, objection string) {
	shape := typeOf(op.Named("memref")).Shape
	for dim, index := range op.Group("indices") {
		i, known := ir.ConstantInt(index)
		if !known {
			return 0, "it is indexed by a value that is not constant"
		}
		if i < 0 || i >= shape[dim] {
			return 0, "its index is out of bounds"
		}
		position = position*shape[dim] + i
	}
	return position, ""
}

func needElement(use *ir.Use, whole slot.Slot, plan slot.Plan) string {
	if _, objection := accessOf(use, whole); objection != "" {
		return objection
	}
	position, objection := elementOf(use.Owner())
	if objection == "" {
		plan.Need(position)
	}
	return objection
}

func rewireElement(rw *rewrite.Rewriter, op *ir.Op, _ slot.Slot, parts map[int64]slot.Slot) {
	position, _ := elementOf(op)
	if part := parts[position].Ptr.Op(); op.IntAttr("alignment") > part.IntAttr("alignment") {
		rw.SetAttr(part, "alignment", op.Attr("alignment"))
	}
	rw.Modify(op, func() {
		op.SetGroup("memref", parts[position].Ptr)
		op.SetGroup("indices")
	})
}
