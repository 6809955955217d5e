package memref

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func defineMeanings(d *ir.Dialect) {
	interp.Define(d, map[string]interp.Meaning{
		"alloc": runAlloc, "alloca": runAlloca, "realloc": runRealloc, "get_global": runGetGlobal, "copy": runCopy,
		"dealloc": func(m *interp.Machine, op *ir.Op) interp.Value {
			m.Free(m.MemRef(op.Operand(0)).Data)
			return nil
		},
		"alloca_scope": func(m *interp.Machine, op *ir.Op) interp.Value {
			return interp.Results(m.EnterScope(op.Region(0))...)
		},
		"load": access.Address(addressIn).Load, "store": access.Address(addressIn).Store,
		"atomic_rmw": runUpdate(func(m *interp.Machine, op *ir.Op, old interp.Value) interp.Value {
			return access.Combine(access.Keyword(op.Attr("kind")), old, m.Get(op.Operand(0)))
		}),
		"generic_atomic_rmw": runUpdate(func(m *interp.Machine, op *ir.Op, old interp.Value) interp.Value {
			return m.Enter(op.Region(0), old)[0]
		}),
		"extract_aligned_pointer_as_index": func(m *interp.Machine, op *ir.Op) interp.Value {
			return interp.Index(m.Address(m.MemRef(op.Operand(0)).Data))
		},
		"prefetch": interp.Nothing, "dma_start": interp.Opaque, "dma_wait": interp.Opaque,
		"dim": shapes.RunDim, "rank": shapes.RunRank, "extract_strided_metadata": runMetadata,
		"memory_space_cast": interp.Forward, "assume_alignment": runAssumeAlignment, "distinct_objects": runDistinct,
		"cast":    viewing(func(*interp.Machine, *ir.Op, *interp.MemRef) {}),
		"subview": viewing(runSubView), "reinterpret_cast": viewing(runReinterpret), "view": viewing(runByteView),
		"reshape": viewing(runReshape), "transpose": viewing(runTranspose),
		"expand_shape": viewing(runExpand), "collapse_shape": viewing(runCollapse),
	})
	Global.Attach(interp.Globals.Attach(describeGlobal))
}

func addressIn(m *interp.Machine, op *ir.Op) (*interp.MemRef, []int64) {
	type access struct {
		memref  *ir.Value
		indices []*ir.Value
		align   int64
	}
	a := interp.Prepared(m, func() access {
		return access{op.Named("memref"), op.Group("indices"), op.IntAttr("alignment")}
	})
	r, at := m.MemRef(a.memref), m.Subscripts(a.indices)
	if a.align > 1 {
		m.PromiseAlignment(r.At(at), a.align)
	}
	return r, at
}

// alignmentOf returns the alignment that an op asks for, or the least that its elements need.
func alignmentOf(op *ir.Op, elem *interp.Encoding) int64 {
	return max(op.IntAttr("alignment"), elem.Stride&-elem.Stride, 1)
}

func runAlloc(m *interp.Machine, op *ir.Op) interp.Value {
	r := m.AllocateMemRef(op.Type().(*ir.MemRefType), shapes.Sizes(op).In(m))
	r.Data.Buffer.Align = max(alignmentOf(op, r.Elem), interp.HeapAlign)
	return r
}

func runAlloca(m *interp.Machine, op *ir.Op) interp.Value {
	r := m.AllocateMemRef(op.Type().(*ir.MemRefType), shapes.Sizes(op).In(m))
	r.Data.Buffer.Align = alignmentOf(op, r.Elem.Innermost())
	m.Push(r.Data.Buffer)
	return r
}

func runAssumeAlignment(m *interp.Machine, op *ir.Op) interp.Value {
	m.PromiseAlignment(m.MemRef(op.Operand(0)).At(nil), op.IntAttr("alignment"))
	return m.Get(op.Operand(0))
}

func runDistinct(m *interp.Machine, op *ir.Op) interp.Value {
	for i, a := range op.Operands() {
		for _, b := range op.Operands()[:i] {
			if interp.Overlap(m.MemRef(a), m.MemRef(b)) {
				m.Undefined("%v and %v overlap", b, a)
			}
		}
	}
	return interp.Forward(m, op)
}

func runRealloc(m *interp.Machine, op *ir.Op) interp.Value {
	t, old := op.Type().(*ir.MemRefType), m.MemRef(op.Operand(0))
	fresh := m.AllocateMemRef(t, mixed.Join(t.Shape, op.Group("size")).In(m))
	fresh.Data.Buffer.Align = max(alignmentOf(op, fresh.Elem), interp.HeapAlign)
	for i := range min(old.Sizes[0], fresh.Sizes[0]) {
		m.Store(fresh, []int64{i}, m.Load(old, []int64{i}))
	}
	m.Free(old.Data)
	return fresh
}

func describeGlobal(m *interp.Machine, op *ir.Op) interp.Global {
	t := op.TypeAttr("type").(*ir.MemRefType)
	elem := interp.EncodingOf(t.Elem)
	g := interp.Global{
		Size: interp.Count([]int64{t.NumElements(), elem.Stride}), Align: max(alignmentOf(op, elem), interp.HeapAlign),
		Elem: elem, ReadOnly: op.Attr("constant") != nil, Exported: op.IsPublic(), Scratch: t.Space != nil &&
			!op.IsPublic(),
	}
	switch initial := op.Attr("initial_value"); {
	case initial == ir.Unit || initial == nil && g.Scratch:
		g.Contents = m.Unspecified
	case initial != nil:
		g.Contents = func() interp.Filler { return elem.Filler(0, m.Elements(initial)) }
	}
	return g
}

func runGetGlobal(m *interp.Machine, op *ir.Op) interp.Value {
	name, t := op.Attr("name").(ir.SymbolRef), op.Type().(*ir.MemRefType)
	view := &interp.MemRef{Elem: interp.EncodingOf(t.Elem), Sizes: t.Shape, Strides: interp.RowMajor(t.Shape)}
	if m.Lookup(name) != nil {
		view.Data = m.AddressOf(name)
		return view
	}
	size := interp.Count([]int64{t.NumElements(), view.Elem.Stride})
	view.Data = m.Undeclared(name, interp.Global{Size: size, Elem: view.Elem, Scratch: t.Space != nil})
	return view
}

func runCopy(m *interp.Machine, op *ir.Op) interp.Value {
	m.CopyMemRef(m.MemRef(op.Operand(0)), m.MemRef(op.Operand(1)))
	return nil
}

func runUpdate(update func(m *interp.Machine, op *ir.Op, old interp.Value) interp.Value) interp.Meaning {
	return func(m *interp.Machine, op *ir.Op) (old interp.Value) {
		r, at := addressIn(m, op)
		at = slices.Clone(at)
		m.Atomically(func() {
			old = m.Load(r, at)
			m.Store(r, at, update(m, op, old))
		})
		return old
	}
}

func runMetadata(m *interp.Machine, op *ir.Op) interp.Value {
	r := m.MemRef(op.Operand(0))
	numbers := lists.Map(slices.Concat([]int64{r.Offset}, r.Sizes, r.Strides), interp.Index)
	return interp.Results(append([]interp.Value{&interp.MemRef{Data: r.Data, Elem: r.Elem}}, numbers...)...)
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
	view.Data, view.Elem = view.Data.Plus(m.Int(op.Named("shift"))), interp.EncodingOf(ir.ElemOf(op.Type()))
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
	view.Sizes = shapes.ExpandedIn(m, op, view.Sizes)
	view.Strides = expandedStrides(view.Strides, view.Sizes, shapes.GroupsOf(op))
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
