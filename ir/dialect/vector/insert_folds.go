package vector

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var insertConstant = rewrite.Fold{
	Name:    "InsertIntoConstant",
	Summary: "A constant inserted into a constant gives a constant.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		dest, constant := f.Constants[1].(*ir.DenseElements)
		position, known := knownPosition(op)
		element := asElement(f.Constants[0], ir.ElemOf(op.Type()))
		part, isVector := f.Constants[0].(*ir.DenseElements)
		switch {
		case !constant || element == nil && !isVector:
			return f.Decline("its operands are not both constant numbers")
		case !known:
			return f.Decline(notKnown)
		case !mayCopy(op.Named("dest")):
			return f.Decline(tooLargeToCopy, op.Named("dest"))
		}
		elements, start := elementsOf(dest), linear(position, shapeOf(op.Type()))
		elements[start] = element
		if isVector {
			copy(elements[start:], elementsOf(part))
		}
		return f.Constant(constantOf(op.Type(), elements...))
	},
}

const tooLargeToCopy = "%v is scalable, or too large to make a changed copy of"

func mayCopy(constant *ir.Value) bool {
	n := elementCount(constant.Type())
	return !isScalable(constant.Type()) && (n <= mostCopiedElements || n <= mostElements && constant.HasOneUse())
}

var insertOverInsert = rules.After(Insert).At("dest").Fold("InsertOverInsert",
	"An insert hides an earlier one at the same position.",
	func(f *rewrite.Folding, op, earlier *ir.Op) rewrite.Result {
		if earlier == op || !slices.Equal(PositionOf(earlier), PositionOf(op)) {
			return f.Decline("%v does not come from an insert at the same position", op.Named("dest"))
		}
		return f.InPlace(func() { op.SetOperand(1, earlier.Named("dest")) })
	})

var insertToBroadcast = rewrite.Pattern{
	Name:    "InsertToBroadcast",
	Summary: "Inserting a vector that fills the destination only adds dimensions of size 1.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if !canShapeCast(op.Named("valueToStore").Type(), op.Type()) {
			return rw.Decline("%v is not a vector that fills the destination", op.Named("valueToStore"))
		}
		return become(rw, op, Broadcast, op.Named("valueToStore"))
	},
}

var insertChainToElements = rewrite.Pattern{
	Name:    "InsertChainFullyInitialized",
	Summary: "Inserts that together replace every element become one vector.from_elements.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		t := typeOf(op.Result(0))
		if t.Scalable != nil || t.NumElements() > maxElementResults {
			return rw.Decline("%v is scalable, or too large to list its elements", t)
		}
		for use := range op.Result(0).Uses() {
			if use.Owner().Is(Insert) && use.Index() == 1 {
				return rw.Decline("the chain of inserts goes on with %v", use.Owner())
			}
		}
		var chain []*ir.Op
		filled := map[int64]bool{}
		for insert := op; insert != nil; insert = insert.Named("dest").DefinedBy(Insert) {
			position, known := knownPosition(insert)
			if !known || insert != op && !insert.Result(0).HasOneUse() {
				return rw.Decline("%v has an unknown position or another use", insert)
			}
			if int64(len(filled)) < t.NumElements() {
				chain = append(chain, insert)
				for i := range elementCount(insert.Named("valueToStore").Type()) {
					filled[linear(position, t.Shape)+i] = true
				}
			}
		}
		if int64(len(filled)) < t.NumElements() {
			return rw.Decline("the inserts replace only %d of the %d elements", len(filled), t.NumElements())
		}
		elements := make([]*ir.Value, t.NumElements())
		for _, insert := range slices.Backward(chain) {
			copy(elements[linear(insert.IntsAttr("static_position"), t.Shape):],
				scalarsOf(rw, insert.Named("valueToStore")))
		}
		return become(rw, op, fromElements, elements...)
	},
}

// scalarsOf returns the elements of a vector, or a scalar itself.
func scalarsOf(rw *rewrite.Rewriter, v *ir.Value) []*ir.Value {
	if !isVector(v.Type()) {
		return []*ir.Value{v}
	}
	types := slices.Repeat([]ir.Type{typeOf(v).Elem}, int(typeOf(v).NumElements()))
	return rw.Create(&ir.State{Def: toElements, Operands: []*ir.Value{v}, Types: types}).Results()
}
