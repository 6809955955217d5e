package interp

import (
	"cmp"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// A SignatureType is a dialect's own type of functions.
type SignatureType interface{ Signature() *ir.FunctionType }

// SignatureOf returns the type of a function, with or without a body. A module takes and gives nothing.
func SignatureOf(function *ir.Op) *ir.FunctionType {
	t, _ := function.Attr("function_type").(ir.TypeAttr)
	switch t := t.Type.(type) {
	case *ir.FunctionType:
		return t
	case SignatureType:
		return t.Signature()
	}
	return ir.Function(nil, nil)
}

// A Convention is how a lowered function takes the arguments and gives the results of the original.
type Convention struct {
	original, lowered *ir.FunctionType
	// inputs has the lowered types of each original argument, and then of each result that is now an argument.
	inputs [][]ir.Type
	// filled tells the results that are written to a memref which the caller passes.
	filled []bool
	// outputs has the lowered type of each other result. If there are several, they may be packed in one aggregate.
	outputs []ir.Type
}

// NewConvention relates two types of a function, or returns nil if no way to do so is sure.
func NewConvention(original, lowered *ir.FunctionType) *Convention {
	for _, barePointers := range [...]bool{false, true} {
		c := &Convention{original: original, lowered: lowered}
		if c.match(barePointers) {
			return c
		}
	}
	return nil
}

func (c *Convention) match(barePointers bool) bool {
	rest := c.lowered.Inputs
	take := func(t ir.Type) bool {
		n := 1
		if memory := memoryType(t); memory != nil && len(rest) > 0 && memoryType(rest[0]) == nil && !barePointers {
			if n = descriptorFields(memory.Rank()); memory.Unranked {
				n = 2
			}
		}
		if n > len(rest) || !Related(t, rest[:n]) {
			return false
		}
		c.inputs, rest = append(c.inputs, rest[:n]), rest[n:]
		return true
	}
	for _, t := range c.original.Inputs {
		if !take(t) {
			return false
		}
	}
	var returned []ir.Type
	for _, t := range c.original.Results {
		filled := len(rest) > 0 && memoryType(t) != nil && memoryType(t).IsStatic() && take(t)
		c.filled = append(c.filled, filled)
		if !filled {
			returned = append(returned, t)
		}
	}
	c.outputs = c.lowered.Results
	if len(c.outputs) == 1 && len(returned) > 1 {
		c.outputs = memberTypes(c.outputs[0])
	}
	related := func(t, lowered ir.Type) bool { return Related(t, []ir.Type{lowered}) }
	return len(rest) == 0 && slices.EqualFunc(returned, c.outputs, related)
}

func memberTypes(t ir.Type) (types []ir.Type) {
	if aggregate, ok := t.(AggregateType); ok {
		count, typeOf := aggregate.Members()
		for i := range min(count, maxLeaves) {
			types = append(types, typeOf(i))
		}
	}
	return types
}

func (c *Convention) isPacked() bool { return len(c.outputs) != len(c.lowered.Results) }

// call runs a lowered function on the arguments of the original, and returns the results of that. A nil convention
// changes nothing.
func (c *Convention) call(m *Machine, args []Value, function func(lowered []Value) []Value) []Value {
	if c == nil || c.original == c.lowered {
		return function(args)
	}
	var lowered []Value
	for i, t := range c.original.Inputs {
		lowered = append(lowered, m.Lower(args[i], t, c.inputs[i])...)
	}
	results, rest := make([]Value, len(c.filled)), c.inputs[len(args):]
	for i, t := range c.original.Results {
		if c.filled[i] {
			results[i] = m.AllocateMemRef(memoryType(t), memoryType(t).Shape)
			lowered, rest = append(lowered, m.Lower(results[i], t, rest[0])...), rest[1:]
		}
	}
	returned, types := function(lowered), c.outputs
	if c.isPacked() {
		returned = returned[0].(*Array).Elems
	}
	for i, t := range c.original.Results {
		if !c.filled[i] {
			results[i], returned, types = m.Raise(returned[:1], types[:1], t), returned[1:], types[1:]
		} else if ir.Is[*ir.TensorType](t) {
			results[i] = m.tensorIn(results[i])
		}
	}
	return results
}

// answer is the inverse of call: it serves a call in lowered terms by a function that takes the original's.
func (c *Convention) answer(m *Machine, lowered []Value, original func(args []Value) []Value) []Value {
	args, types := []Value(nil), slices.Clone(c.original.Inputs)
	for i, t := range c.original.Results {
		if c.filled[i] {
			types = append(types, memoryType(t))
		}
	}
	for i, t := range types {
		n := len(c.inputs[i])
		args, lowered = append(args, m.Raise(lowered[:n], c.inputs[i], t)), lowered[n:]
	}
	var returned []Value
	buffers := args[len(c.original.Inputs):]
	for i, result := range original(args[:len(c.original.Inputs)]) {
		if c.filled[i] {
			m.StoreAll(buffers[0].(*MemRef), m.tensorIn(result))
			buffers = buffers[1:]
		} else {
			returned = append(returned, m.Lower(result, c.original.Results[i], c.outputs[len(returned):][:1])...)
		}
	}
	if c.isPacked() {
		return []Value{&Array{Shape: []int64{int64(len(returned))}, Elems: returned}}
	}
	return returned
}

// In the middle of a conversion, a function may be lowered while its calls or its returns are not, or the other way
// round.

// Bridge serves the call that is running by a function of the callee's type, which may have been lowered more or less.
func (m *Machine) Bridge(callee *ir.Op, args []Value, function func(args []Value) Value) Value {
	given, declared := Prepared(m, func() *ir.FunctionType { return typeOfCall(m.op) }), m.Signature(callee)
	if given == nil || given == declared {
		return function(args)
	}
	fixed := given.Inputs[:min(len(given.Inputs), len(declared.Inputs))] // The rest may be variable arguments.
	if slices.Equal(fixed, declared.Inputs) && slices.Equal(given.Results, declared.Results) {
		return function(args)
	}
	listed := func(args []Value) []Value {
		switch result := function(args).(type) {
		case nil:
			return nil
		case *tuple:
			return result.values
		default:
			return []Value{result}
		}
	}
	if c := NewConvention(given, declared); c != nil {
		return Results(c.call(m, args, listed)...)
	}
	c := NewConvention(declared, given)
	if c == nil {
		m.Unsupported("its type is %v, and that of its callee is %v", given, declared)
	}
	return Results(c.answer(m, args, listed)...)
}

// typeOfCall returns the type that a direct call gives its callee, or nil.
func typeOfCall(op *ir.Op) *ir.FunctionType {
	call, isDirect := ir.As[ir.Call](op)
	if !isDirect {
		return nil
	}
	return ir.Function(ir.TypesOf(call.Args), op.ResultTypes())
}

// Signature is [SignatureOf] for a function that [Machine.Lookup] has found, and is quick.
func (m *Machine) Signature(function *ir.Op) *ir.FunctionType {
	if known := cmp.Or(m.holders[function], m.program).code[function.Scratch].signature; known != nil {
		return known
	}
	return SignatureOf(function)
}

// returnOf returns how the values that a terminator returns become the results of its function, or nil if they are
// those.
func returnOf(op *ir.Op) *Convention {
	if !op.Has(ir.Terminator) || op.NumSuccessors() > 0 || op.NumOperands() == 0 || !op.Parent().Has(ir.FunctionLike) {
		return nil
	}
	given, declared := op.OperandTypes(), SignatureOf(op.Parent()).Results
	if slices.Equal(given, declared) {
		return nil
	}
	return NewConvention(ir.Function(nil, given), ir.Function(nil, declared))
}
