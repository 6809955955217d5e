package ir

// An interface is a struct that says what one op does in some respect, such as [Call] or [Loop]. A kind of op gets
// one by [Implements], and a pass asks for it by [As], so that it need not know the op by name. Any package may
// declare its own. An op that lacks an interface is assumed to do the worst.

// Implements gives a kind of op the interface T. Describe may trust that the op is verified.
func Implements[T any](describe func(op *Op) T) Attachment {
	return ImplementsIf(func(op *Op) (T, bool) { return describe(op), true })
}

// ImplementsIf is [Implements] for an interface that only some ops of the kind have.
func ImplementsIf[T any](describe func(op *Op) (T, bool)) Attachment {
	return func(def *OpDef) { def.interfaces = append(def.interfaces, describe) }
}

// As describes op, which may be nil, by the interface T, and reports whether it has that.
func As[T any](op *Op) (T, bool) {
	if describe := describer[T](op); describe != nil {
		return describe(op)
	}
	var none T
	return none, false
}

// Declares reports whether the kind of op, which may be nil, was given the interface T. It is cheaper than [As].
func Declares[T any](op *Op) bool { return describer[T](op) != nil }

func describer[T any](op *Op) func(*Op) (T, bool) {
	if op == nil {
		return nil
	}
	for _, candidate := range op.def.interfaces {
		if describe, ok := candidate.(func(*Op) (T, bool)); ok {
			return describe
		}
	}
	return nil
}

// A Call is an op that does nothing but run a function of a given name, and has that function's results.
type Call struct {
	Callee SymbolRef
	Args   []*Value
}

// Calls makes an op a [Call] of the symbol in an attribute, if it has that, with an operand group as the arguments.
func Calls(callee, args string) Attachment {
	return ImplementsIf(func(op *Op) (Call, bool) {
		name, named := op.Attr(callee).(SymbolRef)
		return Call{name, op.Group(args)}, named
	})
}

// Overridable is a function for which the linker may pick another body.
type Overridable struct{}

// A View is an op whose results point into the memory of its operands, and that does nothing else with them.
type View struct {
	// Sources has, for each of the first results, what it points into.
	Sources []*Value
}

// Views makes an op a [View] of an operand group.
func Views(sources string) Attachment {
	return Implements(func(op *Op) View { return View{op.Group(sources)} })
}

// A GlobalAddress is an op whose result points to the memory of a symbol. Two symbols share no memory.
type GlobalAddress struct {
	Global SymbolRef
	// Constant is what the memory holds, if that is known and never changes.
	Constant *DenseElements
}

// A Cast is an op that gives its operands other types.
type Cast struct {
	// Transparent is set if the result is the very same value, whose type only tells more or less of its shape.
	Transparent bool
}

// Casts makes an op a [Cast].
func Casts(cast Cast) Attachment { return Implements(func(*Op) Cast { return cast }) }

// Uncast returns the operand of the transparent [Cast] that defines v, or nil if there is none.
func Uncast(v *Value) *Value {
	if cast, _ := As[Cast](v.op); cast.Transparent {
		return v.op.Operand(0)
	}
	return nil
}

// A DimQuery is an op whose result is the size of one dimension of a tensor or memref.
type DimQuery struct{ Source, Dim *Value }

// Sized is an op that is told the sizes of its result.
type Sized struct {
	// Sizes has a value for each dimension that the type leaves dynamic, and nil for the others.
	Sizes []*Value
}

// DestinationStyle is an op that updates some of its operands: memrefs in place, and tensors by giving a result for
// each, in their order.
type DestinationStyle struct{ Inputs, Inits []*Use }

// Updates gives an op [DestinationStyle]: the named group are its inits, and all other operands its inputs.
func Updates(inits string) Attachment {
	return Implements(func(op *Op) DestinationStyle {
		start, n := op.OperandRange(op.def.OperandIndex(inits))
		inputs := append(op.UsesIn(0, start), op.UsesIn(start+n, op.NumOperands()-start-n)...)
		return DestinationStyle{inputs, op.UsesIn(start, n)}
	})
}

// Structured is an op in [DestinationStyle] that stands for a nest of loops over its operands, as those of linalg do.
type Structured struct{ Loops int }

// A Subset is an op that takes a box out of a tensor, or gives a copy with the box replaced.
type Subset struct {
	// Inserted is nil for an extraction.
	Tensor, Inserted        *Use
	Offsets, Sizes, Strides []Sum
	// Layout is how the box's dimensions appear in the part, or nil if in order.
	Layout Attr
	// MayPad is set for an extraction whose box may run past the tensor's end, where it makes elements up.
	MayPad bool
}

// A ParallelUpdate is an op by which one thread of a parallel loop updates a tensor that all share.
type ParallelUpdate struct {
	Dest *Use
	// Sequential is the kind of op that does the same with the same operands, and gives the updated tensor.
	Sequential *OpDef
}

// A Sum is a value, which may be nil, plus a number. It is also the interface of an op that computes one.
type Sum struct {
	Base *Value
	Plus int64
}

// SumOf returns v with all the constants that were added to it set apart.
func SumOf(v *Value) Sum {
	total := Sum{Base: v}
	for range searchBudget {
		if n, ok := ConstantInt(total.Base); ok {
			return Sum{Plus: total.Plus + n}
		}
		step, ok := As[Sum](total.Base.op)
		if !ok {
			break
		}
		total = Sum{step.Base, total.Plus + step.Plus}
	}
	return total
}

// searchBudget bounds a search through definitions, which in unreachable code may form a cycle.
const searchBudget = 256
