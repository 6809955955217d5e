package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// A comparison is one function before and after a change.
type comparison struct {
	*bench
	plan          *plan
	sides         [2]*side
	narrowIndices bool
}

const (
	// enoughInputs is how many must be compared before the spare ones are left untried.
	enoughInputs = 6
	// spareFactor bounds the inputs with the spare ones, as a multiple of the usual number.
	spareFactor = 6
	maxShrinks  = 1000
	// ampleFuel is the budget of a whole program, and of a function that is known to end but needs more than most.
	ampleFuel = interp.DefaultFuel
	// slowdown is how many times more operations a correct lowering may take. A loop is endless if it has used those
	// up, with so many rounds for each operation that the function took before.
	slowdown, endless = 1000, 20
)

func (b *bench) compare(ctx context.Context, s step, e entry) result {
	if !e.Has(ir.IsolatedFromAbove) {
		return result{Verdict: notChecked("%s is not built in, so when its regions run is not known", e.Name())}
	}
	c := comparison{bench: b, plan: b.planFor(e), narrowIndices: s.narrowIndices}
	c.sides = [2]*side{b.sideOf(c.plan, s.before, e.part, e.path), b.sideOf(c.plan, s.after, e.part, e.path)}
	if c.sides[1] == nil || !c.sides[1].entry.Has(ir.IsolatedFromAbove) {
		return result{Verdict: notChecked("the signature of %s has changed, and no caller that could be run shows how",
			e.path)}
	}
	r := c.verdict(ctx)
	if r.Kind == Differs {
		r.Function = e.path
	}
	return r
}

// outcome returns what one side does on an input of the plan.
func (c comparison) outcome(ctx context.Context, which int, in input, fuel int64) *interp.Outcome {
	s := c.sides[which]
	s.mu.Lock()
	defer s.mu.Unlock()
	o := s.outcomes[in.number]
	if o == nil || o.Stopped(interp.Exhausted) && o.Fuel < fuel && o.Fuel >= c.plan.fuel {
		o = c.run(ctx, c.plan, s, in, interp.Config{Fuel: fuel})
	}
	if s.outcomes != nil {
		s.outcomes[in.number] = o
	}
	if o.Fuel > fuel {
		// It was kept from a run with more fuel, and a verdict must not depend on what was checked earlier.
		return c.run(ctx, c.plan, s, in, interp.Config{Fuel: fuel})
	}
	return o
}

// A tally counts what came of the inputs so far.
type tally struct {
	compared, excused int
	spent             int64
	// excuse and obstacle say why a difference was no fault, and why an input could not be compared.
	excuse    string
	obstacle  func() string
	usedWorld bool
	tooCostly bool
	called    map[string]bool
}

func (c comparison) verdict(ctx context.Context) result {
	t := tally{called: map[string]bool{}}
	for i := 0; ctx.Err() == nil && c.goesOn(i, &t); i++ {
		if found := c.try(ctx, c.plan.input(i), c.plan.fuel, &t); found.isFault() {
			return result{Verdict: c.report(c.shrink(ctx, found))}
		}
	}
	if t.compared == 0 && t.tooCostly && (!c.thrifty || c.plan.all == 1) && c.plan.endsWithAmpleFuel(ctx, c.bench) {
		if found := c.try(ctx, c.plan.input(ampleInput), ampleFuel, &t); found.isFault() {
			return result{Verdict: c.report(found)}
		}
	}
	switch {
	case t.excused > 0 && t.excused >= t.compared || t.compared == 0 && t.excuse != "":
		return result{Verdict: notChecked("the outcomes differ, but %s", t.excuse)}
	case t.compared == 0 && t.obstacle != nil:
		return result{Verdict: notChecked("%s", t.obstacle())}
	case t.compared == 0:
		return result{Verdict: notChecked("none of the inputs that were tried meets its condition")}
	}
	exhaustive := c.plan.all > 0 && !t.usedWorld && t.excuse == "" && !t.tooCostly
	return result{Verdict{Kind: Same, Inputs: t.compared, Exhaustive: exhaustive && c.plan.thorough}, t.called}
}

// goesOn reports whether to try input i. The fewer have been compared, the more is spent.
func (c comparison) goesOn(i int, t *tally) bool {
	p := c.plan
	switch {
	case p.all > 0 && i >= p.distinct && !t.usedWorld:
		return false
	case p.thorough && i < len(p.recipes):
		return true
	case t.compared == 0:
		return i < spareFactor*len(p.recipes) && t.spent < p.fuel*3/2
	case t.compared < enoughInputs:
		return i < spareFactor*len(p.recipes) && t.spent < p.fuel
	}
	return i < len(p.recipes) && t.spent < p.fuel/2
}

