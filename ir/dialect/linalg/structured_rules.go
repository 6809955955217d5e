package linalg

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/dialect/tensor"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

func attachStructuredRules(d *ir.Dialect) {
	shared, folds := rewrite.Patterns(skipTensorCasts, eraseEmptyNest, inferSizes), rewrite.Folds(skipMemRefCasts)
	for _, def := range d.Ops() {
		if def.Terminator != yield.Name {
			continue
		}
		def.Attach(shared)
		if !slices.Contains([]*ir.OpDef{mapOp, reduce, transpose, broadcast}, def) {
			def.Attach(folds)
		}
	}
	softmax.Attach(folds, rewrite.Patterns(skipTensorCasts))
	index.Attach(rewrite.Folds(counterOfOnePass))
	generic.Attach(rewrite.Patterns(rooted(tensor.Cast, castOutputFirst), eraseIdentity))
	copyOp.Attach(rewrite.Patterns(eraseSelfCopy))
	transpose.Attach(rewrite.Folds(sameOrder), rewrite.Patterns(transposeTwice, transposeFirst))
	broadcast.Attach(rewrite.Patterns(eraseIdentity, broadcastTwice))
}

// rooted returns a pattern of this dialect that is offered the ops of another.
func rooted(root *ir.OpDef, p rewrite.Pattern) rewrite.Pattern {
	p.Root = root
	return p
}

func castTo(rw *rewrite.Rewriter, v *ir.Value, t ir.Type) *ir.Value {
	return shapes.CastTo(rw, tensor.Cast, v, t)
}

// withOperands describes op with other operands, whose types its results follow. It has no body yet.
func withOperands(op *ir.Op, operands []*ir.Value) *ir.State {
	state := op.State()
	state.Operands = operands
	state.Types = ir.TypesOf(operands[len(operands)-op.NumResults():])
	return state
}

func placeholders(types []ir.Type) []*ir.Value {
	values := make([]*ir.Value, len(types))
	for i, t := range types {
		values[i] = ir.Placeholder(t)
	}
	return values
}

// verifyWith tells why op would be invalid with operands of these types, or returns nil.
func verifyWith(op *ir.Op, types []ir.Type) error {
	trial := ir.NewOp(withOperands(op, placeholders(types)))
	if len(op.Regions()) == 0 {
		return op.Def().Verify(trial)
	}
	trial.Region(0).Append(ir.NewBlock(ir.TypesOf(op.Body().Args())...))
	if err := op.Def().Verify(trial); err != nil {
		return err
	}
	return verifyStructured(trial)
}

const wouldBeInvalid = "with the other sizes in its types it would be invalid: it %v"

// retype replaces op by one whose operands have other sizes in their types, and casts the results back.
func retype(rw *rewrite.Rewriter, op *ir.Op, operands []*ir.Value) *ir.Op {
	retyped := rw.Create(withOperands(op, operands))
	for i, r := range op.Regions() {
		rw.MoveRegion(r, retyped.Region(i), nil)
	}
	results := retyped.Results()
	for i, result := range results {
		results[i] = castTo(rw, result, op.Result(i).Type())
	}
	rw.Replace(op, results...)
	return retyped
}

// behindCasts returns the operands, with each that is a cast replaced by what find gives, unless that is nil.
func behindCasts(op *ir.Op, find func(*ir.Value) *ir.Value) (operands []*ir.Value, changed bool) {
	operands = op.Operands()
	for i, operand := range operands {
		if source := find(operand); source != nil {
			operands[i], changed = source, true
		}
	}
	return operands, changed
}

var skipMemRefCasts = rewrite.Fold{
	Name:    "FoldMemRefCast",
	Summary: "An access through a cast can use the buffer that was cast.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		operands, changed := behindCasts(op, func(v *ir.Value) *ir.Value {
			if source := ir.Uncast(v); source != nil && ir.RankedMemRef.Allows(source.Type()) {
				return source
			}
			return nil
		})
		if !changed {
			return f.Decline("no operand is a cast of a memref of known rank")
		}
		if err := verifyWith(op, ir.TypesOf(operands)); err != nil {
			return f.Decline(wouldBeInvalid, err)
		}
		return f.InPlace(func() { op.SetOperands(operands) })
	},
}

const noVagueOperand = "no operand is a tensor.cast that only forgets sizes"

var skipTensorCasts = rewrite.Pattern{
	Name:    "FoldTensorCastProducerOp",
	Summary: "An op can use the tensor behind a cast that only forgets sizes.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		operands, changed := behindCasts(op, shapes.MorePrecise)
		if !changed {
			return rw.Decline(noVagueOperand)
		}
		types := ir.TypesOf(operands)
		if verifyWith(op, types) != nil { // The operands of some ops, such as a map, must agree in their types.
			types = sharedSizes(op, operands)
		}
		return castOperands(rw, op, operands, types)
	},
}

var castOutputFirst = rewrite.Pattern{
	Name:    "FoldTensorCastConsumerOp",
	Summary: "A cast that adds sizes to the result of a linalg op moves to that op's output.",
	Apply: func(rw *rewrite.Rewriter, cast *ir.Op) rewrite.Result {
		result := cast.Operand(0)
		op := result.Op()
		switch {
		case !ir.Declares[indexing](op):
			return rw.Decline("%v is not a result of a structured linalg op", result)
		case !shapes.Refines(cast.Type(), result.Type()):
			return rw.Decline("it forgets sizes of %v", result)
		case op.Block() != cast.Block() || !op.IsBefore(cast):
			return rw.Decline("it may not run whenever %v does", op)
		}
		for between := op; between != cast; between = between.Next() {
			if ir.MayStop(between) {
				return rw.Decline("%v may stop the program first; %v", between, departure.EarlyCast.With(between))
			}
		}
		output, types := op.NumOperands()-op.NumResults()+result.Index(), op.OperandTypes()
		types[output] = cast.Type()
		if verifyWith(op, types) != nil {
			types = sharedSizes(op, placeholders(types))
		}
		if err := verifyWith(op, types); err != nil {
			return rw.Decline(wouldBeInvalid, err)
		}
		if types[output] != cast.Type() {
			return rw.Decline("another operand of %v has more sizes in its type than the cast", op)
		}
		rw.Before(op)
		operands, position := op.Operands(), result.Index()
		for i, t := range types {
			operands[i] = castTo(rw, operands[i], t)
		}
		return rw.Replace(cast, retype(rw, op, operands).Result(position))
	},
}

