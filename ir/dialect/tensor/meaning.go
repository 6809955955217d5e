package tensor

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func defineMeanings(d *ir.Dialect) {
	interp.Define(d, map[string]interp.Meaning{
		"empty": func(m *interp.Machine, op *ir.Op) interp.Value {
			return filled(m, op, m.Uninitialized(ir.ElemOf(op.Type())))
		},
		"splat": func(m *interp.Machine, op *ir.Op) interp.Value { return filled(m, op, m.Get(op.Operand(0))) },
		"from_elements": func(m *interp.Machine, op *ir.Op) interp.Value {
			return &interp.Array{Shape: interp.ShapeOf(op.Type()), Elems: m.Operands(op)}
		},
		"generate": func(m *interp.Machine, op *ir.Op) interp.Value {
			return m.Build(shapes.Sizes(op).In(m), func(at []int64) interp.Value { return computed(m, op, at) })
		},
		"extract": func(m *interp.Machine, op *ir.Op) interp.Value {
			return m.Element(m.Array(op.Operand(0)), m.Ints(op.Group("indices")))
		},
		"insert": func(m *interp.Machine, op *ir.Op) interp.Value {
			a := m.Copy(m.Array(op.Named("dest")))
			m.SetElement(a, m.Ints(op.Group("indices")), m.Get(op.Operand(0)))
			return a
		},
		"parallel_insert_slice": func(m *interp.Machine, op *ir.Op) interp.Value {
			m.Set(op.Named("dest"), runInsertSlice(m, op))
			return nil
		},
		"bitcast": func(m *interp.Machine, op *ir.Op) interp.Value {
			a := m.Array(op.Operand(0))
			m.CheckShape(a.Shape, op.Type())
			return &interp.Array{Shape: a.Shape, Elems: interp.Repack(a.Elems, ir.ElemOf(op.Operand(0).Type()),
				ir.ElemOf(op.Type()))}
		},
		"extract_slice": runExtractSlice, "insert_slice": runInsertSlice, "pad": runPad, "concat": runConcat,
		"gather": runGather, "scatter": runScatter, "dim": shapes.RunDim, "rank": shapes.RunRank,
		"cast":         reshaping(func(_ *interp.Machine, _ *ir.Op, shape []int64) []int64 { return shape }),
		"expand_shape": reshaping(shapes.ExpandedIn),
		"collapse_shape": reshaping(func(_ *interp.Machine, op *ir.Op, shape []int64) []int64 {
			return shapes.CollapsedIn(op, shape)
		}),
		"reshape": reshaping(func(m *interp.Machine, op *ir.Op, _ []int64) []int64 {
			return lists.Map(m.Array(op.Named("shape")).Elems, m.Number)
		}),
	})
}

func filled(m *interp.Machine, op *ir.Op, element interp.Value) interp.Value {
	return m.Build(shapes.Sizes(op).In(m), func([]int64) interp.Value { return element })
}

// computed returns the element that op's region gives for a position.
func computed(m *interp.Machine, op *ir.Op, at []int64) interp.Value {
	return m.Enter(op.Region(0), lists.Map(at, interp.Index)...)[0]
}

// reshaping is the meaning of an op that gives the elements of its source another shape.
func reshaping(reshape func(m *interp.Machine, op *ir.Op, shape []int64) []int64) interp.Meaning {
	return func(m *interp.Machine, op *ir.Op) interp.Value {
		a := m.Array(op.Operand(0))
		shape := reshape(m, op, a.Shape)
		if m.CheckShape(shape, op.Type()); interp.Count(shape) != int64(len(a.Elems)) {
			m.Undefined("it reshapes %v to %v", a.Shape, shape)
		}
		return &interp.Array{Shape: shape, Elems: a.Elems}
	}
}

// reducedShape returns the sizes of op's slice without those that the type of part drops.
func reducedShape(op *ir.Op, box mixed.Box, part *ir.Value) []int64 {
	dropped, _ := shapes.DroppedDims(op.IntsAttr("static_sizes"), shapes.Of(part).Shape)
	return shapes.Without(box.Sizes, dropped)
}

func runExtractSlice(m *interp.Machine, op *ir.Op) interp.Value {
	whole := m.Array(op.Operand(0))
	box := mixed.SliceOf(op).In(m).Inside(m, whole.Shape)
	part := m.Build(box.Sizes, func(at []int64) interp.Value { return m.Element(whole, box.Place(at)) })
	part.Shape = reducedShape(op, box, op.Result(0))
	return part
}

