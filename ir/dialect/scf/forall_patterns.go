package scf

import (
	"math"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var constantControls = rewrite.Pattern{
	Name:    "ForallOpControlOperandsFolder",
	Summary: "Bounds and steps that are constants are written into the op.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		dims := dimensionsOf(op)
		for i := range dims {
			dims[i] = dimension(mixed.List(dims[i][:]).Folded(math.MinInt64))
		}
		if slices.Equal(dims, dimensionsOf(op)) {
			return rw.Decline("no operand among its bounds and steps is a constant")
		}
		setDimensions(rw, op, dims)
		return rewrite.Applied
	},
}

// writesTo returns the ops of the loop's terminator that write to a shared output.
func writesTo(shared *ir.Value) []*ir.Op {
	return slices.DeleteFunc(slices.Collect(shared.Block().Last().Body().Ops()),
		func(write *ir.Op) bool { return write.Named("dest") != shared })
}

var dropUnwrittenOutputs = rewrite.Pattern{
	Name:    "ForallOpIterArgsFolder",
	Summary: "A shared output that no thread writes, or whose result nothing uses, is no longer shared.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		shared, outputs := sharedArgs(op), op.Group("outputs")
		dropped := make([]bool, len(shared))
		for i, arg := range shared {
			dropped[i] = op.Result(i).Unused() || len(writesTo(arg)) == 0
		}
		if !slices.Contains(dropped, true) {
			return rw.Decline("every shared output is written, and its result used")
		}
		for i, arg := range shared {
			if !dropped[i] {
				continue
			}
			for _, write := range writesTo(arg) {
				rw.Erase(write)
			}
			rw.ReplaceUses(arg, outputs[i])
			rw.ReplaceUses(op.Result(i), outputs[i])
			rw.EraseArgs(op.Body(), func(other *ir.Value) bool { return other == arg })
		}
		rw.Modify(op, func() { op.SetGroup("outputs", shapes.Without(outputs, dropped)...) })
		keepResults(rw, op, func(v *ir.Value) bool { return dropped[v.Index()] })
		return rewrite.Applied
	},
}

var dropTrivialThreads = rewrite.Pattern{
	Name:    "ForallOpSingleOrZeroIterationDimsFolder",
	Summary: trivialDimsSummary,
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if mapping, ok := op.Attr(mappingAttr).(*ir.ArrayAttr); ok && len(mapping.Elems) > 0 {
			return rw.Decline("its dimensions are mapped to hardware")
		}
		dims := dimensionsOf(op)
		once := make([]bool, len(dims))
		for i, d := range dims {
			count, known := d.trips()
			if known && count == 0 {
				return rw.Replace(op, op.Group("outputs")...)
			}
			once[i] = known && count == 1
		}
		single := !slices.Contains(once, false)
		if !single && !slices.Contains(once, true) {
			return rw.Decline("no dimension is known to have at most one iteration")
		}
		for i, d := range dims {
			if once[i] {
				rw.ReplaceUses(op.Body().Arg(i), d[0].Materialize(rw))
			}
		}
		rw.EraseArgs(op.Body(), func(arg *ir.Value) bool { return arg.Index() < len(once) && once[arg.Index()] })
		setDimensions(rw, op, shapes.Without(dims, once))
		if single {
			return runOneThread(rw, op)
		}
		return rewrite.Applied
	},
}

// runOneThread replaces an scf.forall with no dimensions by its body.
func runOneThread(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	end, outputs := op.Body().Last(), op.Group("outputs")
	results := slices.Clone(outputs)
	rw.Before(end)
	for write := range end.Body().Ops() {
		update, _ := ir.As[ir.ParallelUpdate](write)
		state, i := write.State(), update.Dest.Value().Index()
		state.Def, state.Types = update.Sequential, []ir.Type{results[i].Type()}
		state.Operands[update.Dest.Index()] = results[i]
		results[i] = rw.Create(state).Result(0)
	}
	control.Inline(rw, op.Body(), op, outputs...)
	return rw.Replace(op, results...)
}

var constantThreadIndex = rewrite.Pattern{
	Name:    "ForallOpReplaceConstantInductionVar",
	Summary: "In a dimension with one iteration, the induction variable is the lower bound.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		changed := false
		for i, d := range dimensionsOf(op) {
			if count, known := d.trips(); known && count == 1 && !op.Body().Arg(i).Unused() {
				rw.ReplaceUses(op.Body().Arg(i), d[0].Materialize(rw))
				changed = true
			}
		}
		return rules.Outcome(rw, changed, "no induction variable that is used has just one value")
	},
}

var shareUncast = rewrite.Pattern{
	Name:    "FoldTensorCastOfOutputIntoForallOp",
	Summary: "A tensor that is cast to a vaguer type for the loop is shared in its own type, and cast inside.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		outputs, changed := op.Group("outputs"), false
		for i, arg := range sharedArgs(op) {
			source := shapes.MorePrecise(outputs[i])
			if source == nil || source.Type() == arg.Type() {
				continue
			}
			cast := outputs[i].Op().Def()
			outputs[i], changed = source, true
			writes := writesTo(arg)
			rw.AtStart(op.Body())
			retype(rw, cast, arg, source.Type())
			for _, write := range writes {
				rw.SetNamed(write, "dest", arg)
			}
			rw.After(op)
			retype(rw, cast, op.Result(i), source.Type())
		}
		if changed {
			rw.Modify(op, func() { op.SetGroup("outputs", outputs...) })
		}
		return rules.Outcome(rw, changed, "no shared output is a tensor.cast that forgets sizes")
	},
}
