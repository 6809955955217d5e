package check

import (
	"cmp"
	"context"
	"math"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// Some ops may round either way, and no fixed tolerance suits what a program goes on to make of that. So both sides are
// run again with each such result moved by a unit, and a number may differ by a few times as much as it moved then.
// This is Monte Carlo arithmetic (Parker, 1997) with three fixed samples.

const (
	// margin is how many times further than it was seen to move a number may be off.
	margin = 8
	// printedPrecision is the worth of the last of the six digits that are printed.
	printedPrecision = 1.1e-5
	// maxPlaces bounds the numbers whose movement is kept.
	maxPlaces = 1 << 18
)

// A spread has how far each part of an outcome moves with rounding, by its place. It is infinite for what is no number.
type spread map[string]float64

// weigh returns the first way in which the outcomes differ that rounding does not explain or, failing that, the first
// that may be allowed, with the reason.
func (c comparison) weigh(ctx context.Context, found finding, afterConfig interp.Config) (difference, excuse string) {
	inexact := found.before.Inexact || found.after.Inexact
	var moved spread
	for mismatch := range found.before.Mismatches(found.after) {
		if inexact && moved == nil {
			moved = spread{}
			c.measure(ctx, moved, found.in, 0, found.before, interp.Config{Fuel: afterConfig.Fuel})
			c.measure(ctx, moved, found.in, 1, found.after, afterConfig)
		}
		distance, size := distanceOf(mismatch)
		by, moves := moved[mismatch.Place]
		allowed := mismatch.Allowed
		switch _, ends := moved[anywhere]; {
		case moves && !math.IsInf(by, 0) && distance <= margin*by:
			continue
		case inexact && mismatch.Printed && distance > 0 && distance <= min(printedPrecision*size, 0.5):
			continue
		case ends || math.IsInf(by, 0):
			allowed = "that depends on how an inexact op rounds"
		case found.in.unusual && (found.before.Reordered || found.after.Reordered):
			allowed = "floats may be combined in another order"
		}
		if allowed == "" || ctx.Err() != nil {
			return mismatch.String(), ""
		}
		difference, excuse = cmp.Or(difference, mismatch.String()), cmp.Or(excuse, allowed)
	}
	return difference, excuse
}

// anywhere is in a spread if rounding may change any part of the outcome.
const anywhere = ""

// measure adds to a spread how far one side's outcome moves.
func (c comparison) measure(
	ctx context.Context, moved spread, in input, which int, usual *interp.Outcome, config interp.Config,
) {
	if !usual.Inexact || usual.Stopped(interp.Undefined) {
		return
	}
	for _, config.Leaning = range [...]interp.Leaning{interp.Upward, interp.Downward, interp.Scattered} {
		other := c.run(ctx, c.plan, c.sides[which], in, config)
		if other.Stopped(interp.Unsupported, interp.Exhausted) {
			moved[anywhere] = math.Inf(1)
			return
		}
		for mismatch := range usual.Mismatches(other) {
			distance, _ := distanceOf(mismatch)
			moved[mismatch.Place] = max(moved[mismatch.Place], distance)
			if len(moved) > maxPlaces || ctx.Err() != nil {
				moved[anywhere] = math.Inf(1)
				return
			}
		}
	}
}

// distanceOf returns how far apart two finite floats are, and the size of the first. Anything else is infinitely far.
func distanceOf(m interp.Mismatch) (distance, size float64) {
	x, isFloat := m.Before.(ir.FloatAttr)
	y, alsoFloat := m.After.(ir.FloatAttr)
	if !isFloat || !alsoFloat || !x.Value.IsFinite() || !y.Value.IsFinite() {
		return math.Inf(1), 0
	}
	return math.Abs(x.Value.Float64() - y.Value.Float64()), math.Abs(x.Value.Float64())
}
