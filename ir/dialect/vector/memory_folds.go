package vector

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var baseOfCast = rewrite.Fold{
	Name:    "BaseOfCast",
	Summary: "An access needs no cast of its memref, nor one that hides sizes of the tensor that it reads.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		base := op.Named("base")
		source := ir.Uncast(base)
		if source == nil || !ir.RankedMemRef.Allows(source.Type()) &&
			(!op.Is(TransferRead) || shapes.MorePrecise(base) == nil) {
			return f.Decline(notFrom, base, "cast that it can do without")
		}
		if (op.Is(load) || op.Is(store)) && !hasContiguousRows(source.Type().(*ir.MemRefType)) {
			return f.Decline("only the cast says that the rows of %v are contiguous", source)
		}
		return f.InPlace(func() { op.SetGroup("base", source) })
	},
}

// knownMask is the pattern for an access whose mask is all clear or, if it has a plain form, all set.
func knownMask(name string, plain *ir.OpDef) rewrite.Pattern {
	return rewrite.Pattern{
		Name: name,
		Summary: "An access whose mask is all clear does nothing, and one of consecutive elements whose mask is all " +
			"set needs none.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			base, vector := op.Named("base"), op.Operand(op.NumOperands()-1)
			switch value := maskValue(op.Named("mask")); {
			case maskAround(op) != nil:
				return rw.Decline(withinMask)
			case value == ir.False && op.Is(scatter):
				return rw.Replace(op, base)
			case value == ir.False:
				return rw.Replace(op, vector)
			case value == nil:
				return rw.Decline("%v is not known to be all set or all clear", op.Named("mask"))
			case plain == nil:
				return rw.Decline("its mask is all set, but it has no form without one")
			case verifyPlainAccess(op, typeOf(vector)) != nil ||
				rankOf(vector.Type()) > 1 && (op.Is(expandLoad) || op.Is(compressStore)):
				return rw.Decline("%s cannot move the same elements of %v", plain.Name, base)
			}
			operands := append([]*ir.Value{base}, op.Group("indices")...)
			if plain == store {
				operands = slices.Insert(operands, 0, vector)
			}
			return become(rw, op, plain, operands...)
		},
	}
}

// consecutiveOffsets is the pattern that turns a gather or scatter into a masked access.
func consecutiveOffsets(name string, masked *ir.OpDef) rewrite.Pattern {
	return rewrite.Pattern{
		Name:    name,
		Summary: "An access at the offsets 0, 1, 2 and so on is a masked access of consecutive elements.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			offsets := op.Named("offsets")
			base, _ := op.Named("base").Type().(*ir.MemRefType)
			switch {
			case maskAround(op) != nil:
				return rw.Decline(withinMask)
			case base == nil || !hasContiguousRows(base):
				return rw.Decline("%v is not a memref with contiguous rows", op.Named("base"))
			case !isSteps(offsets):
				return rw.Decline("%v is not known to be 0, 1, 2 and so on", offsets)
			}
			at := op.NamedUse("offsets").Index()
			return become(rw, op, masked, slices.Delete(op.Operands(), at, at+1)...)
		},
	}
}

func isSteps(v *ir.Value) bool {
	if rankOf(v.Type()) != 1 || isScalable(v.Type()) {
		return false
	}
	elements, constant := ir.ConstantOf(v).(*ir.DenseElements)
	return v.DefinedBy(Step) != nil ||
		constant && (elements.Splat() == nil || elements.Len() == 1) && countsUp(ir.IntsOf(elements), 0)
}
