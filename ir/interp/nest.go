package interp

import (
	"math"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
)

// A nest is a perfect nest of loops, whose body gets an element of each operand and gives one for each output.
type nest struct {
	*Machine
	body     *ir.Region
	bounds   []int64
	maps     []affine.Map
	operands []Value
	// inputs is how many of the operands are only read.
	inputs int
}

// Nest is the meaning of linalg.generic. The operands are tensors, memrefs or scalars, of which the last are the
// outputs, and each has a map from the loops' counters to its subscripts. It returns the outputs that are tensors.
func (m *Machine) Nest(body *ir.Region, maps []affine.Map, operands []Value, outputs int) (results []Value) {
	n := nest{Machine: m, body: body, maps: maps, operands: slices.Clone(operands), inputs: len(operands) - outputs}
	n.findBounds()
	n.noteOverlap()
	for i := n.inputs; i < len(operands); i++ {
		if tensor, ok := operands[i].(*Array); ok {
			n.operands[i] = m.Copy(tensor)
		}
	}
	if Count(n.bounds) > 0 && !n.runNatively() {
		n.run()
	}
	for i := n.inputs; i < len(operands); i++ {
		n.noteReduction(i)
		if ir.Is[*Array](operands[i]) {
			results = append(results, n.operands[i])
		}
	}
	return results
}

// NestIndex returns a counter of the [Machine.Nest] whose body is running.
func (m *Machine) NestIndex(loop int) Value { return Index(m.counters[loop]) }

// shape returns the sizes of an operand that has subscripts, and otherwise false.
func (n *nest) shape(operand int) ([]int64, bool) {
	switch v := n.operands[operand].(type) {
	case *MemRef:
		return v.Sizes, true
	case *Array:
		// A complex number is an array too.
		return v.Shape, len(v.Shape) == n.maps[operand].NumResults()
	}
	if n.maps[operand].NumResults() > 0 || operand >= n.inputs {
		n.Undefined("its operand %d is %s", operand, Format(n.operands[operand]))
	}
	return nil, false
}

// findBounds takes each loop's bound from the dimensions that it indexes directly, which must agree.
func (n *nest) findBounds() {
	if len(n.maps) == 0 {
		return
	}
	n.bounds = slices.Repeat([]int64{-1}, n.maps[0].NumDims())
	for i, indexing := range n.maps {
		shape, shaped := n.shape(i)
		for dim := 0; shaped && dim < len(shape); dim++ {
			e := indexing.Result(dim)
			if e.Kind() != affine.KindDim {
				continue
			}
			bound := &n.bounds[e.Position()]
			if *bound >= 0 && *bound != shape[dim] {
				n.Undefined("its operands give loop %d the sizes %d and %d", e.Position(), *bound, shape[dim])
			}
			*bound = shape[dim]
		}
	}
	if slices.Contains(n.bounds, -1) {
		n.Unsupported("no operand gives the size of loop %d", slices.Index(n.bounds, -1))
	}
}

// overlaps reports whether an output shares memory with another operand. It does no harm if the two have the same
// element at each point, and no other point has it.
func (n *nest) overlaps(harmfully bool) bool {
	for i := n.inputs; i < len(n.operands); i++ {
		out, inMemory := n.operands[i].(*MemRef)
		for j := 0; inMemory && j < i; j++ {
			other, ok := n.operands[j].(*MemRef)
			if !ok || !Overlap(out, other) {
				continue
			}
			if !harmfully || n.maps[i] != n.maps[j] || !sameView(out, other) || n.terms(i) > 1 {
				return true
			}
		}
	}
	return false
}

func (n *nest) noteOverlap() {
	if n.overlaps(true) {
		n.Caveat("loops over memrefs that overlap may run in any order")
	}
}

// terms is how many points of the loops go to each element of an output.
func (n *nest) terms(output int) int64 {
	shape, _ := n.shape(output)
	return Count(n.bounds) / max(Count(shape), 1)
}

// noteReduction lets an output be as inexact as reducing in another order would make it.
func (n *nest) noteReduction(output int) {
	arg := n.body.Entry().Last().Operand(output - n.inputs)
	if n.terms(output) < 2 || !ir.Is[*ir.FloatType](arg.Type()) {
		return
	}
	n.outcome.Inexact, n.outcome.Reordered = true, true
	if n.Leaning == Nearest {
		return
	}
	tensor, magnitude := n.tensorIn(n.operands[output]), 0.0
	for _, element := range tensor.Elems {
		if x, ok := element.(ir.FloatAttr); ok && x.Value.IsFinite() {
			magnitude = max(magnitude, math.Abs(x.Value.Float64()))
		}
	}
	moved := n.Reordered(tensor, n.terms(output), magnitude).(*Array)
	if view, ok := n.operands[output].(*MemRef); ok {
		n.StoreAll(view, moved)
	} else {
		n.operands[output] = moved
	}
}

// run interprets the body at each point.
func (n *nest) run() {
	outer, block := n.counters, n.body.Entry()
	args := make([]Value, block.NumArgs())
	for at := range Positions(n.bounds) {
		n.counters = at
		for i := range args {
			args[i] = Poison
			if !block.Arg(i).Unused() {
				args[i] = n.element(i, at)
			}
		}
		for i, result := range n.Enter(n.body, args...) {
			place := n.subscripts(n.inputs+i, at)
			if view, ok := n.operands[n.inputs+i].(*MemRef); ok {
				n.Store(view, place, result)
			} else {
				n.SetElement(n.operands[n.inputs+i].(*Array), place, result)
			}
		}
	}
	n.counters = outer
}

func (n *nest) subscripts(operand int, at []int64) []int64 {
	place, ok := n.maps[operand].Eval(at)
	if !ok {
		n.Undefined("the map of its operand %d divides by zero", operand)
	}
	return place
}

func (n *nest) element(operand int, at []int64) Value {
	if _, shaped := n.shape(operand); !shaped {
		return n.operands[operand]
	}
	if view, ok := n.operands[operand].(*MemRef); ok {
		return n.Load(view, n.subscripts(operand, at))
	}
	return n.Element(n.operands[operand].(*Array), n.subscripts(operand, at))
}
