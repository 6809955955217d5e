package interp

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// outside is what a run keeps about the world around it.
type outside struct {
	occurrences map[string]occurrence
	// epoch counts the events that may have changed shared memory, and dirty has what was written since the last.
	epoch int
	dirty []*Buffer
}

// An occurrence counts the events of one name. Lanes that run an op together count once, and so get the same results.
type occurrence struct{ count, round int }

// Occurrence counts one more of something, in a way that other ops coming and going does not change.
func (m *Machine) Occurrence(name string) int {
	if m.occurrences == nil {
		m.occurrences = map[string]occurrence{}
	}
	o, seen := m.occurrences[name]
	if !seen || m.pause == nil || o.round != m.rounds {
		m.occurrences[name] = occurrence{o.count + 1, m.rounds}
	}
	return m.occurrences[name].count
}

// Event shows values to the outside, which overwrites the memory that it can reach and makes up the op's results.
func (m *Machine) Event(name string, args []Value) Value {
	return Results(m.event(name, args, m.op.ResultTypes())...)
}

func (m *Machine) event(name string, args []Value, types []ir.Type) []Value {
	key := fmt.Sprint(name, "#", m.Occurrence(name))
	event := Event{Op: m.op, Name: name, Args: make([]Value, len(args))}
	m.occupy(int64(4 + len(args)))
	for i, arg := range args {
		event.Args[i] = replaceBuffer(arg, m.freeze)
		if a, ok := arg.(*Array); ok {
			m.occupy(int64(len(a.Elems)))
		}
	}
	// What lanes see of each other's calls depends on how the work is dealt out, so theirs reach only their operands.
	alone := m.pause == nil && m.World != nil
	if alone {
		event.written = m.endEpoch()
	}
	m.report.Events = append(m.report.Events, event)
	for i, arg := range args {
		m.overwrite(arg, fmt.Sprint(key, " writes ", i), alone)
	}
	results := make([]Value, len(types))
	for i, t := range types {
		results[i] = m.invent(t, fmt.Sprint(key, ".", i))
		if ir.IsScalar(t) && m.World.Poisonous && m.World.dice(key).below(2) == 0 {
			results[i] = Poison
		}
	}
	return results
}

// world returns the world, for an op that depends on it.
func (m *Machine) world() *World {
	if m.World == nil {
		m.Unsupported("what it does is not known")
	}
	m.outcome.Invented = true
	return m.World
}

// Opaque is the meaning of an op that is an event.
func Opaque(m *Machine, op *ir.Op) Value { return m.Event(op.Name(), m.Operands(op)) }

func runUnknown(m *Machine, op *ir.Op) Value {
	if slices.ContainsFunc(op.Regions(), func(r *ir.Region) bool { return !r.Empty() }) {
		m.Unsupported("it is not built in, so when its regions run is not known")
	}
	if n := op.NumSuccessors(); n > 0 {
		m.taken = int(m.world().dice(fmt.Sprint("successor#", m.Occurrence("successor"))).below(n))
	}
	return Opaque(m, op)
}

// Arbitrary is the meaning of an op that has no effects and computes some unknown function, of that name, of its
// operands.
func (m *Machine) Arbitrary(name string) Value {
	results := make([]Value, m.op.NumResults())
	for i := range results {
		results[i] = m.invent(m.op.Result(i).Type(), fmt.Sprint(name, m.Operands(m.op), m.op.Result(i).Type(), i))
	}
	return Results(results...)
}

// invent returns the value that the world has under a key.
func (m *Machine) invent(t ir.Type, key string) Value {
	value, size := m.world().Value(t, key, min(m.Memory, m.Fuel-m.outcome.Fuel))
	if value == nil {
		m.stop(Exhausted, "a %v is more than the budget allows", t)
	}
	m.Spend(size)
	return m.adopt(value)
}

// adopt gives the run its own copy of the memory in a value that comes from outside.
func (m *Machine) adopt(v Value) Value { return replaceBuffer(v, m.adoptBuffer) }

func (m *Machine) adoptBuffer(b *Buffer) *Buffer {
	if b.inGlobal != "" {
		global := m.AddressOf(ir.SymbolRef{Name: b.inGlobal}).Buffer
		if global.Size < b.Size {
			m.Undefined("%s is too small to be its argument", global.Name)
		}
		return global
	}
	if m.outcome.Memory[b.Name] == nil {
		m.occupy(pageElements)
		own := *b
		own.epoch = m.epoch
		m.outcome.Memory[b.Name] = &own
	}
	return m.outcome.Memory[b.Name]
}

func replaceBuffer(v Value, with func(*Buffer) *Buffer) Value {
	switch v := v.(type) {
	case *MemRef:
		view := *v
		view.Data = replaceBuffer(v.Data, with).(Pointer)
		return &view
	case Pointer:
		if v.Buffer != nil {
			return Pointer{Buffer: with(v.Buffer), Offset: v.Offset}
		}
	}
	return v
}
