package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// A Value is what an SSA value held in a run.
type Value struct {
	Name string `json:"name"`
	// Line is that of the op that defines it, or whose region does.
	Line int `json:"line"`
	// Lanes has the last value on each lane, or "" where it was never computed.
	Lanes []string `json:"lanes"`
	// Count is how often the busiest lane computed it.
	Count int `json:"count"`
}

// The budgets of [Runner.Watch], which a server does for anyone who asks.
const watchFuel, watchMemory = 100_000_000, 1 << 21

// Watch is Run within fixed budgets, and keeps the last of every value.
func (r *Runner) Watch(ctx context.Context, call Call) (*Execution, error) {
	type history struct {
		last  []interp.Value
		count []int
	}
	seen := map[*ir.Value]*history{}
	var order []*ir.Value
	observe := func(v *ir.Value, lane int, value interp.Value) {
		h := seen[v]
		if h == nil {
			h = &history{}
			seen[v], order = h, append(order, v)
		}
		for len(h.last) <= lane {
			h.last, h.count = append(h.last, nil), append(h.count, 0)
		}
		h.last[lane] = value
		h.count[lane]++
	}
	execution, err := r.Run(ctx, call, interp.Config{Fuel: watchFuel, Memory: watchMemory, Observe: observe})
	if err != nil {
		return nil, err
	}
	for _, v := range order {
		h, op := seen[v], cmp.Or(v.Op(), v.Block().Parent())
		value := Value{Name: "%" + v.Name, Line: int(op.Pos.Line), Count: slices.Max(h.count)}
		if v.Op() == nil && !v.Block().IsEntry() {
			value.Line = int(v.Block().First().Pos.Line) - 1
		}
		value.Lanes = make([]string, max(execution.Lanes, len(h.last)))
		for lane, last := range h.last {
			if last != nil {
				value.Lanes[lane] = interp.Format(last)
			}
		}
		execution.Values = append(execution.Values, value)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return execution, nil
}
