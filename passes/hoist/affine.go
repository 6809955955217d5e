package hoist

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/affine"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// AffineLoops is --affine-loop-invariant-code-motion.
var AffineLoops = &pass.Pass{
	Name:     "affine-loop-invariant-code-motion",
	Summary:  "Moves invariant ops out of affine.for loops, loads and stores too if nothing else in the loop interferes.",
	Anchor:   "func.func",
	Patterns: func(*ir.Registry) []*rewrite.Pattern { return []*rewrite.Pattern{hoistAffine} },
	New: func(pass.Settings) (*pass.Instance, error) {
		return &pass.Instance{Local: true, Run: eachLoop(fromAffineLoop), Rules: inLoops(hoistAffine)}, nil
	},
}

func fromAffineLoop(rw *rewrite.Rewriter, loop *ir.Op) {
	if loop.Is(affine.For) {
		for op := range loop.Body().Ops() {
			rw.Try(hoistAffine, op)
		}
	}
}

var hoistAffine = &rewrite.Pattern{
	Name:    "HoistAffineInvariant",
	Summary: "An op that does the same in every iteration runs once, before the loop.",
	Kind:    rewrite.KindHoist,
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		loop := op.Parent()
		switch {
		case !loop.Is(affine.For):
			return rw.Decline("it does not lie directly in an affine.for")
		case op.Has(ir.Terminator):
			return rw.Decline("it ends the loop's body")
		}
		if varying := firstVarying(op, loop); varying != nil {
			return rw.Decline("%v is defined inside the loop, so it may differ in each iteration", varying)
		}
		trips, _ := affine.TripCount(loop)
		for inner := range op.PostOrder() {
			effects, known := ir.OwnEffects(inner)
			switch isAccess := slices.Contains(affineAccesses, inner.Def()); {
			case !isAccess && (!known || len(effects) > 0):
				return rw.Decline("%v", effect{op, inner})
			case isAccess:
				if other := interferingWith(inner, effects[0], loop); other != nil {
					return rw.Decline("%v in the loop may touch %v too", other, effects[0].On)
				}
				if trips == 0 && effects[0].Kind == ir.Writes {
					return rw.Decline("it writes %v, and the loop might never run", effects[0].On)
				}
				if trips == 0 && !staysInBounds(inner) {
					return rw.Decline("it may read past the bounds of %v, and the loop might never run", effects[0].On)
				}
			case trips == 0 && len(inner.Regions()) == 0 && !ir.IsSpeculatable(inner):
				return rw.Decline("%v, and the loop might never have run it", trap{op, inner})
			}
		}
		if v := poisonousControl(op); v != nil && trips == 0 {
			return rw.Decline(branchesOnPoison, v)
		}
		rw.MoveBefore(op, loop)
		return rewrite.Applied
	},
}

var affineAccesses = []*ir.OpDef{affine.Load, affine.Store, affine.VectorLoad, affine.VectorStore}

// staysInBounds reports whether an access is an affine.load of a fixed element of a static shape.
func staysInBounds(access *ir.Op) bool {
	if !access.Is(affine.Load) {
		return false
	}
	var inputs []int64
	for _, input := range access.Group("inputs") {
		n, known := ir.ConstantInt(input)
		if !known {
			return false
		}
		inputs = append(inputs, n)
	}
	at, ok := access.Attr("map").(ir.MapAttr).Map.Eval(inputs)
	inside := func(n, size int64) bool { return n >= 0 && n < size }
	return ok && slices.EqualFunc(at, ir.DimsOf(access.Named("memref").Type()).Shape, inside)
}

// interferingWith returns another op of the loop that may write what access touches, or read what it writes.
func interferingWith(access *ir.Op, own ir.Effect, loop *ir.Op) *ir.Op {
	buffer := bufferOf(own.On)
	mayAlias := func(v *ir.Value) bool {
		other := bufferOf(v)
		return ir.Is[*ir.MemRefType](v.Type()) && (other == nil || buffer == nil || other == buffer)
	}
	for other := range loop.PreOrder() {
		effects, known := ir.OwnEffects(other)
		conflicts := func(e ir.Effect) bool {
			return e.Kind != ir.Allocates && (e.Kind != ir.Reads || own.Kind == ir.Writes) && (e.On == nil || mayAlias(e.On))
		}
		// An op of unknown effects is taken to touch the buffers that it is given, and any global.
		unknown := !known && (slices.ContainsFunc(other.Operands(), mayAlias) || buffer == nil)
		if other != access && (unknown || slices.ContainsFunc(effects, conflicts)) {
			return other
		}
	}
	return nil
}

// bufferOf returns the allocation or function argument that a memref is a view of, or nil if that is not known.
// As in mlir-opt, a function's arguments are taken not to overlap.
func bufferOf(v *ir.Value) *ir.Value {
	for v.Op() != nil && v.Op().DialectName() == "memref" && v.Op().Has(ir.Pure) && v.Op().NumOperands() > 0 {
		v = v.Op().Operand(min(v.Index(), v.Op().NumOperands()-1))
	}
	if v.Op() == nil {
		if v.Block().IsEntry() && v.Block().Parent().Has(ir.FunctionLike) {
			return v
		}
		return nil
	}
	if effects, _ := ir.OwnEffects(v.Op()); slices.Contains(effects, ir.Effect{Kind: ir.Allocates, On: v}) {
		return v
	}
	return nil
}
