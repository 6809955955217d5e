package warp

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/scf"
	"github.com/irexplorer/irexplorer/ir/dialect/vector"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var sinkExtract = rule{
	name:    "WarpOpExtract",
	summary: "The source is dealt out like the part extracted from it, and each lane extracts from its own share.",
	noun:    "a vector.extract",
	takes:   is(vector.Extract),
	yielded: func(r region, result int, op *ir.Op) rewrite.Result {
		source, cut := op.Named("source"), r.layout(result)
		whole := vectorType(source).Shape
		if len(whole) <= 1 {
			return r.decline("%v has fewer than two dimensions, which is a case for WarpOpExtractScalar", source)
		}
		operands := copies(op.Operands()...)
		if !cut.uniform() {
			operands[0] = shareOf(source, slices.Concat(whole[:len(whole)-len(cut.part)], cut.part))
		}
		return r.sinkCopy(result, op, operands)
	},
}

var sinkExtractScalar = rule{
	name:    "WarpOpExtractScalar",
	summary: "The lane that holds the element extracts it, and a shuffle hands it to all others.",
	noun:    "a vector.extract",
	takes:   is(vector.Extract),
	yielded: func(r region, result int, op *ir.Op) rewrite.Result {
		source, t := op.Named("source"), vectorType(op.Named("source"))
		switch {
		case t.Rank() > 1:
			return r.decline("%v has several dimensions, which is a case for WarpOpExtract", source)
		case op.Type() != t.Elem || hasPoisonIndex(op):
			return r.decline("it does not extract one element of %v", source)
		case t.Elem != ir.F32 && t.Elem != ir.I32:
			return r.decline("a shuffle moves f32 and i32, not %v", t.Elem)
		case t.Scalable != nil:
			return r.decline(scalableReason, source)
		case t.NumElements() == 1:
			return r.sink(result, copies(source), func(shares []*ir.Value) *ir.Value {
				return r.rw.Create(vector.ExtractAt(shares[0], make([]vector.Index, t.Rank())...)).Result(0)
			})
		case t.Shape[0]%r.lanes() != 0:
			return r.decline("%d elements do not divide among %d lanes, for %v", t.Shape[0], r.lanes(), source)
		}
		operands := copies(op.Operands()...)
		operands[0] = shareOf(source, []int64{t.Shape[0] / r.lanes()})
		return r.sink(result, operands, func(shares []*ir.Value) *ir.Value {
			owner, slot := r.locate(layoutOf(t, shares[0].Type(), r.lanes()), positionWith(op, shares[1:]))
			own := r.rw.Create(vector.ExtractAt(shares[0], slot...)).Result(0)
			return r.ShuffleFrom(r.rw, own, owner, r.lanes())
		})
	},
}

var sinkInsertScalar = rule{
	name:    "WarpOpInsertScalar",
	summary: "Only the lane that holds the place inserts the element.",
	noun:    "a vector.insert",
	takes:   is(vector.Insert),
	yielded: func(r region, result int, op *ir.Op) rewrite.Result {
		if dest := op.Named("dest"); vectorType(dest).Rank() > 1 {
			return r.decline("%v has several dimensions, which is a case for WarpOpInsert", dest)
		}
		return r.insert(result, op, true)
	},
}

var sinkInsert = rule{
	name:    "WarpOpInsert",
	summary: "Each lane inserts its share of the part or, if one lane holds the whole place, that lane alone does.",
	noun:    "a vector.insert",
	takes:   is(vector.Insert),
	yielded: func(r region, result int, op *ir.Op) rewrite.Result {
		if dest := op.Named("dest"); vectorType(dest).Rank() <= 1 {
			return r.decline("%v has fewer than two dimensions, which is a case for WarpOpInsertScalar", dest)
		}
		return r.insert(result, op, false)
	},
}

// insert takes out a vector.insert. The region yields the part first, or the destination, as in mlir-opt.
func (r region) insert(result int, op *ir.Op, destFirst bool) rewrite.Result {
	cut, depth := r.layout(result), len(vector.PositionOf(op))
	owners := int64(1) // how many ways the lanes split the dimensions that the position indexes
	for d := range depth {
		owners *= cut.parts(d)
	}
	operands := copies(op.Operands()...)
	operands[1].typ = r.op.Result(result).Type()
	switch {
	case cut.uniform():
	case hasPoisonIndex(op):
		return r.decline("its position is poison")
	case owners == 1:
		operands[0] = shareOf(op.Named("valueToStore"), cut.part[depth:])
	case owners != cut.lanes:
		return r.decline("the place lies on %d of the %d lanes, and %v can be dealt out only to all of them",
			cut.lanes/owners, cut.lanes, op.Named("valueToStore"))
	case vectorType(op.Named("dest")).Scalable != nil:
		return r.decline(scalableReason, op.Named("dest"))
	}
	if destFirst {
		slices.Reverse(operands[:2])
	}
	return r.sink(result, operands, func(shares []*ir.Value) *ir.Value {
		part, dest, position := shares[0], shares[1], positionWith(op, shares[2:])
		if destFirst {
			part, dest = dest, part
		}
		if owners == 1 {
			return r.rw.Create(vector.InsertAt(part, dest, position...)).Result(0)
		}
		owner, slot := r.locate(cut, position)
		choice := r.rw.Create(
			&ir.State{Def: scf.If, Operands: []*ir.Value{r.isLane(owner)}, Types: []ir.Type{dest.Type()}})
		r.rw.CreateBlock(choice.NamedRegion("thenRegion"))
		r.terminate(scf.Yield, r.rw.Create(vector.InsertAt(part, dest, slot...)).Result(0))
		r.rw.CreateBlock(choice.NamedRegion("elseRegion"))
		r.terminate(scf.Yield, dest)
		return choice.Result(0)
	})
}

func (r region) terminate(def *ir.OpDef, operands ...*ir.Value) {
	r.rw.Create(&ir.State{Def: def, Operands: operands})
}

func hasPoisonIndex(op *ir.Op) bool {
	return slices.Contains(vector.PositionOf(op), vector.Index{Static: vector.PoisonIndex})
}

// positionWith returns op's position with other dynamic indices.
func positionWith(op *ir.Op, dynamic []*ir.Value) []vector.Index {
	position := vector.PositionOf(op)
	for i := range position {
		if position[i].Value != nil {
			position[i].Value, dynamic = dynamic[0], dynamic[1:]
		}
	}
	return position
}

// locate computes the lane that holds a position, and where the position lies in that lane's share.
func (r region) locate(cut layout, position []vector.Index) (owner *ir.Value, slot []vector.Index) {
	lane := affine.Const(0)
	var symbols []*ir.Value
	for d, index := range position {
		e := affine.Const(index.Static)
		if index.Value != nil {
			e, symbols = affine.Symbol(len(symbols)), append(symbols, index.Value)
		}
		if cut.parts(d) > 1 {
			lane = lane.Mul(affine.Const(cut.parts(d))).Add(e.FloorDiv(affine.Const(cut.part[d])))
		}
	}
	if number, known := lane.Constant(); known {
		owner = arith.ConstIndex(r.rw, number)
	} else {
		owner = r.apply(lane, symbols...)
	}
	slot = slices.Clone(position)
	for d, index := range position {
		switch size := cut.part[d]; {
		case cut.parts(d) == 1:
		case size == 1:
			slot[d] = vector.Index{}
		case index.Value == nil:
			slot[d].Static %= size
		default:
			slot[d].Value = r.apply(affine.Symbol(0).Mod(affine.Const(size)), index.Value)
		}
	}
	return owner, slot
}