func runInsertSlice(m *interp.Machine, op *ir.Op) interp.Value {
	part, whole := m.Array(op.Operand(0)), m.Copy(m.Array(op.Named("dest")))
	box := mixed.SliceOf(op).In(m).Inside(m, whole.Shape)
	if !slices.Equal(part.Shape, reducedShape(op, box, op.Operand(0))) {
		m.Undefined("it puts the shape %v in a slice of %v", part.Shape, box.Sizes)
	}
	m.Spend(int64(len(part.Elems)))
	next := 0
	for at := range interp.Positions(box.Sizes) {
		m.SetElement(whole, box.Place(at), part.Elems[next])
		next++
	}
	return whole
}

func runPad(m *interp.Machine, op *ir.Op) interp.Value {
	source := m.Array(op.Operand(0))
	lows, highs := widthsOf(op)
	low, shape := lows.In(m), highs.In(m)
	for i, size := range source.Shape {
		if low[i] < 0 || shape[i] < 0 {
			m.Undefined("it pads by a negative amount")
		}
		shape[i] += low[i] + size
	}
	m.CheckShape(shape, op.Type())
	inner := make([]int64, len(shape))
	return m.Build(shape, func(at []int64) interp.Value {
		for i, n := range at {
			inner[i] = n - low[i]
		}
		if interp.Within(inner, source.Shape) {
			return source.At(inner)
		}
		return computed(m, op, at)
	})
}

func runConcat(m *interp.Machine, op *ir.Op) interp.Value {
	dim, shape := op.IntAttr("dim"), slices.Clone(m.Array(op.Operand(0)).Shape)
	shape[dim] = 0
	for _, input := range op.Operands() {
		part := m.Array(input).Shape
		if !slices.Equal(part[:dim], shape[:dim]) || !slices.Equal(part[dim+1:], shape[dim+1:]) {
			m.Undefined("the shape %v of %v does not match the others", part, input)
		}
		shape[dim] += part[dim]
	}
	m.CheckShape(shape, op.Type())
	return m.Build(shape, func(at []int64) interp.Value {
		at = slices.Clone(at)
		for i := 0; ; i++ {
			part := m.Array(op.Operand(i))
			if at[dim] < part.Shape[dim] {
				return part.At(at)
			}
			at[dim] -= part.Shape[dim]
		}
	})
}

// A selection is the slices of a tensor that a gather or scatter names by their coordinates.
type selection struct {
	whole, coordinates *interp.Array
	dims               []int64
	batch, slice       []int64 // the shape of the list, and of each slice
	picked             []bool
}

func selectionOf(m *interp.Machine, op *ir.Op, whole *interp.Array, dims string) selection {
	s := selection{whole: whole, coordinates: m.Array(op.Named("coordinates")), dims: op.IntsAttr(dims)}
	s.batch, s.slice, s.picked = s.coordinates.Shape[:len(s.coordinates.Shape)-1], slices.Clone(whole.Shape),
		make([]bool, len(whole.Shape))
	for _, dim := range s.dims {
		s.slice[dim], s.picked[dim] = 1, true
	}
	return s
}

// place returns where an element of the slices lies in the whole.
func (s selection) place(m *interp.Machine, at []int64) []int64 {
	place := slices.Clone(at[len(s.batch):])
	for i, dim := range s.dims {
		place[dim] = m.Number(s.coordinates.Elems[s.coordinates.Offset(at[:len(s.batch)])+int64(i)])
	}
	m.CheckBounds(place, s.whole.Shape)
	return place
}

func runGather(m *interp.Machine, op *ir.Op) interp.Value {
	s := selectionOf(m, op, m.Array(op.Operand(0)), "gather_dims")
	out := m.Build(slices.Concat(s.batch, s.slice), func(at []int64) interp.Value { return s.whole.At(s.place(m, at)) })
	if shapes.Of(op.Result(0)).Rank() < len(out.Shape) {
		out.Shape = slices.Concat(s.batch, shapes.Without(s.slice, s.picked))
	}
	return out
}

func runScatter(m *interp.Machine, op *ir.Op) interp.Value {
	s, parts := selectionOf(m, op, m.Copy(m.Array(op.Operand(1))), "scatter_dims"), m.Array(op.Operand(0))
	shape, written := slices.Concat(s.batch, s.slice), map[int64]bool{}
	if interp.Count(shape) != int64(len(parts.Elems)) {
		m.Undefined("it puts the shape %v in slices of %v", parts.Shape, shape)
	}
	m.Spend(int64(len(parts.Elems)))
	for at := range interp.Positions(shape) {
		place := s.place(m, at)
		cell := s.whole.Offset(place)
		if written[cell] {
			m.Undefined("it writes to %v twice, but its coordinates are marked unique", place)
		}
		s.whole.Elems[cell], written[cell] = parts.Elems[len(written)], true
	}
	return s.whole
}
