package memref

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func defineMeanings(d *ir.Dialect) {
	interp.Define(d, map[string]interp.Meaning{
		"alloc": runAlloc, "alloca": runAlloc, "realloc": runRealloc, "get_global": runGetGlobal, "copy": runCopy,
		"dealloc": func(m *interp.Machine, op *ir.Op) interp.Value {
			m.Free(m.MemRef(op.Operand(0)).Buffer)
			return nil
		},
		"alloca_scope": func(m *interp.Machine, op *ir.Op) interp.Value { return interp.Results(m.Enter(op.Region(0))...) },
		"load":         func(m *interp.Machine, op *ir.Op) interp.Value { return m.Load(addressIn(m, op)) },
		"store": func(m *interp.Machine, op *ir.Op) interp.Value {
			r, at := addressIn(m, op)
			m.Store(r, at, m.Get(op.Operand(0)))
			return nil
		},
		"atomic_rmw": runUpdate(func(m *interp.Machine, op *ir.Op, old interp.Value) interp.Value {
			return access.Combine(access.Keyword(op.Attr("kind")), old, m.Get(op.Operand(0)))
		}),
		"generic_atomic_rmw": runUpdate(func(m *interp.Machine, op *ir.Op, old interp.Value) interp.Value {
			return m.Enter(op.Region(0), old)[0]
		}),
		"extract_aligned_pointer_as_index": func(m *interp.Machine, op *ir.Op) interp.Value {
			return interp.Index(m.Address(interp.Pointer{Buffer: m.MemRef(op.Operand(0)).Buffer}))
		},
		"prefetch": interp.Nothing, "dma_start": interp.Opaque, "dma_wait": interp.Opaque,
		"dim": shapes.RunDim, "rank": shapes.RunRank, "extract_strided_metadata": runMetadata,
		"memory_space_cast": interp.Forward, "assume_alignment": interp.Forward, "distinct_objects": interp.Forward,
		"cast":    viewing(func(*interp.Machine, *ir.Op, *interp.MemRef) {}),
		"subview": viewing(runSubView), "reinterpret_cast": viewing(runReinterpret), "view": viewing(runByteView),
		"reshape": viewing(runReshape), "transpose": viewing(runTranspose),
		"expand_shape": viewing(runExpand), "collapse_shape": viewing(runCollapse),
	})
}

func addressIn(m *interp.Machine, op *ir.Op) (*interp.MemRef, []int64) {
	return m.MemRef(op.Named("memref")), m.Ints(op.Group("indices"))
}

func runAlloc(m *interp.Machine, op *ir.Op) interp.Value {
	return m.AllocateMemRef(op.Type().(*ir.MemRefType), shapes.Sizes(op).In(m))
}

func runRealloc(m *interp.Machine, op *ir.Op) interp.Value {
	t, old := op.Type().(*ir.MemRefType), m.MemRef(op.Operand(0))
	fresh := m.AllocateMemRef(t, mixed.Join(t.Shape, op.Group("size")).In(m))
	copyElements(m, old, fresh, []int64{min(old.Sizes[0], fresh.Sizes[0])})
	m.Free(old.Buffer)
	return fresh
}

func runGetGlobal(m *interp.Machine, op *ir.Op) interp.Value {
	name, t := op.Attr("name").(ir.SymbolRef), ir.DimsOf(op.Type())
	global := ir.LookupSymbol(op, name)
	buffer := m.Global(name.String(), t.Elem, t.NumElements(), global.Attr("constant") != nil, func() func(int64) interp.Value {
		switch initial := global.Attr("initial_value").(type) {
		case nil:
			return nil
		case *ir.DenseElements:
			return func(cell int64) interp.Value { return initial.At(int(cell)) }
		case ir.UnitAttr:
		default:
			m.Unsupported("the elements of %v are not dense", name)
		}
		return func(int64) interp.Value { return nil }
	})
	return &interp.MemRef{Buffer: buffer, Sizes: t.Shape, Strides: interp.RowMajor(t.Shape)}
}

func runCopy(m *interp.Machine, op *ir.Op) interp.Value {
	from, to := m.MemRef(op.Operand(0)), m.MemRef(op.Operand(1))
	if !slices.Equal(from.Sizes, to.Sizes) {
		m.Undefined("it copies the shape %v to %v", from.Sizes, to.Sizes)
	}
	copyElements(m, from, to, from.Sizes)
	return nil
}

func copyElements(m *interp.Machine, from, to *interp.MemRef, shape []int64) {
	for at := range interp.Positions(shape) {
		m.Store(to, at, m.Load(from, at))
	}
}

func runUpdate(update func(m *interp.Machine, op *ir.Op, old interp.Value) interp.Value) interp.Meaning {
	return func(m *interp.Machine, op *ir.Op) interp.Value {
		r, at := addressIn(m, op)
		old := m.Load(r, at)
		m.Store(r, at, update(m, op, old))
		return old
	}
}