// try compares the sides on one input, and counts what comes of it.
func (c comparison) try(ctx context.Context, in input, fuel int64, t *tally) finding {
	if in.tooLarge {
		t.obstacle, t.tooCostly = func() string { return "its arguments are more than the budget allows" }, true
		t.spent += c.plan.fuel / 16
		return finding{}
	}
	if c.plan.admit != nil && !c.plan.admit(in.args) {
		return finding{}
	}
	before := c.outcome(ctx, 0, in, fuel)
	t.spent += before.Fuel + in.size/4
	t.usedWorld = t.usedWorld || before.Invented
	if before.Stopped(interp.Unsupported) {
		t.obstacle = func() string { return c.sides[0].describeStop(before.Stop) }
		return finding{}
	}
	if before.Stopped(interp.Undefined, interp.Exhausted) {
		t.tooCostly = t.tooCostly || before.Stopped(interp.Exhausted)
		if t.obstacle == nil {
			t.obstacle = func() string {
				return "no input that was tried runs to the end: " + c.sides[0].describeStop(before.Stop)
			}
		}
		return finding{}
	}
	after := c.outcome(ctx, 1, in, c.fuelAfter(before))
	t.spent += max(after.Fuel-before.Fuel, 0)
	found := c.examine(ctx, in, before, after)
	switch {
	case found.difference != "" && found.excuse != "":
		t.excuse = found.excuse
		if !in.unusual {
			t.excused++
		}
	case found.unfinished:
		t.obstacle = func() string { return "after the step, " + c.sides[1].describeStop(found.after.Stop) }
	case c.plan.all == 0 || in.number < c.plan.distinct || before.Invented:
		t.compared++
		maps.Copy(t.called, before.Called)
	}
	return found
}

// fuelAfter is the budget of the second side, which may be lowered to many more operations.
func (c comparison) fuelAfter(before *interp.Outcome) int64 {
	return min(4*c.plan.fuel+slowdown*before.Fuel, max(5*ampleFuel, c.plan.fuel))
}

// A finding is how two outcomes of one input compare.
type finding struct {
	in            input
	before, after *interp.Outcome
	difference    string
	// excuse is why the difference is no fault.
	excuse string
	// unfinished is set if the run after the change could not be finished.
	unfinished bool
}

func (f finding) isFault() bool { return f.difference != "" && f.excuse == "" }

func (c comparison) examine(ctx context.Context, in input, before, after *interp.Outcome) finding {
	unfinished := func() bool { return after.Stopped(interp.Unsupported, interp.Exhausted) }
	config := interp.Config{Fuel: c.fuelAfter(before), Lenient: true}
	if !unfinished() {
		if before.Difference(after) == "" {
			return finding{}
		}
		after = c.run(ctx, c.plan, c.sides[1], in, config)
	}
	found := finding{in: in, before: before, after: after}
	switch {
	case after.Stopped(interp.Exhausted) && after.Fuel == config.Fuel &&
		after.Laps > endless*before.Fuel+c.plan.fuel/16:
		const format = "it ended after %d operations, and now has not ended after %d rounds of a loop"
		found.difference = fmt.Sprintf(format, before.Fuel, after.Laps)
	case unfinished():
		found.unfinished = true
	default:
		found.difference, found.excuse = c.weigh(ctx, found, config)
	}
	if found.isFault() {
		found.excuse = c.excuseFor(found)
	}
	return found
}

// shrink makes each argument as simple as it can while the fault still shows.
func (c comparison) shrink(ctx context.Context, found finding) finding {
	fuel, usual := c.plan.fuel, interp.Config{Fuel: c.plan.fuel}
	for arg := 0; arg < len(found.in.args); arg++ {
		for _, candidate := range simpler(found.in.args[arg], c.plan.signature.Inputs[arg]) {
			if fuel < 0 || slices.Contains(c.plan.LaneArgs, arg) || ctx.Err() != nil {
				break
			}
			in := found.in
			in.args = slices.Clone(in.args)
			in.args[arg] = candidate
			fuel -= c.plan.fuel / maxShrinks
			if c.plan.admit != nil && !c.plan.admit(in.args) {
				continue
			}
			before := c.run(ctx, c.plan, c.sides[0], in, usual)
			fuel -= before.Fuel
			if before.Stopped(interp.Undefined, interp.Unsupported, interp.Exhausted) {
				continue
			}
			after := c.run(ctx, c.plan, c.sides[1], in, interp.Config{Fuel: c.fuelAfter(before)})
			fuel -= max(after.Fuel-before.Fuel, 0) / 16
			if smaller := c.examine(ctx, in, before, after); smaller.isFault() {
				found = smaller
				arg-- // It may shrink further.
				break
			}
		}
	}
	return found
}

func (c comparison) report(found finding) Verdict {
	verdict := Verdict{Kind: Differs, Reason: found.difference, World: c.plan.worldOf(found.in)}
	verdict.Before = c.sides[0].describe(c.plan.signature, found.before)
	verdict.After = c.sides[1].describe(c.plan.signature, found.after)
	for i, arg := range found.in.args {
		if !slices.Contains(c.plan.LaneArgs, i) {
			shown := cmp.Or(found.in.shown[i], interp.Format(arg))
			verdict.Input = append(verdict.Input, fmt.Sprintf("%s = %s : %v", c.plan.names[i], shown,
				c.plan.signature.Inputs[i]))
			verdict.Args = append(verdict.Args, interp.Format(arg))
		}
	}
	return verdict
}
