package vector

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Reasons that several rules give.
const (
	notFrom         = "%v does not come from a %s"
	notConstant     = "%v is not a constant"
	notSplat        = "%v is not a constant of equal elements"
	notKnown        = "its position is not known"
	scalableUnknown = "%v is scalable, so its size is not known"
	withinMask      = "a vector.mask holds it"
)

// Constants of more elements than these are not rewritten: the first if the old one stays too, the second at all.
const (
	mostCopiedElements = 256
	mostElements       = 1 << 20
)

var sameType = rules.Identity("SameType", "An op that gives the type that it gets changes nothing.", "", nil)

var poisonSource = rules.Constant("PoisonSource", "What is made of poison is poison.", "%v is not poison",
	func(_ *ir.Op, constants []ir.Attr) ir.Attr { return poisonIf(ub.IsPoison(constants[0])) })

func poisonIf(holds bool) ir.Attr {
	if holds {
		return ub.PoisonAttr{}
	}
	return nil
}

var splatSource = rules.Constant("SplatConstant",
	"Rearranging a constant whose elements are all the same gives another such constant.", notSplat,
	func(op *ir.Op, constants []ir.Attr) ir.Attr { return constantOf(op.Type(), splatOf(constants[0])) })

// splatOf returns the element of a constant whose elements are all the same, or nil.
func splatOf(a ir.Attr) ir.Attr {
	if elements, ok := a.(*ir.DenseElements); ok {
		return elements.Splat()
	}
	return nil
}

// constantOf returns elements as a constant of a vector type, or the only one for a scalar type. It is nil if that is.
func constantOf(t ir.Type, elements ...ir.Attr) ir.Attr {
	if v, ok := t.(*ir.VectorType); ok && elements[0] != nil {
		return ir.Dense(v, elements...)
	}
	return elements[0]
}

// asElement returns a constant number as an element of type t, or nil. Some dialects keep a constant's bits in an
// attribute of another type than their op's.
func asElement(a ir.Attr, t ir.Type) ir.Attr {
	integer := t == ir.Index || ir.Is[*ir.IntType](t)
	switch n := a.(type) {
	case ir.IntAttr:
		if n.Type == t {
			return n
		} else if integer && n.Value.FitsInt64() {
			return ir.IntOf(t, n.Int64())
		}
	case ir.FloatAttr:
		if ir.TypeOf(n) == t {
			return n
		} else if integer && ir.BitWidth(t) == ir.BitWidth(ir.TypeOf(n)) {
			return ir.IntAttr{Type: t, Value: n.Value.Bits()}
		}
	}
	return nil
}

func elementsOf(a *ir.DenseElements) []ir.Attr {
	elements := make([]ir.Attr, a.Len())
	for i := range elements {
		elements[i] = a.At(i)
	}
	return elements
}

// repeatedScalar returns the scalar that v is a broadcast of, or nil.
func repeatedScalar(v *ir.Value) *ir.Value {
	if op := v.DefinedBy(Broadcast); op != nil && !isVector(op.Operand(0).Type()) {
		return op.Operand(0)
	}
	return nil
}

// ofRepeatedScalar is the pattern for an op that only rearranges its first operands, when they all repeat one scalar.
func ofRepeatedScalar(name string, operands int) rewrite.Pattern {
	return rewrite.Pattern{
		Name:    name,
		Summary: "Rearranging copies of one scalar gives copies of that scalar.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			scalar := repeatedScalar(op.Operand(operands - 1))
			for _, v := range op.Operands()[:operands] {
				if scalar == nil || repeatedScalar(v) != scalar {
					return rw.Decline("its operands are not broadcasts of one scalar")
				}
			}
			if op.Operand(operands-1).Type() == op.Type() && op.Is(InsertStridedSlice) {
				return rw.Replace(op, op.Operand(operands-1))
			}
			return become(rw, op, Broadcast, scalar)
		},
	}
}

// become replaces op by one of another kind that has the same result types and no attribute.
func become(rw *rewrite.Rewriter, op *ir.Op, def *ir.OpDef, operands ...*ir.Value) rewrite.Result {
	return rw.Replace(op, rw.Create(&ir.State{Def: def, Operands: operands, Types: op.ResultTypes()}).Results()...)
}

// linear returns the row-major number of the first element at a position, which may be shorter than the shape.
func linear(position, shape []int64) int64 { return (&interp.Array{Shape: shape}).Offset(position) }

func delinearized(n int64, shape []int64) []int64 {
	position := make([]int64, len(shape))
	for d, size := range slices.Backward(shape) {
		position[d], n = n%size, n/size
	}
	return position
}

func elementCount(t ir.Type) int64 {
	if v, ok := t.(*ir.VectorType); ok {
		return v.NumElements()
	}
	return 1
}

// canShapeCast reports whether a vector.shape_cast between the types is valid.
func canShapeCast(from, to ir.Type) bool {
	a, isVector := from.(*ir.VectorType)
	b, isVectorToo := to.(*ir.VectorType)
	return isVector && isVectorToo && a.NumElements() == b.NumElements() && countScalable(a) == countScalable(b)
}
