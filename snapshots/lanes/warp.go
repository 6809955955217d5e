package lanes

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// mostLanes bounds the work on a warp size that no hardware has.
const mostLanes = 1024

// A warp is what is known of how the lanes run one function.
type warp struct {
	function *ir.Op
	size     int
	lane     *ir.Value // the lane's number, if the function still has it
	// varies has the bits of the lane's number on which a value may depend.
	varies  map[*ir.Value]int
	numbers map[*ir.Value]numbers
	layouts map[*ir.Value]layout // an empty one is of a value known to be uniform
	folder  *rewrite.Rewriter
}

// newWarp takes the size of the warp and the lane's number from the function's warp op, if it has one.
func newWarp(function *ir.Op, folder *rewrite.Rewriter) *warp {
	w := &warp{
		function: function, folder: folder,
		varies: map[*ir.Value]int{}, numbers: map[*ir.Value]numbers{}, layouts: map[*ir.Value]layout{},
	}
	if op := firstWarpOp(function); op != nil {
		w.size, w.lane = int(min(max(op.IntAttr("warp_size"), 1), mostLanes)), op.Named("laneid")
	}
	return w
}

// analyse finds out who holds what. The original, which may be nil, is the function before it was distributed.
func (w *warp) analyse(original *warp) {
	w.seedFromWarpOps()
	w.inherit(original)
	w.findWhatVaries()
	w.seedFromMemory()
	w.spreadLayouts()
	w.findWhatVaries() // of arguments that turned out to be parts
}

// counterpart returns the value of a function that is computed as a value of an earlier version of it was, or nil.
func counterpart(function *ir.Op, earlier *ir.Value) *ir.Value {
	for op := range function.PreOrder() {
		for _, v := range op.Operands() {
			if computedAlike(v, earlier, 8) {
				return v
			}
		}
	}
	return nil
}

func computedAlike(a, b *ir.Value, depth int) bool {
	x, y := a.Op(), b.Op()
	if a.Index() != b.Index() || (x == nil) != (y == nil) || depth == 0 {
		return false
	}
	if x == nil {
		return a.Block().IsEntry() && a.Block().Parent().Name() == b.Block().Parent().Name()
	}
	return x.Name() == y.Name() && slices.Equal(x.Attrs(), y.Attrs()) &&
		slices.EqualFunc(x.Operands(), y.Operands(), func(a, b *ir.Value) bool { return computedAlike(a, b, depth-1) })
}

// isLaneNumber reports whether a value counts up from lane to lane.
func (w *warp) isLaneNumber(v *ir.Value) bool {
	op := v.Op()
	return v == w.lane || op != nil && (op.Is(gpu.LaneID) || op.Name() == "gpu.thread_id" && isAlongX(op))
}

func isAlongX(op *ir.Op) bool {
	dimension, ok := op.Attr("dimension").(ir.EnumAttr)
	return ok && dimension.Value == 0
}

// findWhatVaries is a forward data-flow analysis, repeated until nothing changes.
func (w *warp) findWhatVaries() {
	const allBits = -1
	for changed := true; changed; {
		changed = false
		add := func(v *ir.Value, bits int) {
			changed = changed || bits&^w.varies[v] != 0
			w.varies[v] |= bits
		}
		for op := range w.function.PreOrder() {
			for _, v := range slices.Concat(op.Operands(), op.Results()) {
				isInput := v.Op() == nil || v.Op().Is(gpu.Warp) || v.Op().Has(ir.Unregistered)
				if w.isLaneNumber(v) || isInput && len(w.layouts[v]) > 0 {
					add(v, allBits)
				}
			}
			handedOver := map[*ir.Value]bool{}
			for from, to := range handovers(op) {
				add(to, w.varies[from])
				handedOver[from] = true
			}
			bits := w.resultBits(op, handedOver)
			for _, v := range op.Results() {
				add(v, bits)
			}
			if ir.Declares[ir.Loop](op) && !isHollow(op) {
				for _, v := range op.Body().Args() {
					add(v, bits)
				}
			}
		}
	}
}

// resultBits returns the bits of the lane's number that reach an op's results through the operands that it looks at.
func (w *warp) resultBits(op *ir.Op, handedOver map[*ir.Value]bool) (bits int) {
	if own, offset := exchanged(op); own != nil && offset&(offset-1) == 0 {
		return w.varies[own] &^ int(offset) // both lanes of a pair now have the same
	}
	if op.Is(gpu.Warp) || op.Has(ir.FunctionLike) {
		return 0
	}
	if shuffleMode(op) == gpu.ShuffleIdx {
		return w.varies[op.Named("offset")]
	}
	for _, v := range op.Operands() {
		if !handedOver[v] {
			bits |= w.varies[v]
		}
	}
	return bits
}

// isUniform reports whether no bit that tells two lanes of the warp apart reaches a value.
func (w *warp) isUniform(v *ir.Value) bool {
	for bit := 1; bit < w.size; bit *= 2 {
		if w.varies[v]&bit != 0 {
			return false
		}
	}
	return true
}

