package warp

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	affineops "github.com/irexplorer/irexplorer/ir/dialect/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/memref"
	"github.com/irexplorer/irexplorer/ir/dialect/scf"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/ir/dialect/vector"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var lowerToIf = rule{
	name: "WarpOpToScfIfPattern",
	summary: "The region becomes an scf.if that lane 0 takes; values go in and out through shared memory, between " +
		"barriers.",
	whole: func(r region) rewrite.Result {
		body, yield, table := r.op.Body(), r.yield(), r.op.Enclosing(ir.SymbolTable)
		for _, v := range slices.Concat(r.op.Group("args"), body.Args(), yield.Operands(), r.op.Results()) {
			if isScalable(v.Type()) {
				return r.decline(scalableReason+"; %v", v, departure.WarpScalable.With())
			}
			if t := v.Type(); !ir.IsScalar(ir.ElemOf(t)) && !ir.Is[*ir.ComplexType](t) && !ir.Is[*ir.MemRefType](t) ||
				ir.Is[*ir.TensorType](t) {
				return r.decline("shared memory cannot hold %v, of type %v", v, t)
			}
		}
		if table == nil {
			return r.decline("no module is there to hold the buffers")
		}
		r.symbols.turnTo(table)
		r.fenceForLowering()
		rw := r.rw
		zero := arith.ConstIndex(rw, 0)
		guard := rw.Create(&ir.State{Def: scf.If, Operands: []*ir.Value{r.isLane(zero)}})
		rw.MoveRegion(r.op.Region(0), guard.NamedRegion("thenRegion"), nil)
		for i, arg := range body.Args() {
			rw.Before(guard)
			b := r.newBuffer(arg.Type(), zero)
			b.store(r.op.Group("args")[i])
			rw.AtStart(body)
			rw.ReplaceUses(arg, b.load(arg.Type()))
		}
		rw.Before(guard)
		if body.NumArgs() > 0 {
			r.Barrier(rw)
			rw.EraseArgs(body, func(*ir.Value) bool { return true })
		}
		results := r.op.Results()
		for i, v := range yield.Operands() {
			rw.Before(guard)
			b := r.newBuffer(v.Type(), zero)
			rw.Before(yield)
			b.store(v)
			rw.After(guard)
			results[i] = b.load(results[i].Type())
		}
		rw.After(guard)
		if len(results) > 0 {
			r.Barrier(rw)
		}
		rw.Before(yield)
		r.terminate(scf.Yield)
		rw.Erase(yield)
		return rw.Replace(r.op, results...)
	},
}

func (r region) newBuffer(t ir.Type, zero *ir.Value) buffer {
	memory := r.Allocate(r.rw, &r.symbols, t)
	r.buffers[memory] = true
	return buffer{r, memory, t, zero}
}

// A buffer is shared memory for one value, which lane 0 moves whole and the lanes move by shares.
type buffer struct {
	region
	memory *ir.Value
	whole  ir.Type
	zero   *ir.Value
}

func (b buffer) store(v *ir.Value) {
	t, ok := v.Type().(*ir.VectorType)
	if !ok {
		b.rw.Create(&ir.State{Def: memref.Store, Operands: []*ir.Value{v, b.memory, b.zero}})
		return
	}
	b.rw.Create(&ir.State{
		Def: vector.TransferWrite, Groups: [][]*ir.Value{{v}, {b.memory}, b.start(t), nil}, Attrs: inBounds(t),
	})
}

func (b buffer) load(as ir.Type) *ir.Value {
	t, ok := as.(*ir.VectorType)
	if !ok {
		return b.rw.Value(memref.Load, as, []*ir.Value{b.memory, b.zero})
	}
	start := b.start(t)
	padding := b.rw.Create(ub.Materialize(ub.PoisonAttr{}, t.Elem)).Result(0)
	return b.rw.Create(&ir.State{
		Def: vector.TransferRead, Groups: [][]*ir.Value{{b.memory}, start, {padding}, nil}, Types: []ir.Type{t},
		Attrs: inBounds(t),
	}).Result(0)
}

// start computes where in the buffer the lane's vector of type t lies.
func (b buffer) start(t *ir.VectorType) []*ir.Value {
	cut := layoutOf(b.whole, t, b.lanes())
	if cut.uniform() {
		return slices.Repeat([]*ir.Value{b.zero}, t.Rank())
	}
	start, _ := b.laneCoordinates(cut)
	for _, d := range cut.sharedDims() {
		offset := ir.MapAttr{Map: affine.NewMap(0, 1, affine.Symbol(0).Mul(affine.Const(cut.part[d])))}
		start[d] = b.rw.FoldedValue(affineops.Apply, ir.Index, start[d:d+1], ir.Named("map", offset))
	}
	return start
}

func inBounds(t *ir.VectorType) []ir.NamedAttr {
	return []ir.NamedAttr{
		ir.Named("permutation_map", ir.MapAttr{Map: affine.Identity(t.Rank())}),
		vector.InBoundsAttr(slices.Repeat([]bool{true}, t.Rank())),
	}
}
