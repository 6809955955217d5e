package views

import (
	"slices"
	"strconv"

	"github.com/irexplorer/irexplorer/snapshots"
)

// transport is the bar at the foot of the page, which moves through the run.
type transport struct {
	*Frame
	Outline *Outline
}

func acrossPass(pass snapshots.Pass) patch {
	return toStep(pass.Last).and("from", strconv.Itoa(pass.First-1))
}

// nextPass leads to the whole diff of the nearest pass that ends in a direction, +1 or -1, from here.
func (t transport) nextPass(direction int) patch {
	passes := slices.Clone(t.Trace.Passes())
	if direction < 0 {
		slices.Reverse(passes)
	}
	for _, pass := range passes {
		changes := pass.Last > pass.First || pass.Last == pass.First && t.Trace.Step(pass.Last).Changed
		if changes && (pass.Last-t.State.Step)*direction > 0 {
			return acrossPass(pass)
		}
	}
	if direction < 0 && t.State.Step > 0 {
		return toStep(0)
	}
	return nil
}

// nextStep leads to the nearest step in a direction that the list shows.
func (t transport) nextStep(direction int) patch {
	if step, ok := t.Outline.neighbour(t.Trace, t.State.Step, direction); ok {
		return toStep(step)
	}
	return nil
}

// A bar is a column of the timeline.
type bar struct {
	height int // in hundredths of the tallest
	class  string
}

const (
	mostBars = 160
	// mostTints is the number of passes past which a colour for each is only noise.
	mostTints = 12
)

func (t transport) bars() []bar {
	last, tinted := t.Trace.Len(), len(t.Trace.Passes()) <= mostTints
	bars, tallest := make([]bar, min(last+1, mostBars)), 1
	for i := range bars {
		step := t.Trace.Step(i * last / max(len(bars)-1, 1))
		bars[i], tallest = bar{step.Ops, "pass-0"}, max(tallest, step.Ops)
		if !step.Changed || step.Index == 0 {
			bars[i].class = "idle"
		} else if tinted {
			bars[i].class = "pass-" + strconv.Itoa(step.Pass%4)
		}
	}
	bars[t.State.Step*(len(bars)-1)/max(last, 1)].class += " current"
	for i := range bars {
		bars[i].height = max(100*bars[i].height/tallest, 6)
	}
	return bars
}
