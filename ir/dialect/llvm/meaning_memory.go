package llvm

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/datalayout"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func memoryMeanings() map[string]interp.Meaning {
	return map[string]interp.Meaning{
		"alloca": func(m *interp.Machine, op *ir.Op) interp.Value {
			count := m.Int(op.Operand(0))
			if count < 0 {
				m.Undefined("it allocates %d elements", count)
			}
			size := interp.Count([]int64{count, memoryAt(m, op).footprint(op.TypeAttr("elem_type")).Stride()})
			return interp.Pointer{Buffer: m.Allocate(ir.I8, size)}
		},
		"load": func(m *interp.Machine, op *ir.Op) interp.Value {
			mem := memoryAt(m, op)
			return mem.decode(m.ReadBytes(pointerIn(m, op.Operand(0)), mem.footprint(op.Type()).Size()), op.Type())
		},
		"store": func(m *interp.Machine, op *ir.Op) interp.Value {
			m.WriteBytes(pointerIn(m, op.Operand(1)), memoryAt(m, op).encode(m.Get(op.Operand(0)), op.Operand(0).Type()))
			return nil
		},
		"intr.stacksave": func(*interp.Machine, *ir.Op) interp.Value { return interp.Pointer{} },
		"atomicrmw":      runAtomicUpdate, "cmpxchg": runCompareExchange,
		"getelementptr": runGEP, "mlir.addressof": runAddressOf,
		"intr.memcpy": runCopy, "intr.memcpy.inline": runCopy, "intr.memmove": runCopy,
		"intr.memset": runFill, "intr.memset.inline": runFill,
	}
}

func pointerIn(m *interp.Machine, v *ir.Value) interp.Pointer { return m.Known(v).(interp.Pointer) }

// A memory turns values into bytes and back, by a data layout.
type memory struct {
	*interp.Machine
	layout datalayout.Layout
}

func memoryAt(m *interp.Machine, op *ir.Op) memory { return memory{m, datalayout.At(op)} }

func (m memory) footprint(t ir.Type) datalayout.Footprint {
	footprint, ok := m.layout.Of(t)
	if !ok {
		m.Unsupported("the size of %v is not known", t)
	}
	return footprint
}

// member returns where member i of an aggregate or a vector lies, and its type.
func (m memory) member(t ir.Type, i int64) (span, ir.Type) {
	if v, ok := t.(*ir.VectorType); ok {
		element := m.footprint(v.Elem)
		if element.Bits%8 != 0 {
			m.Unsupported("the elements of %v are not whole bytes", t)
		}
		return span{i * element.Size(), element.Size()}, v.Elem
	}
	place, _ := memberSpan(m.layout, t, i)
	return place, memberAt(t, i)
}

// inMemoryOrder turns parts that come least significant first into the layout's order, or back.
func inMemoryOrder(l datalayout.Layout, parts []interp.Value) []interp.Value {
	if l.BigEndian() {
		parts = slices.Clone(parts)
		slices.Reverse(parts)
	}
	return parts
}

func (m memory) encode(v interp.Value, t ir.Type) []interp.Value {
	size := m.footprint(t).Size()
	var bits apint.Int
	switch v := v.(type) {
	case *interp.Array:
		bytes := m.Build([]int64{size}, func([]int64) interp.Value { return m.Uninitialized(ir.I8) }).Elems
		for i, member := range v.Elems {
			place, memberType := m.member(t, int64(i))
			copy(bytes[place.offset:], m.encode(member, memberType))
		}
		return bytes
	case interp.Pointer:
		if size != 8 && v.Buffer != nil {
			m.Unsupported("its pointers are not 64 bits wide")
		}
		bits = apint.New(int(size)*8, m.Address(v))
	case ir.IntAttr, ir.FloatAttr:
		bits = interp.Bits(v).ZeroExtend(int(size) * 8)
	default:
		if !interp.IsPoison(v) {
			m.Unsupported("the bytes of a %v are not known", t)
		}
		return slices.Repeat([]interp.Value{interp.Poison}, int(size))
	}
	whole := intAttr(bits)
	return inMemoryOrder(m.layout, interp.Repack([]interp.Value{whole}, ir.TypeOf(whole), ir.I8))
}

