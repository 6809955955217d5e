package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
)

// A call of a function without a body is an event. It is recorded in the terms that the function had before any
// lowering, so that runs before and after can be compared.

// CInterface is the prefix of the functions that take memrefs as pointers to their descriptors.
const CInterface = "_mlir_ciface_"

// callOutside is the meaning of a call of a function without a body, whose declaration may be missing.
func (m *Machine) callOutside(name ir.SymbolRef, callee *ir.Op, args []Value) Value {
	if m.World == nil {
		m.Unsupported("%v has no body, and is not among the library functions that are built in", name)
	}
	if m.Declared == nil || callee == nil {
		return m.Event(name.String(), args)
	}
	plain, isInterface := strings.CutPrefix(name.Name, CInterface)
	if isInterface && m.Declared(name.Name) == nil && m.Declared(plain) != nil {
		return m.callInterface(plain, args)
	}
	original, lowered := m.Declared(name.Name), m.Signature(callee)
	if original == nil {
		m.Caveat(fmt.Sprintf("the input does not declare %v, and the compiler may know what it does", name))
	}
	if original == nil || original == lowered || len(args) != len(lowered.Inputs) {
		return m.Event(name.String(), args)
	}
	convention := NewConvention(original, lowered)
	if convention == nil {
		m.Unsupported("the type of %v has changed, and how its arguments correspond is not known", name)
	}
	return Results(convention.answer(m, args, func(args []Value) []Value {
		return m.event(name.String(), args, original.Results)
	})...)
}

// callInterface is the meaning of a call through a function's C interface, which is an event of that function.
func (m *Machine) callInterface(name string, args []Value) Value {
	original, symbol := m.Declared(name), ir.SymbolRef{Name: name}
	if len(args) != len(original.Inputs) || len(original.Results) != m.op.NumResults() {
		m.Unsupported("it takes the results of %v through memory", symbol)
	}
	args = slices.Clone(args)
	for i, t := range original.Inputs {
		if memory := memoryType(t); memory != nil {
			args[i] = m.Raise([]Value{m.Descriptor(memory, args[i].(Pointer))}, []ir.Type{memory}, t)
		} else {
			args[i] = m.assemble(args[i], nil, []ir.Type{t})[0]
		}
	}
	results := m.event(symbol.String(), args, original.Results)
	for i, t := range original.Results {
		results[i] = m.Lower(results[i], t, []ir.Type{m.op.Result(i).Type()})[0]
	}
	return Results(results...)
}
