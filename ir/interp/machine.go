package interp

import (
	"context"
	"fmt"
	"iter"
	"math"
	"runtime"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
)

// A run is what the lanes share.
type run struct {
	Config
	ctx        context.Context
	program    *Program
	outcome    *Outcome
	nextPoll   int64 // the fuel at which to look at ctx again
	cells      int64
	exposed    map[int64]*Buffer // by the upper half of their address
	occurrence map[string]*occurrence
	round      int // counts the turns that groups of lanes have taken
	offers     []Value
}

// A Machine is one lane of a run. Its methods do not return errors: they stop the run.
type Machine struct {
	*run
	lane  int
	op    *ir.Op
	frame []Value
	taken int // the successor that the last branch chose
	// path has the places of the calls in progress, and then where the lane waits.
	path  []int32
	pause func(struct{}) bool
	offer Value
}

func (m *Machine) stop(kind StopKind, format string, args ...any) {
	panic(&Stop{Kind: kind, Op: m.op, Reason: fmt.Sprintf(format, args...)})
}

// Undefined stops the run at undefined behaviour. The reason is a clause about the op.
func (m *Machine) Undefined(format string, args ...any) { m.stop(Undefined, format, args...) }

// Abort stops the run as the program asks.
func (m *Machine) Abort(format string, args ...any) { m.stop(Aborted, format, args...) }

// Unsupported stops a run of which the interpreter cannot tell how it goes on.
func (m *Machine) Unsupported(format string, args ...any) { m.stop(Unsupported, format, args...) }

// Caveat notes why a correct rewrite might change the outcome.
func (m *Machine) Caveat(reason string) {
	if m.outcome.Caveat == "" {
		m.outcome.Caveat = reason
	}
}

func (m *Machine) recoverStop() {
	var stop *Stop
	switch cause := recover().(type) {
	case nil:
		return
	case *Stop:
		stop = cause
	case runtime.Error, string: // Valid IR that no meaning foresaw must not end a server.
		stop = &Stop{Kind: Unsupported, Op: m.op, Reason: fmt.Sprint("the interpreter failed: ", cause)}
	default:
		panic(cause)
	}
	if m.outcome.Stop == nil {
		m.outcome.Stop = stop
	}
}

// Spend uses up fuel.
func (m *Machine) Spend(fuel int64) {
	if fuel > m.Fuel-m.outcome.Fuel {
		m.outcome.Fuel = m.Fuel
		m.stop(Exhausted, "the budget of %d operations ran out", m.Fuel)
	}
	if m.outcome.Fuel += fuel; m.outcome.Fuel > m.nextPoll {
		m.nextPoll = m.outcome.Fuel + 1<<14
		if err := m.ctx.Err(); err != nil {
			m.stop(Exhausted, "%v", err)
		}
	}
}

// Get returns what v holds.
func (m *Machine) Get(v *ir.Value) Value {
	value := m.frame[v.Scratch]
	if value == nil {
		m.Unsupported("it uses %v before that is computed", v)
	}
	return value
}

// All is Get for each value.
func (m *Machine) All(values []*ir.Value) []Value {
	all := make([]Value, len(values))
	for i, v := range values {
		all[i] = m.Get(v)
	}
	return all
}

// Known is Get for a value that must not be poison.
func (m *Machine) Known(v *ir.Value) Value {
	value := m.Get(v)
	if IsPoison(value) {
		m.Undefined("it depends on %v, which is poison", v)
	}
	return value
}

// Int returns an integer that must not be poison.
func (m *Machine) Int(v *ir.Value) int64 { return m.Number(m.Known(v)) }

// Number returns the signed number in an element that must not be poison.
func (m *Machine) Number(element Value) int64 {
	if IsPoison(element) {
		m.Undefined("it depends on an element that is poison")
	}
	return scalar.Int(element).Int64()
}

// Ints is Int for each value.
func (m *Machine) Ints(values []*ir.Value) []int64 {
	ns := make([]int64, len(values))
	for i, v := range values {
		ns[i] = m.Int(v)
	}
	return ns
}

// Bool returns a condition that must not be poison.
func (m *Machine) Bool(v *ir.Value) bool { return m.Int(v) != 0 }

