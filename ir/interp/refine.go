package interp

import (
	"fmt"
	"iter"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// A Mismatch is one way in which an outcome fails to refine another.
type Mismatch struct {
	// Place tells this part of an outcome from the others, like "result 0 at [1]".
	Place string
	// Before and After are set if the two have a different element there.
	Before, After Value
	// Printed is set if those were read from the output, and so have few digits.
	Printed bool
	// Allowed, if set, is why a correct rewrite might do this.
	Allowed string

	sentence string
}

func (m Mismatch) String() string { return m.sentence }

// Mismatches visits the ways in which another outcome fails to refine this one. It must have the same output, results,
// events and memory, though it may have anything in place of poison. The receiver must be that of a run that returned
// or stopped itself.
func (o *Outcome) Mismatches(after *Outcome) iter.Seq[Mismatch] {
	return func(yield func(Mismatch) bool) {
		c := comparer{yield: yield}
		c.outcomes(o, after)
	}
}

// Difference is the first of the [Outcome.Mismatches] as a sentence, or "".
func (o *Outcome) Difference(after *Outcome) string {
	for mismatch := range o.Mismatches(after) {
		return mismatch.String()
	}
	return ""
}

// Same reports whether two values are alike.
func Same(a, b Value) bool {
	c := comparer{yield: func(Mismatch) bool { return false }}
	c.values(named(""), a, b)
	c.values(named(""), b, a)
	return !c.done
}

type comparer struct {
	yield func(Mismatch) bool
	done  bool
}

// A place names a part of an outcome. It is spelled only if that differs.
type place func() string

func named(name string) place { return func() string { return name } }

func (c *comparer) report(m Mismatch) { c.done = c.done || !c.yield(m) }

// reportAt reports a mismatch whose sentence begins with its place.
func (c *comparer) reportAt(where place, format string, args ...any) {
	c.report(Mismatch{Place: where(), sentence: where() + " " + fmt.Sprintf(format, args...)})
}

func (c *comparer) outcomes(before, after *Outcome) {
	switch {
	case after.Stop != nil && (before.Stop == nil || after.Stop.Kind != before.Stop.Kind):
		c.report(Mismatch{Place: "the end", sentence: "now " + after.Stop.String()})
		return
	case after.Stop == nil && before.Stop != nil:
		c.report(Mismatch{Place: "the end", sentence: "the program no longer stops at " + before.Stop.Op.Name()})
		return
	}
	aborted := before.Stopped(Aborted)
	c.outputs(string(before.Output), string(after.Output), aborted)
	for i, lane := range before.Lanes {
		prefix := ""
		if len(before.Lanes) > 1 {
			prefix = fmt.Sprintf("on lane %d, ", i)
		}
		c.events(prefix, lane.Events, after.Lanes[i].Events, before, after)
		for j, result := range lane.Results[:min(len(lane.Results), len(after.Lanes[i].Results))] {
			c.values(func() string { return fmt.Sprint(prefix, "result ", j) }, result, after.Lanes[i].Results[j])
		}
	}
	if before.Stop == nil {
		c.memories(named(""), before.Memory, after.Memory, func(name string) bool {
			return name[0] == '@' && before.defines(name) && after.defines(name) || name == otherMemory
		})
	}
	if before.Breach == nil && after.Breach != nil {
		c.report(Mismatch{Place: "a breach", sentence: "now " + after.Breach.String()})
	}
}

func (c *comparer) events(prefix string, events, others []Event, before, after *Outcome) {
	for i, event := range events[:min(len(events), len(others))] {
		other := others[i]
		if event.Name != other.Name || len(event.Args) != len(other.Args) {
			c.reportAt(named(fmt.Sprint(prefix, "event ", i+1)), "was %v and is %v", event, other)
			return
		}
		for j, arg := range event.Args {
			where := func() string { return fmt.Sprintf("%sin event %d, operand %d of %s", prefix, i+1, j, event.Name) }
			c.values(where, arg, other.Args[j])
		}
		where := func() string { return fmt.Sprintf("%sat event %d, ", prefix, i+1) }
		c.memories(where, event.written, other.written, func(name string) bool {
			return name[0] != '@' || before.defines(name) && after.defines(name)
		})
	}
	if len(events) != len(others) {
		c.reportAt(named(prefix+"the number of events"), "was %d and is %d", len(events), len(others))
	}
}

// refines reports whether one element may stand in place of another.
func refines(before, after Value) bool {
	switch before := before.(type) {
	case poison:
		return true
	case Partial:
		if p, isPointer := after.(Pointer); isPointer || after == Poison {
			return isPointer && (before.Known.IsZero() || p.Buffer == nil)
		}
		if !isPartial(after) && !ir.Is[ir.IntAttr](after) && !ir.Is[ir.FloatAttr](after) {
			return before.Known.IsZero()
		}
		bits, known := KnownBits(after)
		return bits.Width() == before.Bits.Width() && known.And(before.Known) == before.Known &&
			bits.And(before.Known) == before.Bits
	case ir.FloatAttr:
		x, ok := after.(ir.FloatAttr)
		return ok && (x == before || x.Value.IsNaN() && before.Value.IsNaN())
	case ir.IntAttr:
		// An op that is not built in may be given an i64 where it had an index.
		n, ok := after.(ir.IntAttr)
		return ok && (n.Value == before.Value || isLocalAddress(n.Int64()) && isLocalAddress(before.Int64()))
	}
	return before == after
}

func (c *comparer) values(where place, before, after Value) {
	if c.done || refines(before, after) {
		return
	}
	switch before := before.(type) {
	case *Array:
		switch after := after.(type) {
		case *Array:
			c.elements(where, before.Shape, after.Shape, before.At, after.At)
			return
		case *MemRef:
			c.elements(where, before.Shape, after.Sizes, before.At, after.peek)
			return
		case poison:
			c.elements(where, before.Shape, before.Shape, before.At, func([]int64) Value { return Poison })
			return
		}
	case *MemRef:
		if view, ok := after.(*MemRef); ok {
			c.views(where, before, view)
			return
		}
	case Pointer:
		p, ok := after.(Pointer)
		if ok && before.Buffer == nil && p.Buffer == nil && isLocalAddress(p.Offset) && isLocalAddress(before.Offset) {
			return
		}
		if ok && p.Offset == before.Offset && samePlace(before.Buffer, p.Buffer) {
			c.buffers(where, before.Buffer, p.Buffer)
			return
		}
	}
	sentence := fmt.Sprintf("%s was %s and is %s", where(), Format(before), Format(after))
	c.report(Mismatch{Place: where(), Before: before, After: after, sentence: sentence})
}

func (c *comparer) elements(where place, shape, other []int64, before, after func([]int64) Value) {
	if !slices.Equal(shape, other) {
		c.reportAt(where, "had the shape %v and has %v", shape, other)
		return
	}
	var position []int64
	within := func() string { return fmt.Sprint(where(), " at ", position) }
	for position = range Positions(shape) {
		if c.values(within, before(position), after(position)); c.done {
			return
		}
	}
}
