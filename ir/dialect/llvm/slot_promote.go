package llvm

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/datalayout"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/slot"
)

// removable marks an op that can go with the slot whose address it takes.
var removable = slot.Users.Attach(&slot.User{})

// attachPromotion tells mem2reg about stack slots.
func attachPromotion() {
	allocaOp.Attach(slot.Allocators.Attach(&slot.Allocator{
		Slot: func(op *ir.Op) (slot.Slot, string) {
			if !op.Block().IsEntry() {
				return slot.Slot{}, "it is not in an entry block, so it may reserve more room each time it runs"
			}
			if !loadable.Allows(op.TypeAttr("elem_type")) {
				return slot.Slot{}, "its type is none that a value of LLVM's can have"
			}
			return slotOf(op), ""
		},
		Default: func(rw *rewrite.Rewriter, s slot.Slot) *ir.Value { return rw.Value(undefOp, s.Type, nil) },
	}))
	loadOp.Attach(slot.Accessors.Attach(&slot.Accessor{
		Access: loadAccess,
		Forward: func(rw *rewrite.Rewriter, op *ir.Op, _ slot.Slot, value *ir.Value) *ir.Value {
			return reinterpreter{rw, datalayout.At(op)}.extract(value, op.Type())
		},
	}))
	storeOp.Attach(slot.Accessors.Attach(&slot.Accessor{
		Access: storeAccess,
		Stored: func(rw *rewrite.Rewriter, op *ir.Op, s slot.Slot, before *ir.Value) *ir.Value {
			p, value := reinterpreter{rw, datalayout.At(op)}, op.Named("value")
			if before != nil {
				return p.insert(value, before)
			}
			if value.Type() != s.Type && mayBePoisonInPart(value) && isReadInParts(p.layout, s) {
				value = p.frozen(value)
			}
			return p.convert(value, s.Type)
		},
	}))
	family{memsetOp, memsetInlineOp}.attach(
		slot.Accessors.Attach(&slot.Accessor{Access: fillAccess, Stored: filledValue}))
	family{memcpyOp, memcpyInlineOp, memmoveOp}.attach(
		slot.Accessors.Attach(&slot.Accessor{Access: copyAccess, Stored: copyIn, Forward: copyOut}))

	bitcastOp.Attach(removable)
	addrSpaceCastOp.Attach(removable)
	gepOp.Attach(slot.Users.Attach(&slot.User{Objection: func(op *ir.Op) string {
		if slices.ContainsFunc(op.IntsAttr(indicesAttr), func(n int64) bool { return n != 0 }) {
			return "it takes the address of a part of the slot, which the sroa pass may split off"
		}
		return ""
	}}))
	dbgValueOp.Attach(slot.Users.Attach(&slot.User{Detach: func(rw *rewrite.Rewriter, op *ir.Op) {
		// The variable's value was the address, and the debugger must not go on showing an older one.
		rw.SetOperand(op, 0, rw.Value(undefOp, op.Operand(0).Type(), nil))
	}}))
	dbgDeclareOp.Attach(slot.Users.Attach(&declaration))
}

func slotOf(alloca *ir.Op) slot.Slot {
	return slot.Slot{Ptr: alloca.Result(0), Type: alloca.TypeAttr("elem_type")}
}

// declaration turns what llvm.intr.dbg.declare says of an address into an llvm.intr.dbg.value for each definition.
var declaration = slot.User{
	Variable:            func(op *ir.Op) string { return op.Attr("varInfo").(*record).SourceName() },
	RequiresDefinitions: func(*ir.Op) bool { return true },
	AmendStores: func(rw *rewrite.Rewriter, op *ir.Op, _ slot.Slot, stores []slot.Definition) {
		for _, definition := range stores {
			rw.After(definition.Store)
			describe(rw, op, definition.Value)
		}
	},
	AmendMerge: func(rw *rewrite.Rewriter, op *ir.Op, _ slot.Slot, arg *ir.Value) {
		if first := arg.Block().First(); first.Is(landingPadOp) {
			rw.After(first)
		}
		describe(rw, op, arg)
	},
}

func describe(rw *rewrite.Rewriter, declare *ir.Op, value *ir.Value) {
	rw.Create(&ir.State{Def: dbgValueOp, Operands: []*ir.Value{value}, Attrs: []ir.NamedAttr{
		ir.Named("locationExpr", declare.Attr("locationExpr")), ir.Named("varInfo", declare.Attr("varInfo")),
	}})
}

