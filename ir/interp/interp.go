// Package interp runs IR, on one lane or on a warp. It tracks poison, stops at undefined behaviour, and records what a
// function does to the world outside it, so that two runs can be compared.
//
// The package knows control flow, constants and the ops that have a meaning in package scalar. Each dialect gives its
// other ops a [Meaning] with [Define]. Start with [Program.Run], then machine.go, which is what meanings see.
package interp

import (
	"cmp"
	"context"
	"fmt"

	"github.com/irexplorer/irexplorer/ir"
)

// A Meaning runs an op. It returns the one result, or [Results], or nil if the op has none.
type Meaning func(m *Machine, op *ir.Op) Value

var meanings = ir.NewHook[Meaning]()

// Define gives a dialect's ops their meanings, by their names without its prefix.
func Define(d *ir.Dialect, table map[string]Meaning) {
	found := 0
	for _, def := range d.Ops() {
		if meaning := table[def.Name[len(d.Name)+1:]]; meaning != nil {
			def.Attach(meanings.Attach(meaning))
			found++
		}
	}
	if found != len(table) {
		panic("interp: a meaning is given for an op that " + d.Name + " does not have")
	}
}

// Nothing is the meaning of a hint.
func Nothing(*Machine, *ir.Op) Value { return nil }

// Forward is the meaning of an op whose results are its first operands.
func Forward(m *Machine, op *ir.Op) Value { return Results(m.All(op.Operands()[:op.NumResults()])...) }

// The default budgets.
const (
	DefaultFuel   = 100_000_000
	DefaultMemory = 1 << 24
	maxCallDepth  = 1000
)

// Config says how to run.
type Config struct {
	// Fuel bounds the ops run and the elements computed. Memory bounds the elements written to memory or passed to
	// events, and those of any one value. Each takes its default if 0.
	Fuel, Memory int64
	// World gives what comes from outside: the results of events, and the contents of memory.
	World World
	// Lenient is the most that a rewritten program may rely on. Uninitialized values have some ordinary content instead
	// of poison. A speculatable op outside its domain yields poison instead of being undefined, and past the bounds of
	// a tensor it reads poison and writes nothing.
	Lenient bool
	// Observe, if set, is told of every value that is computed.
	Observe func(v *ir.Value, lane int, value Value)
}

// A StopKind is why a run ended early.
type StopKind uint8

// The kinds of stop.
const (
	Undefined   StopKind = iota // undefined behaviour
	Aborted                     // a failed assertion or a trap, which is defined
	Unsupported                 // the interpreter cannot tell what happens
	Exhausted                   // a budget ran out, or the context ended
)

// A Stop is the early end of a run.
type Stop struct {
	Kind StopKind
	Op   *ir.Op
	// Reason is a clause, like "it divides by zero".
	Reason string
}

func (s *Stop) String() string {
	verb := [...]string{"has undefined behaviour", "stops the program", "cannot be run", "was not finished"}[s.Kind]
	return fmt.Sprintf("%s %s: %s", s.Op.Name(), verb, s.Reason)
}

// An Event is something that the outside sees: a call to a function with no body, an unknown op, a print.
type Event struct {
	Op   *ir.Op
	Name string
	// Args hold memory as it was at the time.
	Args []Value
}

// A Lane is what one lane did.
type Lane struct {
	Results []Value
	Events  []Event
}

// An Outcome is all that a run did.
type Outcome struct {
	Lanes []Lane
	// Memory is what the outside can reach, by name: arguments, globals and the results of events.
	Memory map[string]*Buffer
	// Stop is nil if the function returned.
	Stop *Stop
	// Caveat, if set, is why a correct rewrite might change this outcome.
	Caveat string
	// Invented is set if the run may depend on the [World].
	Invented bool
	// Fuel is how much was used.
	Fuel int64
}

// A Program is a module that is ready to run, any number of times at once. It owns the Scratch of the module's ops and
// values, and the module must not change.
type Program struct {
	frameSizes map[*ir.Op]int32
	// An op's Scratch is its place in the text, and ends has the place that follows all that it holds.
	ends map[*ir.Op]int32
}

// NewProgram prepares a verified module.
func NewProgram(module *ir.Op) *Program {
	p := &Program{frameSizes: map[*ir.Op]int32{}, ends: map[*ir.Op]int32{}}
	var place int32
	var number func(op *ir.Op, slots *int32)
	take := func(values []*ir.Value, slots *int32) {
		for _, v := range values {
			v.Scratch = *slots
			*slots++
		}
	}
	number = func(op *ir.Op, slots *int32) {
		op.Scratch = place
		place++
		take(op.Results(), slots)
		if op.Has(ir.IsolatedFromAbove) {
			slots = new(int32)
			defer func() { p.frameSizes[op] = *slots }()
		}
		for _, r := range op.Regions() {
			for b := range r.Blocks() {
				take(b.Args(), slots)
				for inner := range b.Ops() {
					number(inner, slots)
				}
			}
		}
		p.ends[op] = place
		place++
	}
	number(module, new(int32))
	return p
}

// Run runs a function, or the ops directly in a module, with one list of arguments for each lane. Memory among the
// arguments is copied first, so they can be used again.
func (p *Program) Run(ctx context.Context, entry *ir.Op, args [][]Value, config Config) *Outcome {
	config.Fuel, config.Memory = cmp.Or(config.Fuel, DefaultFuel), cmp.Or(config.Memory, DefaultMemory)
	r := &run{
		Config: config, ctx: ctx, program: p,
		outcome: &Outcome{Lanes: make([]Lane, len(args)), Memory: map[string]*Buffer{}},
	}
	lanes := make([]*Machine, len(args))
	for i := range lanes {
		lanes[i] = &Machine{run: r, lane: i, op: entry}
	}
	start := func(m *Machine) {
		defer m.recoverStop()
		own := make([]Value, len(args[m.lane]))
		for i, arg := range args[m.lane] {
			own[i] = m.adopt(arg)
		}
		r.outcome.Lanes[m.lane].Results = m.Call(entry, own)
	}
	if len(lanes) == 1 {
		start(lanes[0])
	} else {
		r.lockStep(lanes, start)
	}
	return r.outcome
}
