package interp

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"runtime"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/work"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
)

// A run is what all lanes share.
type run struct {
	Config
	ctx      context.Context
	outcome  *Outcome
	holders  map[*ir.Op]*Program // of the symbols that Link found
	nextPoll int64               // the fuel at which to look at ctx again
	held     int64               // the elements in buffers, events and frames
	metered  int64               // the most of those that meter has been told of
	meter    work.Meter
	choices  uint64 // how many were made by Leaning
	addresses
	outside
	clocks
}

// A Machine is one lane of a run. Its methods do not return errors: they stop the run.
type Machine struct {
	*run
	program  *Program
	op       *ir.Op
	frame    []Value
	inFrame  int64     // the elements of the arrays in frame
	stack    []*Buffer // what ends with the calls in progress
	taken    int       // the successor that the last branch chose
	counters []int64   // of the innermost [Machine.Nest]
	report   *Lane
	scratch  Bytes
	// operands and subscripts are reused, to spare the most common ops an allocation.
	operands   []Value
	subscripts []int64
	laneState
}

func (m *Machine) stop(kind StopKind, format string, args ...any) {
	panic(&Stop{Kind: kind, Op: m.op, Reason: fmt.Sprintf(format, args...)})
}

// Undefined stops the run at undefined behaviour. The reason is a clause about the op.
func (m *Machine) Undefined(format string, args ...any) { m.stop(Undefined, format, args...) }

// Abort stops the run as the program asks, when it fails.
func (m *Machine) Abort(format string, args ...any) { m.stop(Aborted, format, args...) }

// Exit stops the run as the program asks, when it is done.
func (m *Machine) Exit() { m.stop(Exited, "it exits") }

// Unsupported stops a run of which the interpreter cannot tell how it goes on.
func (m *Machine) Unsupported(format string, args ...any) { m.stop(Unsupported, format, args...) }

// Breach notes undefined behaviour past which the run goes on.
func (m *Machine) Breach(format string, args ...any) {
	if m.outcome.Breach == nil {
		m.outcome.Breach = &Stop{Kind: Undefined, Op: m.op, Reason: fmt.Sprintf(format, args...)}
	}
}

// Caveat notes why a correct rewrite might change the outcome.
func (m *Machine) Caveat(reason string) { m.outcome.Caveat = cmp.Or(m.outcome.Caveat, reason) }

