package memref

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

func sizesOf(maker *ir.Op) mixed.List {
	switch maker.Def() {
	case Alloc, alloca, byteView:
		return shapes.Sizes(maker)
	case subView, reinterpret:
		return shapes.SliceSizes(maker)
	}
	return nil
}

var dimOfCast = rewrite.Fold{
	Name: access.SkipCast.Name, Summary: access.SkipCast.Summary,
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if _, known := shapes.DimIndex(op); !known {
			return f.Decline("%v is not known to be a dimension of %v", op.Named("index"), op.Named("source"))
		}
		return access.SkipCast.Apply(f, op)
	},
}

var neverRead = rewrite.Pattern{
	Name:    "SimplifyDeadAlloc",
	Summary: "A buffer that is only written and freed is not needed.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		users := op.Result(0).Users()
		for _, user := range users {
			if !user.Is(dealloc) && (!user.Is(Store) || user.Named("value") == op.Result(0)) {
				return rw.Decline("%v uses the buffer", user)
			}
		}
		for _, user := range users {
			rw.Erase(user)
		}
		return rw.Erase(op)
	},
}

// mayUseStack reports whether something within op may allocate on the stack of op's own scope.
func mayUseStack(op *ir.Op) (may bool) {
	op.Walk(func(inner *ir.Op) bool {
		effects, known := ir.OwnEffects(inner)
		allocates := slices.ContainsFunc(effects, func(e ir.Effect) bool { return e.Kind == ir.Allocates })
		onHeap := inner.Is(Alloc) || inner.Is(realloc)
		may = may || inner != op && (!known || allocates && !onHeap)
		return inner == op || !inner.Has(ir.AllocationScope)
	})
	return may
}

// endsItsRegion reports whether only a terminator, or an unknown op that may be one, follows op in a region of one
// block.
func endsItsRegion(op *ir.Op) bool {
	last := op.Block().Last()
	return op.Next() == last && (last.Has(ir.Terminator) || last.Def().Dialect() == nil) &&
		op.ParentRegion().HasOneBlock()
}

var inlineScope = rewrite.Pattern{
	Name:    "AllocaScopeInliner",
	Summary: "A scope that allocates nothing, or ends where the scope around it does, is not needed.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if mayUseStack(op) && (!op.Parent().Has(ir.AllocationScope) || !endsItsRegion(op)) {
			return rw.Decline("it may allocate, and that memory would live longer without it")
		}
		return control.ReplaceByRegion(rw, op, op.Region(0))
	},
}

var hoistFromScope = rewrite.Pattern{
	Name:    "AllocaScopeHoister",
	Summary: "Stack buffers move out of a scope to the one around it, if both end together.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		outer := op
		for outer.Parent() != nil && endsItsRegion(outer) && !outer.Parent().Has(ir.AllocationScope) {
			outer = outer.Parent()
		}
		if outer == op || outer.Parent() == nil || !endsItsRegion(outer) {
			return rw.Decline("it does not lie, through other ops, at the very end of an allocation scope")
		}
		var movable []*ir.Op
		var risky *ir.Op
		for inner := range op.PostOrder() {
			switch {
			case !inner.Is(alloca) || slices.ContainsFunc(inner.Operands(), outer.Defines):
			case shapes.SizesTrap(inner) != "":
				risky = inner
			default:
				movable = append(movable, inner)
			}
		}
		if movable == nil && risky != nil {
			return rw.Decline("in %v, %s; %v", risky, shapes.SizesTrap(risky), departure.EarlyAlloca.With())
		}
		if movable == nil {
			return rw.Decline("it has no memref.alloca whose sizes are known outside")
		}
		for _, alloca := range movable {
			rw.MoveBefore(alloca, outer)
		}
		return rewrite.Applied
	},
}

var copyThroughCast = rewrite.Fold{
	Name:    "FoldCopyOfCast",
	Summary: "A copy can use the buffer behind a cast that only forgets.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		for i := range 2 {
			if source := morePrecise(op.Operand(i)); source != nil &&
				ir.CompatibleShapes(source.Type(), op.Operand(1-i).Type()) {
				return f.InPlace(func() { op.SetOperand(i, source) })
			}
		}
		return f.Decline("neither operand is a cast that only forgets sizes or strides")
	},
}

var emptyCopy = rules.Needless("FoldEmptyCopy", "Copying no elements does nothing.",
	"neither buffer is known to be empty", func(op *ir.Op) bool {
		return slices.Contains(typeOf(op.Named("source")).Shape, 0) ||
			slices.Contains(typeOf(op.Named("target")).Shape, 0)
	})

var selfCopy = rules.Needless("FoldSelfCopy", "Copying a buffer to itself does nothing.",
	"the source and the target differ", func(op *ir.Op) bool { return op.Named("source") == op.Named("target") })

var dimOfReshape = rules.After(reshape).Pattern("DimOfMemRefReshape",
	"A size of a reshaped buffer is read from the shape, right after the reshape.",
	func(rw *rewrite.Rewriter, op, maker *ir.Op) rewrite.Result {
		if !new(ir.Dominance).Available(op.Named("index"), maker) {
			return rw.Decline("%v is not a reshape at which %v is known already", op.Named("source"), op.Named("index"))
		}
		if _, known := shapes.DimIndex(op); !known && !runsWhenever(op, maker) {
			const reason = "%v may be no dimension where the size is not asked for; %v"
			return rw.Decline(reason, op.Named("index"), departure.EarlyShapeLoad.With(op.Named("index")))
		}
		rw.After(maker)
		return shapes.ReadSize(rw, op, Load, maker)
	})

// runsWhenever reports whether op is sure to run once an earlier op has.
func runsWhenever(op, earlier *ir.Op) bool {
	for op != nil && op != earlier && !ir.MayStop(op) {
		op = op.Prev()
	}
	return op == earlier
}