// Array returns a vector, tensor or aggregate.
func (m *Machine) Array(v *ir.Value) *Array { return m.Known(v).(*Array) }

// MemRef returns a memref.
func (m *Machine) MemRef(v *ir.Value) *MemRef { return m.Known(v).(*MemRef) }

// Set gives v a value. A meaning needs it only to update a value in place.
func (m *Machine) Set(v *ir.Value, value Value) {
	m.frame[v.Scratch] = value
	if m.Observe != nil {
		m.Observe(v, m.lane, value)
	}
}

// Call runs the body of an op that is isolated from above, and returns what that returns.
func (m *Machine) Call(callee *ir.Op, args []Value) []Value {
	if len(m.path) > maxCallDepth {
		m.stop(Exhausted, "calls nest more than %d deep", maxCallDepth)
	}
	caller, size := m.frame, m.program.frameSizes[callee]
	m.Spend(int64(size / 8))
	m.frame, m.path = make([]Value, size), append(m.path, m.op.Scratch)
	results := m.Enter(callee.Region(0), args...)
	m.frame, m.path = caller, m.path[:len(m.path)-1]
	return results
}

// CallSymbol is the meaning of a call: it runs the function of that name, or is an event if that has no body.
func (m *Machine) CallSymbol(name ir.SymbolRef, args []Value) Value {
	if callee := ir.LookupSymbol(m.op, name); callee != nil && callee.Has(ir.FunctionLike) && callee.Body() != nil {
		return Results(m.Call(callee, args[:callee.Body().NumArgs()])...)
	}
	return m.Event(name.String(), args)
}

// Jump makes the branch that is running take one of its successors.
func (m *Machine) Jump(successor int) { m.taken = successor }

// Enter runs a region and returns the operands of the terminator that leaves it. An empty region gives none.
func (m *Machine) Enter(r *ir.Region, args ...Value) []Value {
	holder := m.op
	for b := r.Entry(); b != nil && b.First() != nil; {
		for i, arg := range args {
			m.Set(b.Arg(i), arg)
		}
		for op := b.First(); op != nil; op = op.Next() {
			m.step(op)
		}
		last := b.Last()
		switch {
		case last.NumSuccessors() == 0 && holder.Has(ir.NoTerminator) && !last.Has(ir.Terminator):
			return nil
		case last.NumSuccessors() == 0:
			m.op = holder
			return m.All(last.Operands())
		case last.IsBranch():
			b, args = last.Successor(m.taken), m.All(last.SuccessorOperands(m.taken))
		default:
			b, args = last.Successor(m.taken), nil
		}
		if len(args) != b.NumArgs() {
			m.Unsupported("what it passes to %v is not known", b)
		}
	}
	return nil
}

func (m *Machine) step(op *ir.Op) {
	m.op = op
	m.Spend(1)
	// Lanes cannot tell how far the others are with ops that touch no memory.
	if m.pause != nil && (!op.Has(ir.NoEffects) || op.Has(ir.Terminator)) {
		m.waitAt(op.Scratch)
	}
	var result Value
	if m.Lenient && len(op.Regions()) == 0 && ir.IsSpeculatable(op) {
		result = m.speculate(op)
	} else {
		result = m.evaluate(op)
	}
	if results, ok := result.(*tuple); ok {
		for i := range op.NumResults() {
			m.Set(op.Result(i), results.values[i])
		}
	} else if op.NumResults() > 0 {
		m.Set(op.Result(0), result)
	}
}

func (m *Machine) speculate(op *ir.Op) (result Value) {
	defer func() {
		cause := recover()
		if stop, ok := cause.(*Stop); ok && stop.Kind == Undefined {
			result = m.PoisonResults(op)
		} else if cause != nil {
			panic(cause)
		}
	}()
	return m.evaluate(op)
}

// PoisonResults returns poison for each result of op.
func (m *Machine) PoisonResults(op *ir.Op) Value {
	results := make([]Value, op.NumResults())
	for i := range results {
		results[i] = m.Fill(op.Result(i).Type(), func(ir.Type) Value { return Poison })
	}
	return Results(results...)
}

