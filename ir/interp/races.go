package interp

// Lanes run in lock-step here, and on a GPU they need not. So each byte remembers who last wrote and read it, and an
// access whose outcome depends on the order of two lanes, with nothing between them to fix it, is a breach.

// A use is the latest accesses of a byte, with the clocks at the time.
type use struct {
	barriers, meetings int32
	writer, reader     int16
}

// severalLanes stands for lanes that all wrote the same, or all read.
const severalLanes = -1

func (m *Machine) usesIn(p *page, start, n int64) []use {
	if p.uses == nil {
		m.occupy(4 * pageElements)
		p.uses = new([pageSize]use)
	}
	return p.uses[start:min(start+n, pageSize)]
}

func (m *Machine) noteRead(b *Buffer, p *page, start, n int64) {
	if b.ReadOnly {
		return
	}
	uses, lane := m.usesIn(p, start, n), int16(m.lane)
	for i := range uses {
		u := &uses[i]
		if u.barriers == m.barriers && u.writer != lane && u.writer != severalLanes {
			m.Breach("lane %d reads what lane %d wrote to %s, with no barrier between them", lane, u.writer, b.Name)
		}
		if u.meetings != m.meetings {
			u.meetings, u.reader = m.meetings, lane
		} else if u.reader != lane {
			u.reader = severalLanes
		}
	}
}

func (m *Machine) noteWrite(b *Buffer, p *page, start int64, bytes Bytes) {
	uses, lane := m.usesIn(p, start, bytes.len()), int16(m.lane)
	for i := range uses {
		u, at := &uses[i], start+int64(i)
		again := u.barriers == m.barriers && u.writer != lane
		if p.data[at] == bytes.data[i] && p.known[at] == bytes.known[i] {
			if again {
				u.writer = severalLanes
			}
			continue
		}
		if again && u.writer != severalLanes {
			m.Breach("lanes %d and %d write to one place in %s, with no barrier between them", u.writer, lane, b.Name)
		}
		if u.meetings == m.meetings && u.reader != lane {
			m.Breach("lane %d overwrites what another reads from %s, with no barrier between them", lane, b.Name)
		}
		u.barriers, u.writer = m.barriers, lane
	}
}
