package llvm

import (
	"cmp"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/datalayout"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/funclike"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/library"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func memoryMeanings() map[string]interp.Meaning {
	return map[string]interp.Meaning{
		"alloca": runAlloca,
		"load": func(m *interp.Machine, op *ir.Op) interp.Value {
			a := accessOf(m, op, op.Type())
			return m.Read(a.pointer(m, op.Operand(0)), a.Encoding)
		},
		"store": func(m *interp.Machine, op *ir.Op) interp.Value {
			a := accessOf(m, op, op.Operand(0).Type())
			m.Write(a.pointer(m, op.Operand(1)), a.Encoding, m.Get(op.Operand(0)))
			return nil
		},
		"intr.stacksave": func(m *interp.Machine, _ *ir.Op) interp.Value {
			return interp.Pointer{Offset: int64(m.StackTop())}
		},
		"intr.stackrestore": func(m *interp.Machine, op *ir.Op) interp.Value {
			if top := pointerIn(m, op.Operand(0)); top.Buffer == nil && top.Offset >= 0 {
				m.RestoreStack(int(top.Offset))
			}
			return nil
		},
		"mlir.addressof": func(m *interp.Machine, op *ir.Op) interp.Value {
			name := op.Attr("global_name").(ir.SymbolRef)
			if alias := m.Lookup(name); alias.Is(aliasOp) {
				return m.Call(alias, nil)[0]
			}
			return m.AddressOf(name)
		},
		"intr.ptrmask": formula(func(m *interp.Machine, _ *ir.Op, in []interp.Value) interp.Value {
			return m.PointerAt(m.Address(in[0].(interp.Pointer)) & m.Number(in[1]))
		}).meaning,
		"atomicrmw": runAtomicUpdate, "cmpxchg": runCompareExchange, "getelementptr": runGEP,
		"intr.memcpy": runCopy, "intr.memcpy.inline": runCopy, "intr.memmove": runCopy,
		"intr.memset": runFill, "intr.memset.inline": runFill,
	}
}

func pointerIn(m *interp.Machine, v *ir.Value) interp.Pointer { return m.Known(v).(interp.Pointer) }

// encodingOf returns how a type lies in memory, by a data layout.
func encodingOf(m *interp.Machine, l datalayout.Layout, t ir.Type) *interp.Encoding {
	if v, ok := t.(*ir.VectorType); ok {
		return interp.VectorEncoding(v, encodingOf(m, l, v.Elem))
	}
	if array, ok := t.(arrayType); ok {
		elem := encodingOf(m, l, array.elem)
		size := interp.Count([]int64{array.length, elem.Stride})
		member := func(i int64) (int64, *interp.Encoding) { return i * elem.Stride, elem }
		return &interp.Encoding{Type: t, Size: size, Stride: size, Shape: []int64{array.length}, Member: member}
	}
	footprint, sized := l.Of(t)
	if !sized {
		m.Unsupported("the size of %v is not known", t)
	}
	e := &interp.Encoding{Type: t, Size: footprint.Size(), Stride: footprint.Stride(), BigEndian: l.BigEndian()}
	if record, ok := t.(*structType); ok {
		places, _, _ := record.arrange(l)
		fields := lists.Map(record.fields, func(t ir.Type) *interp.Encoding { return encodingOf(m, l, t) })
		e.Shape = []int64{int64(len(fields))}
		e.Member = func(i int64) (int64, *interp.Encoding) { return places[i].offset, fields[i] }
	}
	return e
}

// alignmentOf returns the alignment that a type has unless an op says otherwise.
func alignmentOf(l datalayout.Layout, e *interp.Encoding) int64 {
	e = innermost(e)
	if footprint, ok := l.Of(e.Type); ok && !ir.Is[*ir.VectorType](e.Type) {
		return footprint.Align
	}
	return e.Stride & -e.Stride
}

// A typedAccess is how an op reads or writes a value.
type typedAccess struct {
	*interp.Encoding
	// stated is the op's alignment, or 0, and usual that of the type.
	stated, usual int64
}

func accessOf(m *interp.Machine, op *ir.Op, t ir.Type) typedAccess {
	return interp.Prepared(m, func() typedAccess {
		l := datalayout.At(op)
		e := encodingOf(m, l, t)
		return typedAccess{e, op.IntAttr("alignment"), alignmentOf(l, e)}
	})
}

// pointer returns an address, and holds it to the alignment that the access promises. Only of stack memory is it known
// whether it has the usual one.
func (a typedAccess) pointer(m *interp.Machine, v *ir.Value) interp.Pointer {
	p := pointerIn(m, v)
	if a.stated == 0 && p.Buffer != nil && p.Buffer.OnStack && p.Buffer.Elem == nil {
		m.PromiseAlignment(p, a.usual)
	}
	m.PromiseAlignment(p, a.stated)
	return p
}

