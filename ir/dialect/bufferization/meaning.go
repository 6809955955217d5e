package bufferization

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/dialect/memref"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func defineMeanings(d *ir.Dialect) {
	interp.Define(d, map[string]interp.Meaning{
		"alloc_tensor": func(m *interp.Machine, op *ir.Op) interp.Value {
			if original := op.Named("copy"); original != nil {
				return m.Get(original)
			}
			element := m.Uninitialized(ir.ElemOf(op.Type()))
			return m.Build(shapes.Sizes(op).In(m), func([]int64) interp.Value { return element })
		},
		"dealloc_tensor": interp.Nothing,
		"to_tensor": func(m *interp.Machine, op *ir.Op) interp.Value {
			return m.Contents(m.MemRef(op.Named("buffer")))
		},
		"to_buffer": func(m *interp.Machine, op *ir.Op) interp.Value {
			// A tensor that came from a buffer has its buffer already.
			maker := op.Named("tensor").DefinedBy(toTensor)
			if maker != nil && alwaysFits(maker.Named("buffer"), op.Type()) {
				return m.Get(maker.Named("buffer"))
			}
			if interp.Prepared(m, func() bool { return hasWritableTwin(op) }) {
				m.Caveat("two buffers of one tensor may be the same")
			}
			return newBuffer(m, op, m.Array(op.Named("tensor")))
		},
		"clone": func(m *interp.Machine, op *ir.Op) interp.Value {
			if interp.Prepared(m, func() bool { return nextFree(op) != nil }) {
				m.Caveat("a clone may share its memory with the original")
			}
			return newBuffer(m, op, m.Contents(m.MemRef(op.Named("input"))))
		},
		"materialize_in_destination": runMaterialize,
		"dealloc":                    runDealloc,
	})
}

// alwaysFits reports whether a buffer can be cast to t, whatever its dynamic strides and offset turn out to be.
func alwaysFits(buffer *ir.Value, t ir.Type) bool {
	from, to := buffer.Type().(*ir.MemRefType), t.(*ir.MemRefType)
	if from == to {
		return true
	}
	if from.Unranked || !memref.CanCast(from, to) {
		return false
	}
	if to.Unranked {
		return true
	}
	strides, offset, isStrided := memref.StridesOf(from)
	wanted, wantedOffset, alsoStrided := memref.StridesOf(to)
	return isStrided && alsoStrided && shapes.KeepsStatic(append(wanted, wantedOffset), append(strides, offset))
}

// hasWritableTwin reports whether a write to op's buffer may show through another to_buffer of its tensor.
func hasWritableTwin(op *ir.Op) bool {
	isTwin := func(user *ir.Op) bool { return user != op && user.Is(toBuffer) }
	return op.Attr("read_only") == nil && slices.ContainsFunc(op.Named("tensor").Users(), isTwin)
}

func newBuffer(m *interp.Machine, op *ir.Op, contents *interp.Array) interp.Value {
	t := op.Type().(*ir.MemRefType)
	if t.Unranked {
		t = ir.MemRef(contents.Shape, t.Elem, nil, t.Space)
	}
	buffer := m.AllocateMemRef(t, contents.Shape)
	m.StoreAll(buffer, contents)
	return buffer
}

func runMaterialize(m *interp.Machine, op *ir.Op) interp.Value {
	source := m.Array(op.Named("source"))
	check := func(shape []int64) {
		if !slices.Equal(source.Shape, shape) {
			m.Undefined("it puts a tensor of the shape %v into %v", source.Shape, shape)
		}
	}
	if op.NumResults() > 0 {
		check(m.Array(op.Named("dest")).Shape)
		return source
	}
	dest := m.MemRef(op.Named("dest"))
	check(dest.Sizes)
	m.StoreAll(dest, source)
	return nil
}

func runDealloc(m *interp.Machine, op *ir.Op) interp.Value {
	owned, conditions := map[*interp.Buffer]bool{}, op.Group("conditions")
	var inOrder []interp.Pointer
	for i, v := range op.Group("memrefs") {
		if m.Bool(conditions[i]) {
			data := m.MemRef(v).Data
			owned[data.Buffer], inOrder = true, append(inOrder, data)
		}
	}
	var spared []interp.Value
	for _, v := range op.Group("retained") {
		spared = append(spared, ir.Bool(owned[m.MemRef(v).Data.Buffer]))
	}
	for _, v := range op.Group("retained") {
		delete(owned, m.MemRef(v).Data.Buffer)
	}
	for _, data := range inOrder {
		if owned[data.Buffer] {
			delete(owned, data.Buffer)
			m.Free(data)
		}
	}
	return interp.Results(spared...)
}