func (m memory) decode(bytes []interp.Value, t ir.Type) interp.Value {
	if isAggregate(t) || ir.Is[*ir.VectorType](t) {
		shape := []int64{numMembers(t)}
		if !isAggregate(t) {
			shape = interp.ShapeOf(t)
		}
		return m.Build(shape, func(at []int64) interp.Value {
			place, memberType := m.member(t, at[0])
			return m.decode(bytes[place.offset:][:m.footprint(memberType).Size()], memberType)
		})
	}
	switch whole := interp.Repack(inMemoryOrder(m.layout, bytes), ir.I8, ir.Int(8*len(bytes)))[0]; {
	case interp.IsPoison(whole):
		return whole
	case ir.Is[pointerType](t):
		return m.PointerAt(int64(scalar.Int(whole).Uint64()))
	case ir.IsScalar(t):
		return interp.FromBits(t, scalar.Int(whole).Truncate(ir.BitWidth(t)))
	}
	m.Unsupported("the bytes of a %v are not known", t)
	return nil
}

func runGEP(m *interp.Machine, op *ir.Op) interp.Value {
	if ir.Is[*ir.VectorType](op.Type()) {
		m.Unsupported("it computes a vector of pointers")
	}
	if slices.ContainsFunc(m.All(op.Operands()), interp.IsPoison) {
		return interp.Poison
	}
	mem, p := memoryAt(m, op), pointerIn(m, op.Operand(0))
	var t ir.Type = arrayType{elem: op.TypeAttr("elem_type")}
	for _, index := range indicesOf(op) {
		if index.value != nil {
			index.number = m.Int(index.value)
		}
		if array, ok := t.(arrayType); ok {
			if t = array.elem; index.number != 0 {
				p.Offset += index.number * mem.footprint(t).Stride()
			}
			continue
		}
		var place span
		place, t = mem.member(t, index.number)
		p.Offset += place.offset
	}
	return p
}

// runAddressOf gives a function a buffer of no size, by whose name an indirect call finds it.
func runAddressOf(m *interp.Machine, op *ir.Op) interp.Value {
	name := op.Attr("global_name").(ir.SymbolRef)
	global, mem := ir.LookupSymbol(op, name), memoryAt(m, op)
	size, t := int64(0), ir.Type(nil)
	if global.Is(globalOp) {
		t = global.TypeAttr("global_type")
		size = mem.footprint(t).Size()
	} else if !global.Is(funcOp) {
		m.Unsupported("what %v stands for is not built in", name)
	}
	return interp.Pointer{Buffer: m.Global("@"+name.Name, ir.I8, size, global.Attr("constant") != nil, func() func(int64) interp.Value {
		var bytes []interp.Value
		switch {
		case t != nil && global.Body() != nil:
			bytes = mem.encode(m.Call(global, nil)[0], t)
		case t != nil && global.Attr("value") != nil:
			bytes = mem.encode(constantIn(m, global.Attr("value"), t), t)
		default:
			return nil
		}
		return func(cell int64) interp.Value { return bytes[cell] }
	})}
}

func lengthIn(m *interp.Machine, op *ir.Op) int64 {
	if op.NumOperands() == 2 {
		return op.IntAttr("len")
	}
	return int64(scalar.Int(m.Known(op.Operand(2))).Uint64())
}

func runCopy(m *interp.Machine, op *ir.Op) interp.Value {
	if n := lengthIn(m, op); n != 0 {
		m.WriteBytes(pointerIn(m, op.Operand(0)), m.ReadBytes(pointerIn(m, op.Operand(1)), n))
	}
	return nil
}

func runFill(m *interp.Machine, op *ir.Op) interp.Value {
	if n := lengthIn(m, op); n != 0 {
		m.WriteBytes(pointerIn(m, op.Operand(0)), m.Build([]int64{n}, func([]int64) interp.Value { return m.Get(op.Operand(1)) }).Elems)
	}
	return nil
}