func runAlloca(m *interp.Machine, op *ir.Op) interp.Value {
	a, count := accessOf(m, op, op.TypeAttr("elem_type")), m.Int(op.Operand(0))
	if count < 0 {
		m.Undefined("it allocates %d elements", count)
	}
	// Without an alignment a slot gets the preferred one, which for a number is its size.
	preferred := a.usual
	if elem := innermost(a.Encoding); elem.Member == nil {
		preferred = max(preferred, elem.Stride&-elem.Stride)
	}
	b := m.Allocate(interp.Count([]int64{count, a.Stride}), max(cmp.Or(a.stated, preferred), 1))
	m.Push(b)
	return interp.Pointer{Buffer: b}
}

// innermost returns the element of nested arrays.
func innermost(e *interp.Encoding) *interp.Encoding {
	for ir.Is[arrayType](e.Type) {
		_, e = e.Member(0)
	}
	return e
}

// A gepTerm is an index that is not constant, and the bytes that it counts in.
type gepTerm struct {
	index  *ir.Value
	stride int64
}

// A gepSum is the distance that an llvm.getelementptr moves.
type gepSum struct {
	constant int64
	terms    []gepTerm
}

func sumOf(m *interp.Machine, op *ir.Op) (sum gepSum) {
	l := datalayout.At(op)
	var t ir.Type = arrayType{elem: op.TypeAttr("elem_type")}
	for _, index := range indicesOf(op) {
		outer := t
		t = indexedIn(outer, index.Static)
		switch {
		case ir.Is[*structType](outer):
			place, sized := memberSpan(l, outer, index.Static)
			if !sized {
				m.Unsupported("the size of %v is not known", outer)
			}
			sum.constant += place.offset
		case index.Value != nil:
			sum.terms = append(sum.terms, gepTerm{index.Value, encodingOf(m, l, t).Stride})
		case index.Static != 0:
			sum.constant += index.Static * encodingOf(m, l, t).Stride
		}
	}
	return sum
}

func runGEP(m *interp.Machine, op *ir.Op) interp.Value {
	sum := interp.Prepared(m, func() gepSum { return sumOf(m, op) })
	operands := make([]interp.Value, 1+len(sum.terms))
	operands[0] = m.Get(op.Operand(0))
	for i, term := range sum.terms {
		operands[1+i] = m.Get(term.index)
	}
	return m.Map(operands, func(in []interp.Value) interp.Value {
		if slices.Contains(in, interp.Poison) {
			return interp.Poison
		}
		if slices.ContainsFunc(in, interp.IsIndefinite) {
			return m.Undef(pointer)
		}
		distance := sum.constant
		for i, term := range sum.terms {
			distance += m.Number(in[1+i]) * term.stride
		}
		return in[0].(interp.Pointer).Plus(distance)
	})
}

func describeGlobal(m *interp.Machine, op *ir.Op) interp.Global {
	t, linkage := op.TypeAttr("global_type"), keywordOf(op, "linkage")
	g := interp.Global{
		Size: unsizedGlobal, Align: max(op.IntAttr("alignment"), interp.HeapAlign),
		ReadOnly: op.Attr("constant") != nil,
		Exported: linkage != "private" && linkage != "internal",
	}
	g.Scratch = op.IntAttr("addr_space") != 0 && !g.Exported
	value, l := op.Attr("value"), datalayout.At(op)
	if footprint, sized := l.Of(t); op.Body() == nil && value == nil && (!sized || footprint.Size() == 0) {
		return g
	}
	e := encodingOf(m, l, t)
	if elem := innermost(e); ir.IsScalar(ir.ElemOf(elem.Type)) {
		g.Elem = elem
	}
	g.Size, g.Align = e.Stride, max(g.Align, alignmentOf(l, e))
	switch {
	case op.Body() != nil:
		g.Contents = func() interp.Filler { return m.Encode(m.Call(op, nil)[0], e).Filler() }
	case value != nil:
		g.Contents = func() interp.Filler { return m.Encode(constantIn(m, value, t), e).Filler() }
	case !g.Exported:
		g.Contents = func() interp.Filler { return nil }
	}
	return g
}

// unsizedGlobal is the size that is assumed for a global of another module, whose type here does not give one.
const unsizedGlobal = 1 << 16

func lengthIn(m *interp.Machine, op *ir.Op) int64 {
	if op.NumOperands() == 2 {
		return op.IntAttr("len")
	}
	return int64(scalar.Int(m.Known(op.Operand(2))).Uint64())
}

// alignedOperand returns a pointer, and holds it to the alignment that the operand's attributes promise.
func alignedOperand(m *interp.Machine, op *ir.Op, i int) interp.Pointer {
	p := pointerIn(m, op.Operand(i))
	if align, ok := funclike.AttrsAt(op, funclike.ArgAttrs, i).Get("llvm.align").(ir.IntAttr); ok {
		m.PromiseAlignment(p, align.Int64())
	}
	return p
}

func runCopy(m *interp.Machine, op *ir.Op) interp.Value {
	if n := lengthIn(m, op); n != 0 {
		library.Copy(m, alignedOperand(m, op, 0), alignedOperand(m, op, 1), n, op.Is(memmoveOp))
	}
	return nil
}

func runFill(m *interp.Machine, op *ir.Op) interp.Value {
	if n := lengthIn(m, op); n != 0 {
		m.SetBytes(alignedOperand(m, op, 0), n, m.Get(op.Operand(1)))
	}
	return nil
}
