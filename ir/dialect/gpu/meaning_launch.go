package gpu

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/library"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// launchMeanings are those of the ops that start kernels and move their memory. The host and the device share one
// memory, and each op is done before the next starts, so tokens stand for nothing.
func launchMeanings() map[string]interp.Meaning {
	return map[string]interp.Meaning{
		"launch": onHost(runLaunch), "launch_func": onHost(runLaunchFunc), "wait": onHost(interp.Nothing),
		"host_register": interp.Nothing, "host_unregister": interp.Nothing, "set_default_device": interp.Nothing,
		"alloc": onHost(func(m *interp.Machine, op *ir.Op) interp.Value {
			const deviceAlign = 256
			view := m.AllocateMemRef(op.Type().(*ir.MemRefType), shapes.Sizes(op).In(m))
			view.Data.Buffer.Align = deviceAlign
			return view
		}),
		"dealloc": onHost(func(m *interp.Machine, op *ir.Op) interp.Value {
			m.Free(m.MemRef(op.Named("memref")).Data)
			return nil
		}),
		"memcpy": onHost(func(m *interp.Machine, op *ir.Op) interp.Value {
			m.CopyMemRef(m.MemRef(op.Named("src")), m.MemRef(op.Named("dst")))
			return nil
		}),
		"memset": onHost(func(m *interp.Machine, op *ir.Op) interp.Value {
			view := m.MemRef(op.Named("dst"))
			for at := range interp.Positions(view.Sizes) {
				m.Store(view, at, m.Get(op.Named("value")))
			}
			return nil
		}),
		"dynamic_shared_memory": func(m *interp.Machine, op *ir.Op) interp.Value {
			return m.PerBlock(nil, func() interp.Value { return onChip(m, op.Type(), []int64{m.Thread().SharedBytes}) })
		},
		"printf": func(m *interp.Machine, op *ir.Op) interp.Value {
			m.Print(library.Sprintf(m, op.StringAttr("format"), m.Operands(op)))
			return nil
		},
		"all_reduce": runAllReduce, "subgroup_reduce": runSubgroupReduce, "subgroup_broadcast": runBroadcast,
	}
}

// onHost adds its token to the result of an op that may be asynchronous.
func onHost(meaning interp.Meaning) interp.Meaning {
	return func(m *interp.Machine, op *ir.Op) interp.Value {
		if result := meaning(m, op); result != nil {
			return interp.Results(result, ir.Unit)
		}
		return ir.Unit
	}
}

// WarpSize is the number of lanes in a warp, where nothing gives another.
const WarpSize = 32

// launchOf returns the sizes that a launch gives.
func launchOf(m *interp.Machine, op *ir.Op) interp.Thread {
	sizes := func(l level) [3]int64 {
		sizes := [3]int64{1, 1, 1}
		for i, axis := range axes {
			if size := op.Named(l.operands + axis); size != nil {
				sizes[i] = m.Int(size)
			}
		}
		return sizes
	}
	t := interp.Thread{Grid: sizes(blocks), BlockSize: sizes(threads), Cluster: sizes(clusters), WarpSize: WarpSize}
	if bytes := op.Named("dynamicSharedMemorySize"); bytes != nil {
		t.SharedBytes = m.Int(bytes)
	}
	return t
}

func runLaunch(m *interp.Machine, op *ir.Op) interp.Value {
	m.Launch(launchOf(m, op), func(m *interp.Machine) {
		t := m.Thread()
		numbers := slices.Concat(t.Block[:], t.ID[:], t.Grid[:], t.BlockSize[:])
		for dim := range axes {
			numbers = append(numbers, t.Block[dim]/t.Cluster[dim])
		}
		var args []interp.Value
		for _, n := range append(numbers, t.Cluster[:]...)[:firstAttribution(op)] {
			args = append(args, interp.Index(n))
		}
		m.Enter(op.Region(0), append(args, attributedBuffers(m, op)...)...)
	})
	return nil
}