func runMetadata(m *interp.Machine, op *ir.Op) interp.Value {
	r := m.MemRef(op.Operand(0))
	results := []interp.Value{&interp.MemRef{Buffer: r.Buffer, Packed: r.Packed, Shift: r.Shift}}
	for _, n := range slices.Concat([]int64{r.Offset}, r.Sizes, r.Strides) {
		results = append(results, interp.Index(n))
	}
	return interp.Results(results...)
}

// viewing is the meaning of an op that changes a copy of its source's view, which must then fit the result's type.
func viewing(change func(m *interp.Machine, op *ir.Op, view *interp.MemRef)) interp.Meaning {
	return func(m *interp.Machine, op *ir.Op) interp.Value {
		view, t := *m.MemRef(op.Operand(0)), op.Type().(*ir.MemRefType)
		change(m, op, &view)
		m.CheckShape(view.Sizes, t)
		strides, offset, ok := StridesOf(t)
		if !ok {
			return &view
		}
		if t.Layout == nil {
			strides = interp.RowMajor(view.Sizes)
		}
		fits := shapes.Compatible(offset, view.Offset)
		for i, stride := range strides {
			if stride == ir.Dynamic {
				strides[i] = view.Strides[i]
			}
			fits = fits && (view.Sizes[i] == 1 || strides[i] == view.Strides[i])
		}
		if !fits && interp.Count(view.Sizes) > 0 {
			m.Undefined("offset %d and strides %v do not fit %v", view.Offset, view.Strides, t)
		}
		view.Strides = strides
		return &view
	}
}

func runSubView(m *interp.Machine, op *ir.Op, view *interp.MemRef) {
	slice := mixed.SliceOf(op)
	box := slice.In(m).Inside(m, view.Sizes)
	for i, stride := range view.Strides {
		view.Offset += box.Offsets[i] * stride
		box.Strides[i] *= stride
	}
	full, reduced := sliceType(op.Operand(0).Type().(*ir.MemRefType), slice), op.Type().(*ir.MemRefType)
	dropped, ok := droppedDims(full, reduced)
	if !ok {
		dropped, _ = shapes.DroppedDims(full.Shape, reduced.Shape)
	}
	view.Sizes, view.Strides = shapes.Without(box.Sizes, dropped), shapes.Without(box.Strides, dropped)
}

func runReinterpret(m *interp.Machine, op *ir.Op, view *interp.MemRef) {
	box := mixed.SliceOf(op).In(m)
	view.Offset, view.Sizes, view.Strides = box.Offsets[0], box.Sizes, box.Strides
}

func runByteView(m *interp.Machine, op *ir.Op, view *interp.MemRef) {
	if view.Packed = ir.ElemOf(op.Type()); !ir.IsScalar(view.Packed) || ir.BitWidth(view.Packed)%8 != 0 {
		m.Unsupported("the bytes of a %v are not known", view.Packed)
	}
	view.Shift += m.Int(op.Named("shift"))
	view.Sizes = shapes.Sizes(op).In(m)
	view.Strides = interp.RowMajor(view.Sizes)
}

func runReshape(m *interp.Machine, op *ir.Op, view *interp.MemRef) {
	list := m.MemRef(op.Named("shape"))
	var sizes []int64
	for at := range interp.Positions(list.Sizes) {
		sizes = append(sizes, m.Number(m.Load(list, at)))
	}
	if interp.Count(sizes) != interp.Count(view.Sizes) {
		m.Undefined("it reshapes %v to %v", view.Sizes, sizes)
	}
	view.Sizes, view.Strides = sizes, interp.RowMajor(sizes)
}

func runTranspose(_ *interp.Machine, op *ir.Op, view *interp.MemRef) {
	order := op.Attr("permutation").(ir.MapAttr).Map
	view.Sizes, _ = order.Eval(view.Sizes)
	view.Strides, _ = order.Eval(view.Strides)
}

func runExpand(m *interp.Machine, op *ir.Op, view *interp.MemRef) {
	sizes := shapes.ExpandedIn(m, op, view.Sizes)
	strides := slices.Repeat([]int64{1}, len(sizes))
	for i, group := range shapes.GroupsOf(op) {
		stride := view.Strides[i]
		for _, dim := range slices.Backward(group) {
			strides[dim], stride = stride, stride*sizes[dim]
		}
	}
	view.Sizes, view.Strides = sizes, strides
}

func runCollapse(m *interp.Machine, op *ir.Op, view *interp.MemRef) {
	var strides []int64
	for _, group := range shapes.GroupsOf(op) {
		stride, count := view.Strides[group[len(group)-1]], int64(1)
		for _, dim := range slices.Backward(group) {
			if view.Sizes[dim] > 1 && count == 1 {
				stride = view.Strides[dim]
			} else if view.Sizes[dim] > 1 && count > 0 && view.Strides[dim] != stride*count {
				m.Undefined("the dimensions %v are not contiguous", group)
			}
			count *= view.Sizes[dim]
		}
		strides = append(strides, stride)
	}
	view.Sizes, view.Strides = shapes.CollapsedIn(op, view.Sizes), strides
}
