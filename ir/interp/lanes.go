package interp

import (
	"iter"
	"slices"
)

// lockStep runs lanes as a GPU does. Each is a coroutine that waits before every op that another lane could notice.
// The lanes that are earliest in the text then run that op together, so lanes that have parted meet again as soon as
// they can.
func (r *run) lockStep(lanes []*Machine, start func(*Machine)) {
	resume := make([]func() (struct{}, bool), len(lanes))
	for i, m := range lanes {
		next, end := iter.Pull(func(pause func(struct{}) bool) {
			m.pause = pause
			start(m)
		})
		defer end()
		resume[i] = next
	}
	waiting := slices.Clone(lanes)
	byPlace := func(a, b *Machine) int { return slices.Compare(a.path, b.path) }
	var group []*Machine
	for len(waiting) > 0 {
		r.round++
		first := slices.MinFunc(waiting, byPlace)
		group, r.offers = group[:0], nil
		for _, m := range waiting {
			if byPlace(m, first) == 0 {
				group = append(group, m)
			}
		}
		if first.offer != nil {
			r.offers = make([]Value, len(lanes))
			for _, m := range group {
				r.offers[m.lane], m.offer = m.offer, nil
			}
		}
		for _, m := range group {
			if _, goesOn := resume[m.lane](); r.outcome.Stop != nil {
				return
			} else if !goesOn {
				waiting = slices.DeleteFunc(waiting, func(other *Machine) bool { return other == m })
			}
		}
	}
}

func (m *Machine) waitAt(place int32) {
	m.path = append(m.path, place)
	if !m.pause(struct{}{}) {
		m.stop(Aborted, "another lane has stopped")
	}
	m.path = m.path[:len(m.path)-1]
}

// Lane returns the number of this lane, and how many there are.
func (m *Machine) Lane() (lane, lanes int) { return m.lane, len(m.outcome.Lanes) }

// Exchange waits for the other lanes that run this op, and returns what each offers: nil for one that is elsewhere.
func (m *Machine) Exchange(offer Value) []Value {
	if m.pause == nil {
		return []Value{offer}
	}
	m.offer = offer
	m.waitAt(m.program.ends[m.op])
	return m.offers
}
