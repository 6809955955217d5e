package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// A comparison is one function before and after a step.
type comparison struct {
	*plan
	sides   [2]excerpt
	entries [2]*entry
	// foreign is set if the step was made by a compiler that may know ops that the interpreter does not.
	foreign bool
}

const (
	// enoughInputs is how many must be compared before the spare ones are left untried.
	enoughInputs = 6
	// spareFactor bounds the inputs with the spare ones, as a multiple of the usual number.
	spareFactor = 6
	maxShrinks  = 1000
)

func (c *Checker) compare(ctx context.Context, sides [2]excerpt, part, path string) Verdict {
	before, after := sides[0].entries[path], sides[1].entries[path]
	if !before.op.Has(ir.IsolatedFromAbove) || !after.op.Has(ir.IsolatedFromAbove) {
		return notChecked("%s is not built in, so when its regions run is not known", before.op.Name())
	}
	if !slices.Equal(ir.TypesOf(before.op.Body().Args()), ir.TypesOf(after.op.Body().Args())) ||
		before.op.Attr("function_type") != after.op.Attr("function_type") {
		return notChecked("the signature of %s has changed", path)
	}
	pair := comparison{c.planFor(part, path, before.op), sides, [2]*entry{before, after}, c.trace.Header().Inferred}
	verdict := pair.verdict(ctx)
	if verdict.Kind == Differs {
		verdict.Function = path
	}
	return verdict
}

// outcome returns what one side does on the plan's input i.
func (c comparison) outcome(ctx context.Context, side, i int, in input) *interp.Outcome {
	e := c.entries[side]
	if e.plan != c.plan {
		e.plan, e.outcomes = c.plan, map[int]*interp.Outcome{}
	}
	if e.outcomes[i] == nil {
		e.outcomes[i] = c.runSide(ctx, side, in, false)
	}
	return e.outcomes[i]
}

func (c comparison) runSide(ctx context.Context, side int, in input, lenient bool) *interp.Outcome {
	return c.run(ctx, c.sides[side].program, c.entries[side].op, in, lenient)
}

func (c comparison) verdict(ctx context.Context) Verdict {
	var excused, obstacle string
	compared, spent := 0, int64(0)
	for i := 0; ctx.Err() == nil && c.goesOn(i, compared, spent); i++ {
		in, fits := c.input(i)
		if !fits {
			obstacle = cmp.Or(obstacle, "its arguments are more than the budget allows")
			spent += c.options.Fuel / 16
			continue
		}
		before := c.outcome(ctx, 0, i, in)
		spent += before.Fuel + sizeOf(in.args)/4
		switch {
		case before.Stop != nil && before.Stop.Kind == interp.Unsupported:
			obstacle = c.sides[0].describeStop(before.Stop)
		case stopsEarly(before, interp.Undefined):
			obstacle = cmp.Or(obstacle, "no input that was tried runs to the end: "+c.sides[0].describeStop(before.Stop))
		default:
			after := c.outcome(ctx, 1, i, in)
			spent += max(after.Fuel-before.Fuel, 0)
			switch found := c.judge(ctx, in, before, after); {
			case found.difference != "" && found.excuse == "":
				return c.report(c.shrink(ctx, found))
			case found.difference != "":
				excused = "the outcomes differ, but " + found.excuse
			case found.excuse != "":
				obstacle = found.excuse
			case i < c.all || c.all == 0 || before.Invented:
				compared++
			}
		}
		if i+1 == c.all && !slices.ContainsFunc(slices.Collect(maps.Values(c.entries[0].outcomes)), usedWorld) {
			break
		}
	}
	if excused != "" || compared == 0 {
		return notChecked("%s", cmp.Or(excused, obstacle))
	}
	return Verdict{Kind: Same, Inputs: compared}
}

// goesOn reports whether to try input i. The fewer have been compared, the more is spent.
func (c comparison) goesOn(i, compared int, spent int64) bool {
	budget := c.options.Fuel * int64(min(c.lanes, 4))
	switch {
	case compared == 0:
		return i < spareFactor*c.count() && spent < budget*3/2
	case compared < enoughInputs:
		return i < spareFactor*c.count() && spent < budget
	}
	return i < c.count() && spent < budget/2
}

func usedWorld(o *interp.Outcome) bool { return o.Invented }

func sizeOf(args []interp.Value) (size int64) {
	for _, arg := range args {
		if a, ok := arg.(*interp.Array); ok {
			size += int64(len(a.Elems))
		}
	}
	return size
}

// stopsEarly reports whether a run could not be finished, or stopped in one of the given ways.
func stopsEarly(o *interp.Outcome, also ...interp.StopKind) bool {
	return o.Stop != nil && (o.Stop.Kind == interp.Unsupported || o.Stop.Kind == interp.Exhausted || slices.Contains(also, o.Stop.Kind))
}

// A finding is how two outcomes of one input compare.
type finding struct {
	in            input
	before, after *interp.Outcome
	difference    string
	// excuse is why the difference is no fault or, if there is none, why the outcomes were not compared.
	excuse string
}

