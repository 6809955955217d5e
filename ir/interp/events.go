package interp

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// An occurrence counts the events of one name. Lanes that run an op together count once, and so get the same results.
type occurrence struct{ count, round int }

// nextKey names the next occurrence of something, in a way that other ops coming and going does not change.
func (m *Machine) nextKey(name string) string {
	o := m.occurrence[name]
	if o == nil {
		if m.occurrence == nil {
			m.occurrence = map[string]*occurrence{}
		}
		o = &occurrence{round: -1}
		m.occurrence[name] = o
	}
	if m.pause == nil || o.round != m.round {
		o.count, o.round = o.count+1, m.round
	}
	return fmt.Sprintf("%s#%d", name, o.count)
}

// Event shows values to the outside, which overwrites the memory among them and makes up the op's results.
func (m *Machine) Event(name string, args []Value) Value {
	key := m.nextKey(name)
	var given []*Buffer
	seen := make([]Value, len(args))
	for i, arg := range args {
		seen[i] = replaceBuffer(arg, func(b *Buffer) *Buffer {
			given = append(given, b)
			frozen := *b // It keeps the cells, as b is about to get new ones.
			return &frozen
		})
	}
	m.Show(name, seen...)
	for i, b := range given {
		if !b.readOnly {
			m.outcome.Invented = true
			b.cells, b.initial = nil, m.World.contents(b.Elem, fmt.Sprint(key, " writes ", i))
		}
	}
	results := make([]Value, m.op.NumResults())
	for i := range results {
		results[i] = m.invent(m.op.Result(i).Type(), fmt.Sprint(key, ".", i))
	}
	return Results(results...)
}

// Show is an event that only observes values, which hold no memory that may change.
func (m *Machine) Show(name string, args ...Value) {
	m.occupy(int64(4 + len(args)))
	lane := &m.outcome.Lanes[m.lane]
	lane.Events = append(lane.Events, Event{Op: m.op, Name: name, Args: args})
}

// Opaque is the meaning of an op that is an event.
func Opaque(m *Machine, op *ir.Op) Value { return m.Event(op.Name(), m.All(op.Operands())) }

func (m *Machine) unknown(op *ir.Op) Value {
	if slices.ContainsFunc(op.Regions(), func(r *ir.Region) bool { return !r.Empty() }) {
		m.Unsupported("it is not built in, so when its regions run is not known")
	}
	if n := op.NumSuccessors(); n > 0 {
		m.outcome.Invented = true
		m.taken = int(m.World.dice(m.nextKey("successor")).next() % uint64(n))
	}
	return Opaque(m, op)
}

// Arbitrary is the meaning of an op that has no effects and computes some unknown function, of that name, of its
// operands.
func (m *Machine) Arbitrary(name string) Value {
	results := make([]Value, m.op.NumResults())
	for i := range results {
		results[i] = m.invent(m.op.Result(i).Type(), fmt.Sprint(name, m.All(m.op.Operands()), m.op.Result(i).Type(), i))
	}
	return Results(results...)
}

// invent returns the value that the world has under a key.
func (m *Machine) invent(t ir.Type, key string) Value {
	value, size := m.World.Value(t, key, min(m.Memory, m.Fuel-m.outcome.Fuel))
	if value == nil {
		m.stop(Exhausted, "a %v is more than the budget allows", t)
	}
	m.Spend(size)
	m.outcome.Invented = true
	return m.adopt(value)
}
