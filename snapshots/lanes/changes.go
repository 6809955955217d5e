package lanes

import (
	"cmp"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
)

// valuesOf returns what an op, which may be nil, is about: its results and the vectors that a warp op gathers, or
// without those the vectors that it takes.
func valuesOf(op *ir.Op) []*ir.Value {
	switch {
	case op == nil:
		return nil
	case op.Is(gpu.Warp):
		return slices.Concat(op.Results(), op.Group("args"))
	case op.Has(ir.FunctionLike) && !op.Region(0).Empty():
		return lists.Filter(op.Body().Args(), isVector)
	case op.NumResults() > 0:
		return op.Results()
	}
	return lists.Filter(op.Operands(), isVector)
}

// changedValues picks the values that say most about what happened between two snapshots.
func changedValues(before, after snapshot) (was, is []*ir.Value) {
	made, erased := after.valuesNotIn(before), before.valuesNotIn(after)
	isWarpResult := func(v *ir.Value) bool { return v.DefinedBy(gpu.Warp) != nil }
	outside := lists.Filter(made, func(v *ir.Value) bool { return !isWarpResult(v) && !inWarpOp(v) })
	// A vector that was there before, and that a new op only takes, says less than one that is new.
	isFresh := func(v *ir.Value) bool { return isVector(v) && before.ops[after.ids[v.Op()]] == nil }
	is = firstOf(reduced(outside), lists.Filter(outside, isFresh), lists.Filter(outside, isVector),
		lists.Filter(made, isVector), outside, made)
	for _, v := range is[:min(len(is), mostHoldings)] {
		if source := before.sourceOf(v, after); source != nil && !slices.Contains(was, source) {
			was = append(was, source)
		}
	}
	// Of a vector that was yielded, how lane 0 held it says enough.
	isYielded := func(v *ir.Value) bool { return isWarpResult(v) && slices.Contains(erased, yieldedAs(v)) }
	was = firstOf(was, slices.DeleteFunc(lists.Filter(erased, isVector), isYielded))
	if len(is) == 0 {
		was = firstOf(was, erased)
	}
	// A step that only erases, or only makes scalars, says nothing of the lanes. The function's vectors still do.
	if len(is) == 0 || len(was) == 0 && len(lists.Filter(is, isVector)) == 0 {
		is = append(after.vectorsBeside(slices.Concat(is, was)), is...)
	}
	return was, is
}

// vectorsBeside returns the vectors of the function of the first of some values, or without one those of the module.
func (s snapshot) vectorsBeside(values []*ir.Value) (vectors []*ir.Value) {
	within := s.module
	if len(values) > 0 {
		within = cmp.Or(sameFunction(s.module, functionOf(values[0].Block().Parent())), within)
	}
	for op := range within.PreOrder() {
		vectors = append(vectors, lists.Filter(op.Results(), isVector)...)
	}
	return vectors
}

// valuesNotIn returns the values of the ops that another snapshot lacks, or has across a warp region's border.
func (s snapshot) valuesNotIn(other snapshot) (values []*ir.Value) {
	seen := map[*ir.Value]bool{}
	for op := range s.module.PreOrder() {
		same := other.ops[s.ids[op]]
		isNew := same == nil || same.NumResults() != op.NumResults()
		// One that only went along with its region, as in the lowering to a branch, has not changed lanes.
		moved := !isNew && op.NumResults() > 0 && other.ops[s.ids[op.Parent()]] != nil &&
			inWarpOp(same.Result(0)) != inWarpOp(op.Result(0))
		if s.ids[op] == 0 || !isNew && !moved {
			continue
		}
		for _, v := range valuesOf(op) {
			if !seen[v] {
				seen[v], values = true, append(values, v)
			}
		}
	}
	return values
}

// sourceOf returns the value in a warp region of this snapshot that became a value of a later one, or nil.
func (s snapshot) sourceOf(v *ir.Value, later snapshot) *ir.Value {
	if v.DefinedBy(gpu.Warp) != nil {
		v = yieldedAs(v)
	}
	if same := s.ops[later.ids[v.Op()]]; same != nil && v.Index() < same.NumResults() {
		return same.Result(v.Index())
	}
	// An op that leaves is made anew. The region used to yield one of its name, or with shuffles a reduction.
	function := sameFunction(s.module, functionOf(v.Block().Parent()))
	if function == nil || v.Op() == nil {
		return nil
	}
	var found *ir.Value
	for op := range function.PreOrder() {
		for _, result := range op.Results() {
			if !op.Is(gpu.Warp) || result.Type() != v.Type() || result.Unused() || yieldedAs(result).Op() == nil {
				continue
			}
			inner := yieldedAs(result)
			alike := inner.Op().Name() == v.Op().Name() || len(butterfly([]*ir.Value{v})) > 0 && isReduction(inner)
			if result.Name == v.Name && alike || found == nil && alike {
				found = inner
			}
		}
	}
	return found
}

// reduced returns the last of the values that ends a butterfly, if any does.
func reduced(values []*ir.Value) []*ir.Value {
	ends := lists.Filter(values, func(v *ir.Value) bool { return v.Op() != nil && len(butterfly([]*ir.Value{v})) > 0 })
	return ends[max(len(ends)-1, 0):]
}

// butterfly returns the offsets of the shuffles by which the first of the values that has any was reduced.
func butterfly(values []*ir.Value) []int64 {
	const mostRounds = 10
	offsets := []int64{}
	for _, v := range values {
		for own, offset := exchanged(v.Op()); own != nil && len(offsets) < mostRounds; {
			offsets = slices.Insert(offsets, 0, offset)
			own, offset = exchanged(own.Op())
		}
		if len(offsets) > 0 {
			break
		}
	}
	return offsets
}

// firstOf returns the first list that is not empty.
func firstOf(choices ...[]*ir.Value) []*ir.Value {
	for _, list := range choices {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

func isReduction(v *ir.Value) bool {
	return !isVector(v) && len(lists.Filter(v.Op().Operands(), isVector)) > 0
}

func inWarpOp(v *ir.Value) bool {
	op := v.Block().Parent()
	for op != nil && !op.Is(gpu.Warp) {
		op = op.Parent()
	}
	return op != nil
}