func runLaunchFunc(m *interp.Machine, op *ir.Op) interp.Value {
	name := op.Attr("kernel").(ir.SymbolRef)
	kernel, args := m.Lookup(name), m.All(op.Group("kernelOperands"))
	if !interp.HasBody(kernel) {
		m.Unsupported("the kernel %v has no body here", name)
	}
	given := ir.Function(ir.TypesOf(op.Group("kernelOperands")), nil)
	convention := interp.NewConvention(given, interp.SignatureOf(kernel))
	if convention == nil {
		m.Unsupported("how its arguments become those of %v is not known", name)
	}
	m.Launch(launchOf(m, op), func(m *interp.Machine) { m.CallBy(convention, kernel, args) })
	return nil
}

// attributedBuffers returns the workgroup and private buffers of a launch or a function, for one thread.
func attributedBuffers(m *interp.Machine, op *ir.Op) (buffers []interp.Value) {
	workgroup, private := Attributions(op)
	for _, v := range workgroup {
		buffers = append(buffers, m.PerBlock(v, func() interp.Value { return named(onChip(m, v.Type(), nil), v) }))
	}
	for _, v := range private {
		view := named(onChip(m, v.Type(), nil), v)
		m.Push(view.Data.Buffer)
		buffers = append(buffers, view)
	}
	return buffers
}

// onChip returns workgroup or private memory. Without sizes it has those of its type.
func onChip(m *interp.Machine, t ir.Type, sizes []int64) *interp.MemRef {
	if sizes == nil {
		sizes = ir.DimsOf(t).Shape
	}
	const chipAlign = 128
	view := m.AllocateMemRef(t.(*ir.MemRefType), sizes)
	view.Data.Buffer.Align = chipAlign
	return view
}

func named(view *interp.MemRef, v *ir.Value) *interp.MemRef {
	view.Data.Buffer.Name = "%" + v.Name
	return view
}

// combine reduces the offers of the lanes that run op.
func combine(m *interp.Machine, op *ir.Op, offers []interp.Value) interp.Value {
	offers = slices.DeleteFunc(slices.Clone(offers), func(v interp.Value) bool { return v == nil })
	if op.Attr("op") == nil {
		total := offers[0]
		for _, offer := range offers[1:] {
			total = m.Reordered(m.Call(op, []interp.Value{total, offer})[0], 2, 0)
		}
		return total
	}
	kind := access.KeywordFor(reductionKind(op), ir.ElemOf(op.Type()))
	return m.Map(offers, func(numbers []interp.Value) interp.Value { return access.Reduce(m, kind, numbers) })
}

// runAllReduce has the first thread that runs it do the work.
func runAllReduce(m *interp.Machine, op *ir.Op) interp.Value {
	offers := m.Barrier(m.Get(op.Named("value")))
	first := slices.IndexFunc(offers, func(v interp.Value) bool { return v != nil })
	total := interp.Poison
	if lane, _ := m.Lane(); lane == first {
		m.Atomically(func() { total = combine(m, op, offers) })
	}
	return m.Exchange(total)[first]
}

func runSubgroupReduce(m *interp.Machine, op *ir.Op) interp.Value {
	lane, offers := exchange(m, m.Thread().WarpSize, m.Get(op.Named("value")), false)
	m.Meet()
	if size := int(op.IntAttr("cluster_size")); size > 0 {
		stride, all := int(op.IntAttr("cluster_stride")), offers
		offers = nil
		for other := lane - lane%(size*stride) + lane%stride; len(offers) < size && other < len(all); other += stride {
			offers = append(offers, all[other])
		}
	}
	return combine(m, op, offers)
}

func runBroadcast(m *interp.Machine, op *ir.Op) interp.Value {
	_, offers := exchange(m, m.Thread().WarpSize, m.Get(op.Named("src")), false)
	m.Meet()
	from := int64(slices.IndexFunc(offers, func(v interp.Value) bool { return v != nil }))
	if lane := op.Named("lane"); lane != nil {
		from = m.Int(lane)
	}
	if from < 0 || from >= int64(len(offers)) || offers[from] == nil {
		return m.PoisonResults(op)
	}
	return offers[from]
}