func (m *Machine) evaluate(op *ir.Op) Value {
	def := op.Def()
	if meaning := meanings.Of(def); meaning != nil {
		return meaning(m, op)
	}
	switch {
	case scalar.HasMeaning(def):
		return m.elementwise(op)
	case def.Constant != nil:
		return m.constant(def.Constant(op), op.Type())
	case def.TakenSuccessor != nil:
		constants := make([]ir.Attr, op.NumOperands())
		if op.NumSuccessors() > 1 {
			constants[0] = m.Known(op.Operand(0))
		}
		m.taken = max(def.TakenSuccessor(op, constants), 0)
	case def == ub.Unreachable:
		m.Undefined("control reaches it")
	case op.Has(ir.Unregistered):
		return m.unknown(op)
	case op.Has(ir.Symbol) || op.Has(ir.SymbolTable) || op.Has(ir.Terminator) && op.NumSuccessors() == 0:
	default:
		m.Unsupported("its meaning is not built in")
	}
	return nil
}

func (m *Machine) elementwise(op *ir.Op) Value {
	m.NoteFastMath(op)
	operands := m.All(op.Operands())
	result := func(i int) Value {
		return m.Map(operands, func(in []Value) Value {
			out, fault := scalar.Eval(op, i, in)
			if fault != nil && fault.Undefined {
				m.Undefined("%s", fault.Reason)
			}
			return out
		})
	}
	if op.NumResults() == 1 {
		return result(0)
	}
	return Results(result(0), result(1))
}

// NoteFastMath adds a caveat if op has flags that let its result be approximate.
func (m *Machine) NoteFastMath(op *ir.Op) {
	for _, attr := range op.Attrs() {
		if flags, ok := attr.Value.(ir.EnumAttr); ok && flags.Value != 0 && (attr.Name == "fastmath" || attr.Name == "fastmathFlags") {
			m.Caveat("fastmath flags let the floats differ")
		}
	}
}

// Map applies a function to the elements of operands, which are arrays of one shape or stand for every element.
func (m *Machine) Map(operands []Value, compute func(in []Value) Value) Value {
	var shape *Array
	for _, operand := range operands {
		if a, ok := operand.(*Array); ok {
			if shape != nil && !slices.Equal(shape.Shape, a.Shape) {
				m.Undefined("its operands have the shapes %v and %v", shape.Shape, a.Shape)
			}
			shape = a
		}
	}
	if shape == nil {
		return compute(operands)
	}
	out, in := m.NewArray(shape.Shape), slices.Clone(operands)
	for i := range out.Elems {
		for j, operand := range operands {
			if a, ok := operand.(*Array); ok {
				in[j] = a.Elems[i]
			}
		}
		out.Elems[i] = compute(in)
	}
	return out
}

// Select is the meaning of an op that picks its second or third operand by its first. What it does not pick may be
// poison.
func Select(m *Machine, op *ir.Op) Value {
	pick := func(in []Value) Value {
		switch in[0] {
		case ir.True:
			return in[1]
		case ir.False:
			return in[2]
		}
		return Poison
	}
	switch operands := m.All(op.Operands()); {
	case ir.Is[*Array](operands[0]):
		return m.Map(operands, pick)
	case IsPoison(operands[0]):
		return m.PoisonResults(op)
	default:
		return pick(operands)
	}
}

// Grid visits the counters of a nest of loops, the last fastest.
func (m *Machine) Grid(lower, upper, steps []int64) iter.Seq[[]Value] {
	trips := make([]int64, len(steps))
	for i, step := range steps {
		if step <= 0 {
			m.Undefined("its step %d is not positive", step)
		}
		if lower[i] < upper[i] {
			trips[i] = int64(min((uint64(upper[i]-lower[i])-1)/uint64(step), math.MaxInt64-1) + 1)
		}
	}
	return func(yield func([]Value) bool) {
		for at := range Positions(trips) {
			counters := make([]Value, len(at))
			for i, n := range at {
				counters[i] = Index(lower[i] + n*steps[i])
			}
			if !yield(counters) {
				return
			}
		}
	}
}
