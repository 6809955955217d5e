// Package interp runs IR, on one lane or on many. It tracks poison, stops at undefined behaviour, and records what a
// function does to the world outside it, so that two runs can be compared.
//
// The package knows control flow, calls, constants and the ops that have a meaning in package scalar. Each dialect
// gives its other ops a [Meaning] with [Define]. Memory is bytes at every level, so a memref and the pointer that it
// is lowered to see the same contents.
//
// Start with [Program.Run], then machine.go, which is what meanings see. refine.go compares two outcomes.
package interp

import (
	"fmt"
	"slices"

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
	DefaultFuel   = 200_000_000
	DefaultMemory = 1 << 24
	maxCallDepth  = 1000
)

// Config says how to run.
type Config struct {
	// Fuel bounds the ops run and the elements computed. Memory bounds the elements that are held, in buffers and in
	// values. Each takes its default if 0.
	Fuel, Memory int64
	// World makes up what comes from outside: the results of events, and the contents of memory. Without one, a run
	// that needs such a thing stops.
	World *World
	// Lenient is the most that a rewritten program may rely on: what was never set has some ordinary content, and a
	// speculatable op outside its domain yields poison.
	Lenient bool
	// Leaning picks among the results that an op may have.
	Leaning Leaning
	// Comparing leaves out of the printed text what a rewrite may change: addresses, layouts and times.
	Comparing bool
	// Observe, if set, is told of every value that is computed.
	Observe func(v *ir.Value, lane int, value Value)

	// Link, if set, finds the symbols at the top of the module. It returns the program that holds one, or nil.
	Link func(name string) (*Program, error)
	// Convention, if set, is how the function takes the arguments and gives the results of the one it was lowered from.
	Convention *Convention
	// Declared, if set, returns the type that a function without a body had before it was lowered, or nil. Calls of it
	// are recorded in those terms.
	Declared func(name string) *ir.FunctionType
}

// A StopKind is why a run ended early.
type StopKind uint8

// The kinds of stop.
const (
	Undefined   StopKind = iota // undefined behaviour
	Aborted                     // a failed assertion or a trap, which is defined
	Exited                      // the program ended itself, with success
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
	verbs := [...]string{
		Undefined: "has undefined behaviour", Aborted: "stops the program", Exited: "ends the program",
		Unsupported: "cannot be run", Exhausted: "was not finished",
	}
	return fmt.Sprintf("%s %s: %s", s.Op.Name(), verbs[s.Kind], s.Reason)
}

// An Event is something that the outside sees: a call to a function with no body, or an unknown op.
type Event struct {
	Op   *ir.Op
	Name string
	// Args hold memory as it was at the time.
	Args []Value
	// written has the memory that any call can reach, if that was written since the event before.
	written map[string]*Buffer
}

// A Lane is what one lane did.
type Lane struct {
	Results []Value
	Events  []Event
}

// An Outcome is all that a run did.
type Outcome struct {
	Lanes []Lane
	// Output is the text that was printed.
	Output []byte
	// Memory is what the outside can reach, by name: arguments, globals and the results of events.
	Memory map[string]*Buffer
	// Stop is nil if the function returned.
	Stop *Stop
	// Breach is the first undefined behaviour past which the run could go on, such as an access that lacks the
	// alignment that it promises, or a race between lanes.
	Breach *Stop
	// Unset is the first op that printed a value which is poison or was never set.
	Unset *ir.Op

	// Caveat, if set, is why a correct rewrite might change this outcome in any way.
	Caveat string
	// Inexact is set if another [Leaning] may give another outcome, and Reordered if floats were combined in an order
	// that a rewrite may change.
	Inexact, Reordered bool
	// Invented is set if the run may depend on the [World].
	Invented bool

	// Called has the names of the functions that ran.
	Called map[string]bool
	// Fuel is how much was used. Laps counts the rounds of loops that may never end.
	Fuel, Laps int64

	// defines reports whether the module has a symbol.
	defines func(name string) bool
}

// Stopped reports whether the run stopped in one of these ways.
func (o *Outcome) Stopped(kinds ...StopKind) bool {
	return o.Stop != nil && slices.Contains(kinds, o.Stop.Kind)
}
