package llvm

import (
	"maps"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/datalayout"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/library"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// Members makes an array's values lists in a run.
func (t arrayType) Members() (int64, func(int64) ir.Type) {
	return t.length, func(int64) ir.Type { return t.elem }
}

// Members makes a struct's values lists in a run.
func (t *structType) Members() (int64, func(int64) ir.Type) {
	return int64(len(t.fields)), func(i int64) ir.Type { return t.fields[i] }
}

// Signature gives the type of a function in builtin terms.
func (t *functionType) Signature() *ir.FunctionType { return ir.Function(t.params, t.results()) }

// IsAddress makes the type's values pointers in a run.
func (pointerType) IsAddress() {}

func defineMeanings(d *ir.Dialect) {
	table := map[string]interp.Meaning{
		"mlir.constant": runConstant,
		"mlir.undef":    func(m *interp.Machine, op *ir.Op) interp.Value { return m.Undef(op.Type()) },
		"mlir.poison":   (*interp.Machine).PoisonResults,
		"mlir.zero":     func(m *interp.Machine, op *ir.Op) interp.Value { return m.Fill(op.Type(), interp.Zero) },
		"select":        interp.Select, "freeze": runFreeze, "bitcast": runBitcast,
		"extractvalue": func(m *interp.Machine, op *ir.Op) interp.Value {
			v := m.Get(op.Operand(0))
			for _, i := range op.IntsAttr("position") {
				v = v.(*interp.Array).Elems[i]
			}
			return v
		},
		"insertvalue": func(m *interp.Machine, op *ir.Op) interp.Value {
			return withMember(m, m.Get(op.Operand(0)), op.IntsAttr("position"), m.Get(op.Operand(1)))
		},
		"extractelement": atElement(func(_ *interp.Machine, _ *ir.Op, a *interp.Array, i int64) interp.Value {
			return a.Elems[i]
		}),
		"insertelement": atElement(func(m *interp.Machine, op *ir.Op, a *interp.Array, i int64) interp.Value {
			return withMember(m, a, []int64{i}, m.Get(op.Operand(1)))
		}),
		"shufflevector": runShuffle, "call": runCall, "invoke": runInvoke,
		"br":          func(m *interp.Machine, _ *ir.Op) interp.Value { return jump(m, 0) },
		"cond_br":     func(m *interp.Machine, op *ir.Op) interp.Value { return jump(m, 1+int(m.Int(op.Operand(0)))) },
		"switch":      runSwitch,
		"unreachable": interp.Unreachable,
		"intr.assume": func(m *interp.Machine, op *ir.Op) interp.Value {
			if !m.Bool(op.Operand(0)) {
				m.Undefined("%v is false", op.Operand(0))
			}
			return nil
		},
		"intr.trap": runTrap, "intr.ubsantrap": runTrap,
		"inline_asm": func(m *interp.Machine, op *ir.Op) interp.Value {
			if ir.IsEffectFree(op) {
				return m.Arbitrary(op.StringAttr("asm_string"))
			}
			return interp.Opaque(m, op)
		},
	}
	for name := range strings.FieldsSeq(`fence blocktag module_flags linker_options intr.dbg.declare
		intr.dbg.value intr.dbg.label
		intr.lifetime.start intr.lifetime.end intr.invariant.end intr.experimental.noalias.scope.decl`) {
		table[name] = interp.Nothing
	}
	for name := range strings.FieldsSeq(`addrspacecast intr.expect intr.expect.with.probability intr.ssa.copy
		intr.invariant.start intr.launder.invariant.group intr.strip.invariant.group intr.threadlocal.address`) {
		table[name] = interp.Forward
	}
	maps.Copy(table, arithmeticMeanings())
	maps.Copy(table, memoryMeanings())
	maps.Copy(table, intrinsicMeanings())
	maps.Copy(table, vectorMeanings())
	interp.Define(d, table)
	globalOp.Attach(interp.Globals.Attach(describeGlobal))
}

func runTrap(m *interp.Machine, _ *ir.Op) interp.Value {
	m.Abort("it traps")
	return nil
}

func jump(m *interp.Machine, successor int) interp.Value {
	m.Jump(successor)
	return nil
}

func runSwitch(m *interp.Machine, op *ir.Op) interp.Value {
	value := scalar.Int(m.Known(op.Operand(0)))
	cases := interp.Prepared(m, func() []ir.Attr { return control.CaseValues(op) })
	return jump(m, 1+slices.IndexFunc(cases, func(n ir.Attr) bool { return scalar.Int(n) == value }))
}

func runCall(m *interp.Machine, op *ir.Op) interp.Value {
	args := m.All(argumentsOf(op))
	if !isIndirect(op) {
		return library.Call(m, op.Attr("callee").(ir.SymbolRef), args)
	}
	if target := pointerIn(m, op.Operand(0)).Function(); target != nil {
		return library.Call(m, ir.SymbolRef{Name: target.SymbolName()}, args)
	}
	return m.Event(library.IndirectCall, append([]interp.Value{m.Get(op.Operand(0))}, args...))
}

// runInvoke never unwinds: a function that throws has no body here, and is taken to return.
func runInvoke(m *interp.Machine, op *ir.Op) interp.Value {
	result := runCall(m, op)
	m.Jump(0)
	return result
}

func runConstant(m *interp.Machine, op *ir.Op) interp.Value {
	compute := func() interp.Value { return constantIn(m, op.Attr("value"), op.Type()) }
	if isAggregate(op.Type()) {
		return compute()
	}
	return m.Keep(op.Type(), compute)
}

// constantIn returns the value of type t that an attribute stands for.
func constantIn(m *interp.Machine, a ir.Attr, t ir.Type) interp.Value {
	if n, ok := integerIn(a, t); ok {
		return interp.FromBits(t, n)
	}
	next := -1
	switch a := a.(type) {
	case ir.FloatAttr:
		if f, ok := t.(*ir.FloatType); ok {
			x, _ := a.Value.Convert(f.Format, apfloat.NearestEven)
			return ir.FloatAttr{Value: x}
		} else if ir.BitWidth(t) == a.Value.Format().Width() {
			return interp.FromBits(t, a.Value.Bits())
		}
	case ir.StringAttr:
		return m.Fill(t, func(ir.Type) interp.Value {
			next++
			return ir.IntOf(ir.I8, int64(a.Value[next]))
		})
	case *ir.DenseElements, ir.SparseElements, ir.ResourceElements:
		element := m.Elements(a)
		if parts, isComplex := element(0).(*interp.Array); isComplex {
			whole := element
			element = func(i int64) interp.Value {
				return whole(i / 2).(*interp.Array).Elems[i%int64(len(parts.Elems))]
			}
		}
		return m.Fill(t, func(t ir.Type) interp.Value {
			next++
			return constantIn(m, element(int64(next)), t)
		})
	case *ir.ArrayAttr:
		if isAggregate(t) {
			return m.Build([]int64{int64(len(a.Elems))}, func(at []int64) interp.Value {
				return constantIn(m, a.Elems[at[0]], memberAt(t, at[0]))
			})
		}
	case marker:
		if a == zero {
			return m.Fill(t, interp.Zero)
		}
		return m.Undef(t)
	}
	m.Unsupported("how its constant makes a %v is not built in", t)
	return nil
}

func withMember(m *interp.Machine, container interp.Value, path []int64, member interp.Value) interp.Value {
	if len(path) == 0 {
		return member
	}
	a := m.Copy(container.(*interp.Array))
	a.Elems[path[0]] = withMember(m, a.Elems[path[0]], path[1:], member)
	return a
}

// atElement is the meaning of an op on one element of a vector, which is poison if there is no such element.
func atElement(use func(m *interp.Machine, op *ir.Op, a *interp.Array, i int64) interp.Value) interp.Meaning {
	return func(m *interp.Machine, op *ir.Op) interp.Value {
		a := m.Array(op.Operand(0))
		i, known := m.Get(op.Named("position")).(ir.IntAttr)
		if !known || !i.Value.FitsUint64() || i.Value.Uint64() >= uint64(len(a.Elems)) {
			return m.PoisonResults(op)
		}
		return use(m, op, a, int64(i.Value.Uint64()))
	}
}

func runShuffle(m *interp.Machine, op *ir.Op) interp.Value {
	both, picks := slices.Concat(m.Array(op.Operand(0)).Elems, m.Array(op.Operand(1)).Elems), op.IntsAttr("mask")
	return m.Build(interp.ShapeOf(op.Type()), func(at []int64) interp.Value {
		if pick := picks[at[0]%int64(len(picks))]; pick >= 0 {
			return both[pick]
		}
		return interp.Poison
	})
}

func runFreeze(m *interp.Machine, op *ir.Op) interp.Value {
	return frozen(m, m.Get(op.Operand(0)), m.Fill(op.Type(), interp.Zero))
}

// frozen returns a value with the bits of zero, which is of its type, in place of those that are not definite.
func frozen(m *interp.Machine, v, zero interp.Value) interp.Value {
	if ir.Is[*interp.Array](v) {
		return m.Map([]interp.Value{v, zero}, func(in []interp.Value) interp.Value { return frozen(m, in[0], in[1]) })
	}
	if !interp.IsIndefinite(v) {
		return v
	}
	m.Caveat("what llvm.freeze makes of poison or undef may be any value")
	if partial, ok := v.(interp.Partial); ok && !ir.Is[interp.Pointer](zero) {
		return interp.FromBits(ir.TypeOf(zero), partial.Bits)
	}
	return zero
}

func runBitcast(m *interp.Machine, op *ir.Op) interp.Value {
	from, to, v := ir.ElemOf(op.Operand(0).Type()), ir.ElemOf(op.Type()), m.Get(op.Operand(0))
	elements := []interp.Value{v}
	if a, ok := v.(*interp.Array); ok {
		elements = a.Elems
	}
	if ir.IsScalar(from) && ir.IsScalar(to) {
		reorder := func(elements []interp.Value) []interp.Value { return inMemoryOrder(datalayout.At(op), elements) }
		elements = reorder(interp.Repack(reorder(elements), from, to))
	}
	if to == op.Type() {
		return elements[0]
	}
	return &interp.Array{Shape: interp.ShapeOf(op.Type()), Elems: elements}
}

// inMemoryOrder turns parts that come least significant first into the layout's order, or back.
func inMemoryOrder(l datalayout.Layout, parts []interp.Value) []interp.Value {
	if l.BigEndian() {
		parts = slices.Clone(parts)
		slices.Reverse(parts)
	}
	return parts
}
