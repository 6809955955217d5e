package shapes

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func shapeIn(m *interp.Machine, v *ir.Value) []int64 {
	if a, ok := m.Known(v).(*interp.Array); ok {
		return a.Shape
	}
	return m.MemRef(v).Sizes
}

// RunDim is the meaning of a [Dim].
func RunDim(m *interp.Machine, op *ir.Op) interp.Value {
	shape, i := shapeIn(m, op.Operand(0)), m.Int(op.Operand(1))
	if i < 0 || i >= int64(len(shape)) {
		m.Undefined("the shape %v has no dimension %d", shape, i)
	}
	return interp.Index(shape[i])
}

// RunRank is the meaning of a [Rank].
func RunRank(m *interp.Machine, op *ir.Op) interp.Value {
	return interp.Index(int64(len(shapeIn(m, op.Operand(0)))))
}

// ExpandedIn returns the shape that an [ExpandShape] makes of another in a run.
func ExpandedIn(m *interp.Machine, op *ir.Op, collapsed []int64) []int64 {
	shape := OutputShape(op).In(m)
	m.CheckShape(shape, op.Type())
	if !slices.Equal(CollapsedIn(op, shape), collapsed) {
		m.Undefined("the shape %v is no expansion of %v", shape, collapsed)
	}
	return shape
}

// CollapsedIn returns the shape that the groups of op make of another in a run.
func CollapsedIn(op *ir.Op, expanded []int64) []int64 {
	return lists.Map(GroupsOf(op), func(group []int64) int64 { return interp.Count(expanded[group[0]:][:len(group)]) })
}