func (c comparison) judge(ctx context.Context, in input, before, after *interp.Outcome) finding {
	if !stopsEarly(after) && before.Difference(after) == "" {
		return finding{}
	}
	if !stopsEarly(after) {
		after = c.runSide(ctx, 1, in, true)
	}
	if stopsEarly(after) {
		return finding{excuse: "after the step, " + c.sides[1].describeStop(after.Stop)}
	}
	found := finding{in: in, before: before, after: after, difference: before.Difference(after)}
	if found.difference != "" {
		found.excuse = cmp.Or(before.Caveat, after.Caveat, c.foreignOp(before), c.foreignOp(after))
	}
	return found
}

// foreignOp is the excuse of a compiler that rewrites an op of its own, which here is only an event.
func (c comparison) foreignOp(o *interp.Outcome) string {
	for _, event := range o.Lanes[0].Events {
		if c.foreign && event.Op.Has(ir.Unregistered) && strings.Contains(event.Name, ".") {
			return "the compiler may know what " + event.Name + " means, and the check does not"
		}
	}
	return ""
}

// shrink makes each argument as simple as it can while the fault still shows.
func (c comparison) shrink(ctx context.Context, found finding) finding {
	fuel := c.options.Fuel
	for arg := 0; arg < len(c.types); arg++ {
		for _, candidate := range simpler(found.in.args[arg]) {
			if fuel < 0 || c.laneArgs[arg] {
				break
			}
			in := input{slices.Clone(found.in.args), found.in.world}
			in.args[arg] = candidate
			before := c.runSide(ctx, 0, in, false)
			if fuel -= before.Fuel + c.options.Fuel/maxShrinks; stopsEarly(before, interp.Undefined) {
				continue
			}
			if smaller := c.judge(ctx, in, before, c.runSide(ctx, 1, in, false)); smaller.difference != "" && smaller.excuse == "" {
				found = smaller
				arg-- // It may shrink further.
				break
			}
		}
	}
	return found
}

func (c comparison) report(found finding) Verdict {
	verdict := Verdict{
		Kind: Differs, Reason: found.difference,
		Before: c.sides[0].describe(c.entries[0].op, found.before), After: c.sides[1].describe(c.entries[1].op, found.after),
	}
	for i, arg := range found.in.args {
		if !c.laneArgs[i] {
			verdict.Input = append(verdict.Input, fmt.Sprintf("%s = %s : %v", c.names[i], interp.Format(arg), c.types[i]))
			verdict.Args = append(verdict.Args, interp.FormatAll(arg))
		}
	}
	return verdict
}

func (e excerpt) describeStop(stop *interp.Stop) string {
	return fmt.Sprintf("on line %d, %v", e.lineOf(stop.Op), stop)
}

// shownEvents is how many events of a lane an outcome lists.
const shownEvents = 16

// describe puts an outcome in lines.
func (e excerpt) describe(function *ir.Op, o *interp.Outcome) []string {
	lines := byLane(o, func(lane interp.Lane) (lines []string) {
		for _, event := range lane.Events[:min(len(lane.Events), shownEvents)] {
			lines = append(lines, event.String())
		}
		if more := len(lane.Events) - shownEvents; more > 0 {
			lines = append(lines, fmt.Sprintf("and %d more events", more))
		}
		for _, result := range resultsOf(function, lane, interp.Format) {
			lines = append(lines, "returns "+result)
		}
		return lines
	})
	lines = append(lines, writtenMemory(o)...)
	if o.Stop != nil {
		lines = append(lines, e.describeStop(o.Stop))
	}
	if len(lines) == 0 {
		return []string{"returns nothing"}
	}
	return lines
}

// resultsOf puts each result as "42 : i32".
func resultsOf(function *ir.Op, lane interp.Lane, format func(interp.Value) string) (lines []string) {
	var types []ir.Type
	for b := range function.Region(0).Blocks() {
		if last := b.Last(); last != nil && last.NumSuccessors() == 0 && last.NumOperands() == len(lane.Results) {
			types = last.OperandTypes()
		}
	}
	for i, t := range types {
		lines = append(lines, fmt.Sprintf("%s : %v", format(lane.Results[i]), t))
	}
	return lines
}

func writtenMemory(o *interp.Outcome) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(o.Memory)) {
		if cells := o.Memory[name].Written(); cells != "" {
			lines = append(lines, fmt.Sprintf("writes %s {%s}", name, cells))
		}
	}
	return lines
}

// byLane lists the lines of all lanes. Neighbours with the same lines share them.
func byLane(o *interp.Outcome, linesOf func(interp.Lane) []string) (lines []string) {
	each := make([][]string, len(o.Lanes))
	for i, lane := range o.Lanes {
		each[i] = linesOf(lane)
	}
	first := 0
	for last := range each {
		if last+1 < len(each) && slices.Equal(each[last+1], each[first]) {
			continue
		}
		prefix := fmt.Sprintf("lanes %d-%d: ", first, last)
		if last-first+1 == len(each) {
			prefix = ""
		} else if first == last {
			prefix = fmt.Sprintf("lane %d: ", first)
		}
		for _, line := range each[first] {
			lines = append(lines, prefix+line)
		}
		first = last + 1
	}
	return lines
}
