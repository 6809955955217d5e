package interp

import (
	"iter"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// laneState is the part of a machine that ties it to the other lanes.
type laneState struct {
	team   *team
	lane   int
	thread Thread
	// path has the places of the calls in progress, and then where the lane waits.
	path  []int32
	pause func(struct{}) bool // nil if the lane is alone
	offer Value
	// atBarrier is set while the lane waits for the whole block.
	atBarrier bool
}

// clocks count what orders the lanes.
type clocks struct {
	rounds int
	// barriers counts what makes one lane's writes visible to the others. meetings also counts exchanges of values,
	// which show that the reads before them are done.
	barriers, meetings int32
}

func (c *clocks) passBarrier() {
	c.barriers++
	c.meetings++
}

// placeOf orders ops as the text does, with room for a place after each.
func placeOf(op *ir.Op) int32 { return 2 * op.Scratch }

// lockStep runs lanes as a GPU does. Each is a coroutine that waits before every op that another lane could notice.
// The lanes that are earliest in the text then run that op together, so lanes that have parted meet again as soon as
// they can. Those at a barrier go last.
func (r *run) lockStep(t *team, lanes []*Machine, start func(*Machine)) {
	resume := make([]func() (struct{}, bool), len(lanes))
	for i, m := range lanes {
		next, end := iter.Pull(func(pause func(struct{}) bool) {
			m.pause = pause
			start(m)
		})
		defer end()
		resume[i] = next
	}
	var group []*Machine
	for waiting := slices.Clone(lanes); len(waiting) > 0; {
		r.rounds++
		first := slices.MinFunc(waiting, byTurn)
		group, t.offers = group[:0], nil
		for _, m := range waiting {
			if byTurn(m, first) == 0 {
				group = append(group, m)
			}
		}
		if first.atBarrier {
			r.passBarrier()
		}
		if first.offer != nil {
			t.offers = make([]Value, len(lanes))
			for _, m := range group {
				t.offers[m.lane], m.offer = m.offer, nil
			}
		}
		for _, m := range group {
			_, goesOn := resume[m.lane]()
			if r.outcome.Stop != nil {
				return
			}
			if !goesOn {
				resume[m.lane] = nil
			}
		}
		waiting = slices.DeleteFunc(waiting, func(m *Machine) bool { return resume[m.lane] == nil })
	}
}

func byTurn(a, b *Machine) int {
	switch {
	case a.atBarrier == b.atBarrier:
		return slices.Compare(a.path, b.path)
	case a.atBarrier:
		return 1
	}
	return -1
}

func (m *Machine) waitAt(place int32) {
	m.path = append(m.path, place)
	if !m.pause(struct{}{}) {
		m.stop(Aborted, "another lane has stopped")
	}
	m.path = m.path[:len(m.path)-1]
}

// Lane returns the number of this lane within its block, and how many there are.
func (m *Machine) Lane() (lane, lanes int) { return m.lane, m.team.size }

// Exchange waits for the other lanes that run this op, and returns what each offers: nil for one that is elsewhere.
func (m *Machine) Exchange(offer Value) []Value {
	if m.pause == nil {
		return []Value{offer}
	}
	m.offer = offer
	m.waitAt(2*m.program.code[m.op.Scratch].last + 1)
	return m.team.offers
}

// Meet notes that the lanes have exchanged values, and so are done with what they read before.
func (m *Machine) Meet() { m.meetings++ }

// Barrier is Exchange for an op that waits for the whole block, and after which each lane sees what the others wrote.
func (m *Machine) Barrier(offer Value) []Value {
	m.atBarrier = true
	offers := m.Exchange(offer)
	m.atBarrier = false
	return offers
}

// Atomically runs an update of memory with no other lane in between. It is no race.
func (m *Machine) Atomically(update func()) {
	pause := m.pause
	m.pause = nil
	update()
	m.pause = pause
}
