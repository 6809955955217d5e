package llvm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/datalayout"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/funclike"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/slot"
)

// A slot is bytes as well as a type. This file keeps what only the bytes have: their alignment, and their padding.

// naturalAlignment is what an access or a slot of a type has if it names no alignment.
func naturalAlignment(at *ir.Op, t ir.Type) int64 {
	footprint, _ := datalayout.At(at).Of(t)
	return max(footprint.Align, 1)
}

func slotAlignment(alloca *ir.Op) int64 {
	return cmp.Or(alloca.IntAttr("alignment"), naturalAlignment(alloca, alloca.TypeAttr("elem_type")))
}

// alignmentAt is the alignment of the address at an offset from an aligned one.
func alignmentAt(alignment, offset int64) int64 {
	bits := alignment | offset
	return bits & -bits
}

func alignmentAttr(n int64) ir.Attr { return ir.IntOf(ir.I64, n) }

// promisedAlignment is the alignment that an op relies on in the address that it uses.
func promisedAlignment(use *ir.Use) int64 {
	switch op := use.Owner(); {
	case op.Is(loadOp):
		return cmp.Or(op.IntAttr("alignment"), naturalAlignment(op, op.Type()))
	case op.Is(storeOp):
		return cmp.Or(op.IntAttr("alignment"), naturalAlignment(op, op.Named("value").Type()))
	}
	own := funclike.AttrsAt(use.Owner(), funclike.ArgAttrs, use.Index())
	if n, ok := own.Get("llvm.align").(ir.IntAttr); ok {
		return max(n.Int64(), 1)
	}
	return 1
}

// knownAlignment is the alignment that the address in a use is promised to have, or has by pointing into a slot.
func knownAlignment(use *ir.Use) int64 {
	address, offset := use.Value(), int64(0)
	origin := ir.Origin(address)
	if !origin.Op().Is(allocaOp) {
		return promisedAlignment(use)
	}
	for ; address != origin; address = address.Op().Named("base") {
		step, objection := knownOffset(address.Op())
		if objection != "" {
			return promisedAlignment(use)
		}
		offset += step
	}
	return max(promisedAlignment(use), alignmentAt(slotAlignment(origin.Op()), offset))
}

// accessAttrs are the attributes of a load or store of a type that stands for a copy through an address.
func accessAttrs(address *ir.Use, t ir.Type) []ir.NamedAttr {
	if known := knownAlignment(address); known < naturalAlignment(address.Owner(), t) {
		return []ir.NamedAttr{ir.Named("alignment", alignmentAttr(known))}
	}
	return nil
}

// keepAlignment gives a part that was split off the alignment that its accesses had from the whole slot. An access
// that no alignment of the part can serve promises less instead.
func keepAlignment(rw *rewrite.Rewriter, whole slot.Slot, position int64, part slot.Slot) {
	alloca, start := part.Ptr.Op(), membersOf(whole)[position].offset
	var visit func(address *ir.Value, offset int64)
	visit = func(address *ir.Value, offset int64) {
		for use := range address.Uses() {
			if user := use.Owner(); user.Is(gepOp) {
				step, _ := knownOffset(user)
				visit(user.Result(0), offset+step)
				continue
			}
			promised := promisedAlignment(use)
			if promised > alignmentAt(slotAlignment(whole.Ptr.Op()), start+offset) {
				continue // The whole slot did not keep this promise either.
			}
			possible := alignmentAt(promised, offset)
			if possible < promised {
				promiseLess(rw, use.Owner(), possible)
			}
			if possible > slotAlignment(alloca) {
				rw.Modify(alloca, func() { alloca.SetAttr("alignment", alignmentAttr(possible)) })
			}
		}
	}
	visit(part.Ptr, 0)
}

func promiseLess(rw *rewrite.Rewriter, access *ir.Op, alignment int64) {
	rw.Modify(access, func() {
		if access.Is(loadOp) || access.Is(storeOp) {
			access.SetAttr("alignment", alignmentAttr(alignment))
		} else {
			access.SetAttr("arg_attrs", nil)
		}
	})
}

// hasGaps reports whether some bytes of a struct or array belong to none of its members.
func hasGaps(l datalayout.Layout, t ir.Type) bool {
	size, _ := sizeOf(l, t)
	for _, member := range distinctMembers(t) {
		own, _ := sizeOf(l, member)
		if ir.Is[arrayType](t) {
			own *= numMembers(t)
		}
		size -= own
	}
	return size != 0
}

// hasPadding reports whether a value of a type, when loaded, leaves out some bits of the memory that it lies in.
func hasPadding(l datalayout.Layout, t ir.Type) bool {
	if !isAggregate(t) {
		bits, whole := bitsOf(l, t)
		return !whole || bits%8 != 0
	}
	return hasGaps(l, t) || slices.ContainsFunc(distinctMembers(t), func(t ir.Type) bool { return hasPadding(l, t) })
}

// distinctMembers returns the types of a struct's fields, or the one type of an array's elements.
func distinctMembers(t ir.Type) (members []ir.Type) {
	if ir.Is[arrayType](t) {
		return []ir.Type{memberAt(t, 0)}
	}
	for i := range numMembers(t) {
		members = append(members, memberAt(t, i))
	}
	return members
}

// paddingObjection objects to a copy out of a slot with padding, if bytes that were copied or filled in may lie there.
func paddingObjection(s slot.Slot) string {
	for use := range s.Ptr.Uses() {
		if user := use.Owner(); user.Def().OperandIndex("dst") == use.Index() {
			const reason = "it copies out the padding, which %v may have filled with data; %v"
			return fmt.Sprintf(reason, user, departure.LostPadding.With())
		}
	}
	return ""
}