var inferSizes = rewrite.Pattern{
	Name:    "InferStaticShapeOfOperands",
	Summary: "A size that one operand has in its type goes, by a cast, to the others that the same loop indexes.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if op.NumResults() == 0 {
			return rw.Decline("it works on memrefs")
		}
		for _, m := range mapsOf(op) {
			if !m.IsProjectedPermutation(false) {
				return rw.Decline("the map %v does more than pick loops", m)
			}
		}
		types := sharedSizes(op, op.Operands())
		if slices.Equal(types, op.OperandTypes()) {
			return rw.Decline("no operand has a size in its type that another lacks")
		}
		return castOperands(rw, op, op.Operands(), types)
	},
}

// sharedSizes returns the types of some operands for op, with each size that another has for the same loop.
func sharedSizes(op *ir.Op, operands []*ir.Value) []ir.Type {
	maps, types := mapsOf(op), ir.TypesOf(operands)
	bounds := slices.Repeat([]int64{ir.Dynamic}, maps.loops())
	for i, m := range maps {
		for dim, size := range shapeOf(operands[i]) {
			if e := m.Result(dim); e.Kind() == affine.KindDim && bounds[e.Position()] == ir.Dynamic {
				bounds[e.Position()] = size
			}
		}
	}
	for i, m := range maps {
		shape := slices.Clone(shapeOf(operands[i]))
		for dim, size := range shape {
			if e := m.Result(dim); e.Kind() == affine.KindDim && size == ir.Dynamic {
				shape[dim] = bounds[e.Position()]
			}
		}
		if len(shape) > 0 {
			types[i] = withShape(operands[i], shape)
		}
	}
	return types
}

// castOperands replaces op by one that has these operands, cast to these types.
func castOperands(rw *rewrite.Rewriter, op *ir.Op, operands []*ir.Value, types []ir.Type) rewrite.Result {
	if err := verifyWith(op, types); err != nil {
		return rw.Decline(wouldBeInvalid, err)
	}
	for i, t := range types {
		operands[i] = castTo(rw, operands[i], t)
	}
	retype(rw, op, operands)
	return rewrite.Applied
}

var eraseEmptyNest = rewrite.Pattern{
	Name:    "EraseDeadLinalgOp",
	Summary: "Loops over a memref with no elements do nothing.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		for i, operand := range op.Operands() {
			dim := slices.Index(shapeOf(operand), 0)
			if isMemRef(operand) && dim >= 0 && mapsOf(op)[i].Result(dim).Kind() == affine.KindDim {
				return rw.Erase(op)
			}
		}
		return rw.Decline("no loop runs over a dimension of a memref whose size is 0")
	},
}

var counterOfOnePass = rewrite.Fold{
	Name:    "FoldIndex",
	Summary: "The counter of a loop that runs once is 0.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if loop := op.IntAttr("dim"); loopBounds(op.Parent(), mapsOf(op.Parent()))[loop] != 1 {
			return f.Decline("loop %d is not known to run once", loop)
		}
		return f.Constant(ir.IntOf(ir.Index, 0))
	},
}

var eraseIdentity = rewrite.Pattern{
	Name:    "EraseIdentityLinalgOp",
	Summary: "An op that gives each element of an operand back in its place is that operand.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		maps, body := mapsOf(op), op.Body()
		if body.First() != body.Last() {
			return rw.Decline("its body does more than yield")
		}
		if len(slices.Compact(slices.Clone(maps))) != 1 {
			return rw.Decline("its operands have different maps")
		}
		var sources []*ir.Value
		for _, element := range body.Last().Operands() {
			if element.Op() != nil || element.Block() != body {
				return rw.Decline("it yields %v, which is no element of an operand", element)
			}
			sources = append(sources, op.Operand(element.Index()))
		}
		if op.NumResults() == 0 {
			if op.NumOperands() != 2 || len(sources) != 1 || op.Operand(0) != op.Operand(1) {
				return rw.Decline("it does not copy one memref to itself")
			}
			return rw.Erase(op)
		}
		if !maps[0].IsPermutation() {
			return rw.Decline("its map, %v, skips elements; %v", maps[0], departure.DiagonalCopy.With())
		}
		for i, source := range sources {
			from, ok := source.Type().(*ir.TensorType)
			to := op.Result(i).Type().(*ir.TensorType)
			if !ok || from.Encoding != to.Encoding || !ir.CompatibleShapes(from, to) {
				return rw.Decline("%v cannot be cast to %v", source, to)
			}
		}
		for i, source := range sources {
			sources[i] = castTo(rw, source, op.Result(i).Type())
		}
		return rw.Replace(op, sources...)
	},
}

var eraseSelfCopy = rewrite.Pattern{
	Name:    "EraseSelfCopy",
	Summary: "A copy of something to itself does nothing.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		input := op.Named("inputs")
		if input != op.Named("outputs") {
			return rw.Decline("its input and its output differ")
		}
		if isMemRef(input) {
			return rw.Erase(op)
		}
		return rw.Replace(op, input)
	},
}
