package interp

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/apint"
)

// This file is the fast path of a nest. If the body is plain arithmetic on definite numbers and the maps are linear,
// the operands are unpacked into words once, each moves by a fixed step, and no value is made inside the loops.

// A Native computes an op on the bits of two numbers. Bits above the type's width do not matter.
type Native func(x, y uint64) uint64

// Natives gives the [Native] of an op, or nil if its type or flags need the general meaning.
var Natives = ir.NewHook[func(op *ir.Op) Native]()

// A kernel is a body that was compiled. Its first registers hold the block's arguments.
type kernel struct {
	registers []uint64
	steps     []nativeStep
	yields    []int
}

type nativeStep struct {
	compute   Native
	x, y, out int
}

// A stream is an operand as words.
type stream struct {
	words []uint64
	// The element at a point is at start plus each counter times its step.
	start int64
	steps []int64
}

// minNative is the number of points below which unpacking does not pay.
const minNative = 256

// runNatively runs the nest and reports true, or changes nothing.
func (n *nest) runNatively() bool {
	if Count(n.bounds) < minNative || n.Observe != nil && Count(n.bounds) < minNative*minNative || n.overlaps(false) {
		return false
	}
	k := n.compile()
	if k == nil {
		return false
	}
	streams := make([]stream, len(n.operands))
	for i := range streams {
		if !n.unpack(i, &streams[i]) {
			return false
		}
	}
	n.sweep(k, streams)
	outputs := make([]*Array, len(k.yields))
	for i := range outputs {
		if outputs[i] = n.pack(n.inputs+i, streams[n.inputs+i].words); outputs[i] == nil {
			return false
		}
	}
	for i, output := range outputs {
		if view, ok := n.operands[n.inputs+i].(*MemRef); ok {
			n.StoreAll(view, output)
		} else {
			n.operands[n.inputs+i] = output
		}
	}
	return true
}

func wordOf(v Value) (uint64, bool) {
	if !ir.Is[ir.IntAttr](v) && !ir.Is[ir.FloatAttr](v) {
		return 0, false
	}
	return Bits(v).Uint64(), Bits(v).Width() <= 64
}

// compile returns nil unless every op of the body is native.
func (n *nest) compile() *kernel {
	block := n.body.Entry()
	k, places, ok := &kernel{registers: make([]uint64, len(n.operands))}, map[*ir.Value]int{}, true
	for i, arg := range block.Args() {
		places[arg] = i
	}
	add := func(v *ir.Value, word uint64) int {
		places[v] = len(k.registers)
		k.registers = append(k.registers, word)
		return places[v]
	}
	register := func(v *ir.Value) int {
		if place, known := places[v]; known {
			return place
		}
		word, isWord := wordOf(n.Get(v))
		ok = ok && isWord
		return add(v, word)
	}
	for op := block.First(); op != block.Last(); op = op.Next() {
		find := Natives.Of(op.Def())
		if find == nil || hasFastMath(op) || find(op) == nil {
			return nil
		}
		x, y := register(op.Operand(0)), register(op.Operand(1))
		k.steps = append(k.steps, nativeStep{find(op), x, y, add(op.Result(0), 0)})
	}
	for _, v := range block.Last().Operands() {
		k.yields = append(k.yields, register(v))
	}
	if !ok {
		return nil
	}
	return k
}

// isLinear reports whether an expression is a sum of counters times constants.
func isLinear(e affine.Expr) bool {
	return !e.IsBinary() || (e.Kind() == affine.KindAdd || e.Kind() == affine.KindMul) && isLinear(e.LHS()) &&
		isLinear(e.RHS())
}

func (n *nest) unpack(operand int, s *stream) bool {
	s.steps = make([]int64, len(n.bounds))
	whole := &Array{Elems: n.operands[operand:][:1]}
	if shape, shaped := n.shape(operand); shaped {
		if !n.findSteps(operand, shape, s) {
			return false
		}
		block := n.body.Entry()
		if unread := operand >= block.NumArgs() || block.Arg(operand).Unused(); unread && n.covers(operand) {
			s.words = make([]uint64, len(n.NewArray(shape).Elems))
			return true
		}
		whole = n.tensorIn(n.operands[operand])
	}
	s.words = make([]uint64, len(whole.Elems))
	for i, element := range whole.Elems {
		word, ok := wordOf(element)
		if !ok {
			return false
		}
		s.words[i] = word
	}
	return true
}

// covers reports whether the loops reach every element of an operand.
func (n *nest) covers(operand int) bool {
	var loops []int
	for i := range n.maps[operand].NumResults() {
		e := n.maps[operand].Result(i)
		if e.Kind() != affine.KindDim || slices.Contains(loops, e.Position()) {
			return false
		}
		loops = append(loops, e.Position())
	}
	return true
}

// findSteps reports false unless an operand's map is linear and stays in bounds.
func (n *nest) findSteps(operand int, shape []int64, s *stream) bool {
	for i := range shape {
		if !isLinear(n.maps[operand].Result(i)) {
			return false
		}
	}
	whole, at := Array{Shape: shape}, make([]int64, len(n.bounds))
	origin := n.subscripts(operand, at)
	lowest, highest := slices.Clone(origin), slices.Clone(origin)
	s.start = whole.Offset(origin)
	for loop, bound := range n.bounds {
		at[loop] = 1
		next := n.subscripts(operand, at)
		at[loop] = 0
		s.steps[loop] = whole.Offset(next) - s.start
		for dim := range next {
			reach := (next[dim] - origin[dim]) * (bound - 1)
			lowest[dim], highest[dim] = lowest[dim]+min(reach, 0), highest[dim]+max(reach, 0)
		}
	}
	return Within(lowest, shape) && Within(highest, shape)
}

func (n *nest) sweep(k *kernel, streams []stream) {
	inner := len(n.bounds) - 1
	places, registers := make([]int64, len(streams)), k.registers
	for at := range Positions(n.bounds[:inner]) {
		for i, s := range streams {
			places[i] = s.start
			for loop, counter := range at {
				places[i] += counter * s.steps[loop]
			}
		}
		n.Spend(n.bounds[inner] * int64(1+len(k.steps)/4))
		for range n.bounds[inner] {
			for i := range streams {
				registers[i] = streams[i].words[places[i]]
			}
			for _, step := range k.steps {
				registers[step.out] = step.compute(registers[step.x], registers[step.y])
			}
			for i, from := range k.yields {
				streams[n.inputs+i].words[places[n.inputs+i]] = registers[from]
			}
			for i := range streams {
				places[i] += streams[i].steps[inner]
			}
		}
	}
}

// pack returns an output as a tensor, or nil if it holds a NaN, whose bits depend on the processor.
func (n *nest) pack(output int, words []uint64) *Array {
	shape, _ := n.shape(output)
	t := n.body.Entry().Last().Operand(output - n.inputs).Type()
	if !ir.IsScalar(t) || ir.BitWidth(t) > 64 {
		return nil
	}
	a := n.NewArray(shape)
	for i, word := range words {
		a.Elems[i] = FromBits(t, apint.FromUint64(ir.BitWidth(t), word))
		if x, isFloat := a.Elems[i].(ir.FloatAttr); isFloat && x.Value.IsNaN() {
			return nil
		}
	}
	return a
}
