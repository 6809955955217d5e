package warp

import (
	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A rule is a pattern on a warp op. It has one of the functions yielded, last and whole.
type rule struct {
	name, summary string
	// takes picks the kind of op that the rule takes out of the region, and noun names that kind.
	takes func(*ir.Op) bool
	noun  string
	// yielded takes out the op that defines a result of the warp op. It is offered the first such result that has a
	// use.
	yielded func(r region, result int, op *ir.Op) rewrite.Result
	// persistent has yielded offered the later results too, if it declines the first.
	persistent bool
	// last takes out the region's last op.
	last func(r region, op *ir.Op) rewrite.Result
	// whole works on the warp op itself.
	whole func(r region) rewrite.Result
}

func is(def *ir.OpDef) func(*ir.Op) bool { return func(op *ir.Op) bool { return op.Is(def) } }

// attempt offers the warp op to a rule. If that takes the last result, the lanes no longer wait for the region.
func (r region) attempt(try func(region) rewrite.Result) rewrite.Result {
	for i := range r.op.NumResults() {
		if s := r.returned(i); isScalable(s.typ) != isScalable(s.value.Type()) {
			return r.decline(scalableReason, r.op.Result(i))
		}
	}
	waited := lanesMeet(r.op, after)
	result := try(r)
	if result.OK() && waited && !r.op.Erased() && !lanesMeet(r.op, after) {
		r.replaceMeeting()
	}
	return result
}

func isScalable(t ir.Type) bool {
	vector, ok := t.(*ir.VectorType)
	return ok && vector.Scalable != nil
}

func (u *rule) try(r region) rewrite.Result {
	if u.whole != nil {
		return u.whole(r)
	}
	if u.last != nil {
		if op := r.yield().Prev(); op != nil && u.takes(op) {
			return u.last(r, op)
		}
		return r.decline("the region's last op is not %v", u)
	}
	i := r.liveResult(0, u.takes)
	if i < 0 {
		return r.decline("no result that has a use comes from %v", u)
	}
	for {
		result := u.yielded(r, i, r.yield().Operand(i).Op())
		if result.OK() || !u.persistent {
			return result
		}
		i = r.liveResult(i+1, u.takes)
		if i < 0 {
			return result
		}
	}
}

// String names the kind of op that the rule takes.
func (u *rule) String() string { return u.noun }

// tryOn is try for one op of the region, of a kind that the rule takes.
func (u *rule) tryOn(r region, op *ir.Op) rewrite.Result {
	r.rw.Before(r.op)
	if u.last != nil {
		if next := op.Next(); next != r.yield() {
			return r.decline("it can leave only as the region's last op, and %v comes after it", next)
		}
		return u.last(r, op)
	}
	if i := r.liveResult(0, func(other *ir.Op) bool { return other == op }); i >= 0 {
		return u.yielded(r, i, op)
	}
	for _, v := range op.Results() {
		for _, user := range v.Users() {
			if user != r.yield() {
				return r.decline("the region does not yield %v for use outside; %v, which uses it, must leave first", v,
					user)
			}
		}
	}
	return r.decline("nothing outside the region uses its result")
}

// rulesFor offers an op within a warp region the rules that would take it out.
func (c *config) rulesFor(op *ir.Op) []*rewrite.Pattern {
	var patterns []*rewrite.Pattern
	rules := c.rules()
	if c.hoist && op.Parent().Is(gpu.Warp) && !op.Is(gpu.Yield) {
		patterns = append(patterns, c.blankRun().hoistUniform())
	}
	if len(rules) > 0 && enclosingWarp(op) != nil && !op.Has(ir.Terminator) {
		patterns = append(patterns, c.waysOut(op, rules)...)
	}
	if c.lower {
		rules = append(rules, &lowerToIf)
	}
	if len(rules) == 0 {
		return patterns
	}
	driver := rewrite.Greedy{Patterns: rewrite.NewPatternSet(c.blankRun().patterns(rules...)...)}
	return append(patterns, driver.Rules(op)...)
}

func (c *config) waysOut(op *ir.Op, rules []*rule) []*rewrite.Pattern {
	rules = lists.Filter(rules, func(u *rule) bool { return u.takes != nil && u.takes(op) })
	if len(rules) == 0 || !op.Parent().Is(gpu.Warp) {
		return []*rewrite.Pattern{noWayOut}
	}
	return lists.Map(rules, func(u *rule) *rewrite.Pattern {
		return &rewrite.Pattern{
			Name: u.name, Summary: u.summary,
			Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
				warp := region{c.blankRun(), rw, op.Parent()}
				return warp.attempt(func(r region) rewrite.Result { return u.tryOn(r, op) })
			},
		}
	})
}

var noWayOut = &rewrite.Pattern{
	Name:    "LeaveWarpRegion",
	Summary: "An op leaves a warp region only by a pattern for its kind, and only from the region's own block.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if parent := op.Parent(); !parent.Is(gpu.Warp) {
			return rw.Decline("it lies within %v, which must leave the region first", parent)
		}
		return rw.Decline("with these options no pattern distributes %s, so lane 0 runs it alone", op.Name())
	},
}

func enclosingWarp(op *ir.Op) *ir.Op {
	for op = op.Parent(); op != nil && !op.Is(gpu.Warp); {
		op = op.Parent()
	}
	return op
}