func (m *Machine) recoverStop() {
	switch cause := recover().(type) {
	case nil:
	case *Stop:
		m.outcome.Stop = cmp.Or(m.outcome.Stop, cause)
	case runtime.Error, string: // IR that no meaning foresaw must not end a server.
		failure := &Stop{Kind: Unsupported, Op: m.op, Reason: fmt.Sprint("the interpreter failed: ", cause)}
		m.outcome.Stop = cmp.Or(m.outcome.Stop, failure)
	default:
		panic(cause)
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
func (m *Machine) All(values []*ir.Value) []Value { return lists.Map(values, m.Get) }

// Operands is Get for each operand of op.
func (m *Machine) Operands(op *ir.Op) []Value { return m.operandsIn(op, 0, op.NumOperands()) }

func (m *Machine) operandsIn(op *ir.Op, start, n int) []Value {
	all := make([]Value, n)
	for i := range all {
		all[i] = m.Get(op.Operand(start + i))
	}
	return all
}

// Known is Get for a value that must be definite.
func (m *Machine) Known(v *ir.Value) Value {
	value := m.Get(v)
	if IsIndefinite(value) {
		m.Undefined("it depends on %v, which is %s", v, Format(value))
	}
	return value
}

// Int returns an integer that must be definite.
func (m *Machine) Int(v *ir.Value) int64 { return scalar.Int(m.Known(v)).Int64() }

// Number returns the signed number in an element that must be definite.
func (m *Machine) Number(element Value) int64 {
	if IsIndefinite(element) {
		m.Undefined("it depends on a number that is %s", Format(element))
	}
	return scalar.Int(element).Int64()
}

// Ints is Int for each value.
func (m *Machine) Ints(values []*ir.Value) []int64 { return lists.Map(values, m.Int) }

// Subscripts is Ints in a slice that serves until the next op runs.
func (m *Machine) Subscripts(values []*ir.Value) []int64 {
	m.subscripts = m.subscripts[:0]
	for _, v := range values {
		m.subscripts = append(m.subscripts, m.Int(v))
	}
	return m.subscripts
}

// Borrow is Operands in a slice that serves until the next op runs.
func (m *Machine) Borrow(op *ir.Op) []Value {
	m.operands = m.operands[:0]
	for i := range op.NumOperands() {
		m.operands = append(m.operands, m.Get(op.Operand(i)))
	}
	return m.operands
}

// Bool returns a condition that must be definite.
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

// Locals gives the arguments that a function's body has beyond those of its type.
var Locals = ir.NewHook[func(m *Machine, function *ir.Op) []Value]()

// CallBy is Call for a function that takes the arguments by a convention, which may be nil.
func (m *Machine) CallBy(c *Convention, callee *ir.Op, args []Value) []Value {
	return c.call(m, args, func(args []Value) []Value { return m.Call(callee, args) })
}

// Call runs the body of an op that is isolated from above, and returns what that returns. Variable arguments are left
// out.
func (m *Machine) Call(callee *ir.Op, args []Value) []Value {
	if len(m.path) > maxCallDepth {
		m.stop(Exhausted, "calls nest more than %d deep", maxCallDepth)
	}
	caller, frame, inFrame := m.program, m.frame, m.inFrame
	m.path = append(m.path, placeOf(m.op))
	m.program = cmp.Or(m.holders[callee], caller)
	slots := int64(m.program.code[callee.Scratch].slots)
	m.Spend(slots / 8)
	m.occupy(slots / 4)
	m.frame, m.inFrame = make([]Value, slots), slots/4
	m.outcome.Called[callee.SymbolName()] = true

	top := len(m.stack)
	if locals := Locals.Of(callee.Def()); locals != nil {
		args = append(slices.Clip(args), locals(m, callee)...)
	}
	results := m.Enter(callee.Region(0), args[:callee.Body().NumArgs()]...)
	m.RestoreStack(top)

	m.occupy(-m.inFrame)
	m.program, m.frame, m.inFrame = caller, frame, inFrame
	m.path = m.path[:len(m.path)-1]
	return results
}

// CallSymbol is the meaning of a call: it runs the function of that name, or is an event if that has no body.
func (m *Machine) CallSymbol(name ir.SymbolRef, args []Value) Value {
	callee := m.Lookup(name)
	if HasBody(callee) {
		return Results(m.Call(callee, args)...)
	}
	return m.callOutside(name, callee, args)
}

// HasBody reports whether an op, which may be nil, is a function that can be run.
func HasBody(op *ir.Op) bool { return op != nil && op.Has(ir.FunctionLike) && op.Body() != nil }

// Jump makes the branch that is running take one of its successors.
func (m *Machine) Jump(successor int) { m.taken = successor }

// EnterScope is Enter for a region whose stack memory ends with it.
func (m *Machine) EnterScope(r *ir.Region, args ...Value) []Value {
	top := len(m.stack)
	results := m.Enter(r, args...)
	m.RestoreStack(top)
	return results
}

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
		if last.NumSuccessors() == 0 {
			m.op = holder
			if r.Parent().Has(ir.NoTerminator) && !last.Has(ir.Terminator) {
				return nil
			}
			if c := m.program.code[last.Scratch].returns; c != nil {
				return c.answer(m, nil, func([]Value) []Value { return m.Operands(last) })
			}
			return m.Operands(last)
		}
		b, args = last.Successor(m.taken), nil
		if last.IsBranch() {
			start, n := last.SuccessorRange(m.taken)
			args = m.operandsIn(last, start, n)
		}
		if len(args) != b.NumArgs() {
			m.Unsupported("what it passes to %v is not known", b)
		}
		if b.First().Scratch <= last.Scratch {
			m.Lap()
		}
	}
	return nil
}

func (m *Machine) step(op *ir.Op) {
	m.op = op
	m.Spend(1)
	// Lanes cannot tell how far the others are with ops that touch no memory.
	if m.pause != nil && (!op.Has(ir.NoEffects) || op.Has(ir.Terminator)) {
		m.waitAt(placeOf(op))
	}
	var result Value
	if meaning := m.program.code[op.Scratch].meaning; m.Lenient && len(op.Regions()) == 0 && ir.IsSpeculatable(op) {
		result = m.speculate(meaning, op)
	} else {
		result = meaning(m, op)
	}
	if results, ok := result.(*tuple); ok {
		for i := range op.NumResults() {
			m.setResult(op.Result(i), results.values[i])
		}
	} else if op.NumResults() > 0 {
		m.setResult(op.Result(0), result)
	}
}

func (m *Machine) setResult(v *ir.Value, value Value) {
	if a, ok := value.(*Array); ok {
		more := int64(len(a.Elems))
		if old, ok := m.frame[v.Scratch].(*Array); ok {
			more -= int64(len(old.Elems))
		}
		m.inFrame += more
		m.occupy(more)
	}
	m.Set(v, value)
}

func (m *Machine) speculate(meaning Meaning, op *ir.Op) (result Value) {
	defer func() {
		cause := recover()
		if stop, ok := cause.(*Stop); ok && stop.Kind == Undefined {
			result = m.PoisonResults(op)
		} else if cause != nil {
			panic(cause)
		}
	}()
	return meaning(m, op)
}

// PoisonResults returns poison for each result of op.
func (m *Machine) PoisonResults(op *ir.Op) Value {
	return Results(lists.Map(op.ResultTypes(), m.poison)...)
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
