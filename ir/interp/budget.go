package interp

import (
	"context"

	"github.com/irexplorer/irexplorer/internal/work"
)

// pollEvery is how much fuel is spent between two looks at the context.
const pollEvery = 1 << 12

// Spend uses up fuel.
func (m *Machine) Spend(fuel int64) {
	if fuel < m.nextPoll-m.outcome.Fuel {
		m.outcome.Fuel += fuel
		return
	}
	m.spendAndPoll(fuel)
}

func (m *Machine) spendAndPoll(fuel int64) {
	if fuel > m.Fuel-m.outcome.Fuel {
		m.outcome.Fuel = m.Fuel
		m.stop(Exhausted, "the budget of %d operations ran out", m.Fuel)
	}
	m.outcome.Fuel += fuel
	m.nextPoll = m.outcome.Fuel + min(pollEvery, m.Fuel-m.outcome.Fuel)
	if m.held > m.metered {
		// It stops only if the context has ended, which is looked at next.
		_ = work.Run(func() error {
			m.meter.Spend(int(m.held-m.metered) * elementBytes)
			return nil
		})
		m.metered = m.held
	}
	if m.ctx.Err() != nil {
		m.stop(Exhausted, "%v", context.Cause(m.ctx))
	}
}

// elementBytes is about what an element that is held takes in memory.
const elementBytes = 48

// Lap counts a round of a loop that may never end.
func (m *Machine) Lap() { m.outcome.Laps++ }

// occupy counts elements against the budget of memory, or gives them back.
func (m *Machine) occupy(elements int64) {
	m.held += elements
	if m.held > m.Memory {
		m.stop(Exhausted, "the budget of %d elements of memory ran out", m.Memory)
	}
}