// The objections that several ops make.
const (
	volatileAccess = "it is volatile"
	storedAddress  = "it stores the address itself, which so escapes"
	unknownLength  = "its length is not a constant"
	selfCopy       = "it copies the slot to itself"
	partialLength  = "its length is not the size of the slot"
)

func loadAccess(use *ir.Use, s slot.Slot) (slot.Access, string) {
	op := use.Owner()
	if isVolatile(op) {
		return slot.Load, volatileAccess
	}
	_, objection := compareWidths(datalayout.At(op), op.Type(), s.Type)
	return slot.Load, objection
}

func storeAccess(use *ir.Use, s slot.Slot) (slot.Access, string) {
	op := use.Owner()
	switch {
	case op.Named("value") == s.Ptr:
		return slot.Store, storedAddress
	case isVolatile(op):
		return slot.Store, volatileAccess
	}
	narrower, objection := compareWidths(datalayout.At(op), op.Named("value").Type(), s.Type)
	if narrower {
		return slot.Update, objection
	}
	return slot.Store, objection
}

// lengthOf returns the number of bytes that a memory intrinsic writes, as a number of the type that it has there.
func lengthOf(op *ir.Op) (n apint.Int, known bool) {
	if op.NumOperands() > 2 {
		n, known = knownInteger(op.Named("len"))
	} else {
		n, known = op.Attr("len").(ir.IntAttr).Value, true
	}
	return n, known && n.FitsUint64() && n.Uint64() <= datalayout.MaxSize
}

// coversSlot objects unless a memory intrinsic plainly reads or writes the whole slot.
func coversSlot(op *ir.Op, s slot.Slot) string {
	length, known := lengthOf(op)
	switch size, sized := sizeOf(datalayout.At(op), s.Type); {
	case isVolatile(op):
		return volatileAccess
	case op.Named("dst") == op.Operand(1):
		return selfCopy
	case !known:
		return unknownLength
	case !sized || int64(length.Uint64()) != size:
		return partialLength
	}
	return ""
}

func fillAccess(use *ir.Use, s slot.Slot) (slot.Access, string) {
	isNumber := ir.Is[*ir.IntType](s.Type) || ir.Is[*ir.FloatType](s.Type)
	if !isNumber || ir.BitWidth(s.Type) == 0 || ir.BitWidth(s.Type)%8 != 0 {
		return slot.Store, "it fills a slot that is not one number of whole bytes"
	}
	return slot.Store, coversSlot(use.Owner(), s)
}

// filledValue repeats a byte, doubling the number of copies each time.
func filledValue(rw *rewrite.Rewriter, op *ir.Op, s slot.Slot, _ *ir.Value) *ir.Value {
	value, width := op.Named("val"), ir.BitWidth(s.Type)
	t := ir.Int(width)
	switch n, known := knownInteger(value); {
	case known:
		n = n.ZeroExtend(width)
		for covered := 8; covered < width; covered *= 2 {
			n = n.Or(n.ShiftLeft(covered))
		}
		value = createInteger(rw, n)
	case width > 8:
		value = rw.Value(zextOp, t, []*ir.Value{value})
		for covered := 8; covered < width; covered *= 2 {
			shifted := rw.Value(shlOp, t, []*ir.Value{value, createInteger(rw, apint.New(width, int64(covered)))})
			value = rw.Value(orOp, t, []*ir.Value{value, shifted})
		}
	}
	if value.Type() != s.Type {
		return rw.Value(bitcastOp, s.Type, []*ir.Value{value})
	}
	return value
}

func copyAccess(use *ir.Use, s slot.Slot) (slot.Access, string) {
	if use.Index() == 0 {
		return slot.Store, coversSlot(use.Owner(), s)
	}
	objection := coversSlot(use.Owner(), s)
	if objection == "" && hasPadding(datalayout.At(use.Owner()), s.Type) {
		objection = paddingObjection(s)
	}
	return slot.Load, objection
}

func copyIn(rw *rewrite.Rewriter, op *ir.Op, s slot.Slot, _ *ir.Value) *ir.Value {
	source := op.NamedUse("src")
	return rw.Value(loadOp, s.Type, []*ir.Value{source.Value()}, accessAttrs(source, s.Type)...)
}

func copyOut(rw *rewrite.Rewriter, op *ir.Op, _ slot.Slot, value *ir.Value) *ir.Value {
	target := op.NamedUse("dst")
	attrs := accessAttrs(target, value.Type())
	rw.Create(&ir.State{Def: storeOp, Operands: []*ir.Value{value, target.Value()}, Attrs: attrs})
	return nil
}
