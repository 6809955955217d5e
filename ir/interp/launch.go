package interp

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// A Thread is the place of a lane in a launch. A function that is run on several lanes is one block of one warp.
type Thread struct {
	Grid, Block, BlockSize, ID [3]int64
	// Cluster is how many blocks each cluster has.
	Cluster     [3]int64
	SharedBytes int64
	WarpSize    int
}

// Thread returns the place of this lane in its launch.
func (m *Machine) Thread() Thread { return m.thread }

// A team is the lanes of one block.
type team struct {
	size   int
	offers []Value
	// shared has what [Machine.PerBlock] has made.
	shared map[*ir.Value]Value
}

// MaxBlockSize is the most threads that a GPU has in a block.
const MaxBlockSize = 1024

// Launch runs the blocks of a grid, one after the other. Each thread starts with the values that m has.
func (m *Machine) Launch(place Thread, body func(thread *Machine)) {
	grid, threads := place.Grid, Count(place.BlockSize[:])
	if slices.Min(grid[:]) < 0 || slices.Min(place.BlockSize[:]) < 0 || slices.Min(place.Cluster[:]) < 1 ||
		threads > MaxBlockSize {
		m.Undefined("no GPU runs %v blocks of %v threads", grid, place.BlockSize)
	}
	if threads == 0 {
		return
	}
	for at := range Positions([]int64{grid[2], grid[1], grid[0]}) {
		m.Spend(threads * int64(8+len(m.frame)/8))
		place.Block = [3]int64{at[2], at[1], at[0]}
		t := m.runBlock(place, func(thread *Machine) {
			body(thread)
			thread.RestoreStack(0)
			thread.occupy(-thread.inFrame)
		})
		if m.outcome.Stop != nil {
			panic(m.outcome.Stop)
		}
		for _, v := range t.shared {
			if view, ok := v.(*MemRef); ok {
				m.release(view.Data.Buffer)
			}
		}
	}
	m.passBarrier() // The host sees what the threads wrote.
}

func (m *Machine) runBlock(place Thread, body func(*Machine)) *team {
	t, size := &team{size: int(Count(place.BlockSize[:]))}, place.BlockSize
	lanes := make([]*Machine, t.size)
	for i := range lanes {
		n := int64(i)
		place.ID = [3]int64{n % size[0], n / size[0] % size[1], n / size[0] / size[1]}
		lanes[i] = &Machine{run: m.run, program: m.program, op: m.op, frame: slices.Clone(m.frame), report: m.report}
		lanes[i].laneState = laneState{team: t, lane: i, thread: place, path: slices.Clone(m.path)}
	}
	start := func(m *Machine) {
		defer m.recoverStop()
		body(m)
	}
	m.passBarrier()
	if len(lanes) == 1 {
		start(lanes[0])
	} else {
		m.lockStep(t, lanes, start)
	}
	return t
}

// PerBlock returns the value that all lanes of the block have for v, which the first to ask makes.
func (m *Machine) PerBlock(v *ir.Value, create func() Value) Value {
	if m.team.shared[v] == nil {
		if m.team.shared == nil {
			m.team.shared = map[*ir.Value]Value{}
		}
		m.team.shared[v] = create()
	}
	return m.team.shared[v]
}