// handovers yields the values that an op passes on unchanged, each with the argument or result that receives it.
func handovers(op *ir.Op) func(yield func(from, to *ir.Value) bool) {
	return func(yield func(from, to *ir.Value) bool) {
		for i, block := range op.Successors() {
			for j, v := range op.SuccessorOperands(i) {
				if j < block.NumArgs() && !yield(v, block.Arg(j)) {
					return
				}
			}
		}
		holder := op
		if op.Has(ir.Terminator) && op.NumSuccessors() == 0 {
			holder = op.Parent()
		}
		flow := ir.RegionFlow.Of(holder.Def())
		if flow == nil || holder.Is(gpu.Warp) || isHollow(holder) {
			return
		}
		for _, transfer := range flow(holder, op, nil) {
			for i, use := range transfer.Sources {
				if !yield(use.Value(), transfer.Targets[i]) {
					return
				}
			}
		}
	}
}

// isHollow reports whether a pattern has moved an op's body elsewhere. MLIR leaves such an op for a later step to
// erase.
func isHollow(op *ir.Op) bool {
	return len(op.Regions()) > 0 && (op.Region(0).Empty() || op.Region(0).Entry().Last() == nil)
}

// shuffleMode is -1 for an op, which may be nil, that is no shuffle.
func shuffleMode(op *ir.Op) int {
	if op == nil || !op.Is(gpu.Shuffle) {
		return -1
	}
	return int(op.Attr("mode").(ir.EnumAttr).Value)
}

// exchanged recognises a round of a butterfly, in which a lane combines its own value with that of lane xor offset.
func exchanged(op *ir.Op) (own *ir.Value, offset int64) {
	if op == nil || op.NumOperands() != 2 || !op.Has(ir.Commutative) {
		return nil, 0
	}
	for i, v := range op.Operands() {
		if shuffle := v.Op(); shuffleMode(shuffle) == gpu.ShuffleXor && shuffle.Named("value") == op.Operand(1-i) {
			if offset, ok := ir.ConstantInt(shuffle.Named("offset")); ok {
				return op.Operand(1 - i), offset
			}
		}
	}
	return nil, 0
}

// numbers is an integer on each lane, or nil where that is unknown.
type numbers struct {
	byLane []int64
	// shifted is set if a number that is the same on all lanes, but not known, was taken to be 0.
	shifted bool
}

// numbersOf folds the ops that compute an integer, once for each lane.
func (w *warp) numbersOf(v *ir.Value) numbers {
	if known, ok := w.numbers[v]; ok {
		return known
	}
	w.numbers[v] = numbers{} // ends a cycle
	n := numbers{byLane: make([]int64, w.size)}
	constant, isConstant := ir.ConstantInt(v)
	switch {
	case v.Type() != ir.Index && !ir.IsSignlessInt(v.Type()):
		n.byLane = nil
	case w.isLaneNumber(v):
		for lane := range n.byLane {
			n.byLane[lane] = int64(lane)
		}
	case isConstant:
		n.byLane = slices.Repeat([]int64{constant}, w.size)
	case w.isUniform(v):
		n.shifted = true
	default:
		n = w.fold(v)
	}
	w.numbers[v] = n
	return n
}

func (w *warp) fold(v *ir.Value) (n numbers) {
	op := v.Op()
	if op == nil || len(op.Regions()) > 0 {
		return numbers{}
	}
	for lane := range w.size {
		var constants []ir.Attr
		for _, operand := range op.Operands() {
			given := w.numbersOf(operand)
			if given.byLane == nil {
				return numbers{}
			}
			n.shifted = n.shifted || given.shifted
			constants = append(constants, ir.IntOf(operand.Type(), given.byLane[lane]))
		}
		folded := w.folder.Evaluate(op, constants)
		if folded == nil {
			return numbers{}
		}
		result := folded[v.Index()].Constant
		if i := slices.Index(op.Operands(), folded[v.Index()].Value); i >= 0 {
			result = constants[i]
		}
		number, ok := result.(ir.IntAttr)
		if !ok {
			return numbers{}
		}
		n.byLane = append(n.byLane, number.Int64())
	}
	return n
}

// onLaneZero reports whether a value is in a warp region, or in the branch that such a region is lowered to.
func (w *warp) onLaneZero(v *ir.Value) bool {
	for region := v.Region(); region.Parent() != w.function; region = region.Parent().ParentRegion() {
		op := region.Parent()
		if op.Is(gpu.Warp) {
			return true
		}
		if op.Name() == "scf.if" && region.Index() == 0 {
			taken := w.numbersOf(op.Operand(0))
			isTrue := func(n int64) bool { return n != 0 }
			if taken.byLane != nil && !taken.shifted && isTrue(taken.byLane[0]) &&
				!slices.ContainsFunc(taken.byLane[1:], isTrue) {
				return true
			}
		}
	}
	return false
}

func (w *warp) holding(v *ir.Value) Holding {
	part := shapeOf(v)
	h := Holding{Value: v.String(), Type: ir.Sprint(v.Type()), Spread: PerLane, Whole: part, Part: part}
	switch l := w.layouts[v]; {
	case w.onLaneZero(v):
		h.Spread = LaneZero
	case len(l) > 0:
		h.Spread, h.Whole, h.layout = Distributed, l.whole(part), l
	case w.isUniform(v):
		h.Spread = Uniform
	}
	return h
}
