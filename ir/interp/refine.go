package interp

import (
	"fmt"
	"maps"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// Difference says, as a sentence, how another outcome fails to refine this one, or returns "". It must have the same
// results, events and memory, though it may have anything in place of poison. Memory that only one has is not compared.
// The receiver must be that of a run that returned or aborted.
func (o *Outcome) Difference(after *Outcome) string {
	switch {
	case after.Stop != nil && (o.Stop == nil || after.Stop.Kind != o.Stop.Kind):
		return "now " + after.Stop.String()
	case after.Stop == nil && o.Stop != nil:
		return "the program no longer stops at " + o.Stop.Op.Name()
	}
	for i, lane := range o.Lanes {
		if what := lane.difference(after.Lanes[i]); what != "" && len(o.Lanes) > 1 {
			return fmt.Sprintf("on lane %d, %s", i, what)
		} else if what != "" {
			return what
		}
	}
	if o.Stop != nil {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(o.Memory)) {
		if other := after.Memory[name]; other != nil {
			if what := bufferDifference(o.Memory[name], other); what != "" {
				return name + what
			}
		}
	}
	return ""
}

func (l Lane) difference(after Lane) string {
	for i, event := range l.Events[:min(len(l.Events), len(after.Events))] {
		other := after.Events[i]
		if event.Name != other.Name || len(event.Args) != len(other.Args) {
			return fmt.Sprintf("event %d was %v and is %v", i+1, event, other)
		}
		for j, arg := range event.Args {
			if what := difference(arg, other.Args[j]); what != "" {
				return fmt.Sprintf("in event %d, operand %d of %s%s", i+1, j, event.Name, what)
			}
		}
	}
	if len(l.Events) != len(after.Events) {
		return fmt.Sprintf("the number of events was %d and is %d", len(l.Events), len(after.Events))
	}
	for i, result := range l.Results[:min(len(l.Results), len(after.Results))] {
		if what := difference(result, after.Results[i]); what != "" {
			return fmt.Sprintf("result %d%s", i, what)
		}
	}
	return ""
}

// Same reports whether two values are alike.
func Same(a, b Value) bool { return a == b || difference(a, b) == "" && difference(b, a) == "" }

// difference completes a sentence that begins with the value's name, or is "" if after refines before.
func difference(before, after Value) string {
	if before == after || IsPoison(before) {
		return ""
	}
	switch before := before.(type) {
	case ir.FloatAttr:
		if x, ok := after.(ir.FloatAttr); ok && x.Value.IsNaN() && before.Value.IsNaN() {
			return ""
		}
	case *Array:
		if a, ok := after.(*Array); ok {
			return elementDifference(before.Shape, a.Shape, before.At, a.At)
		} else if IsPoison(after) && !slices.ContainsFunc(before.Elems, func(v Value) bool { return !IsPoison(v) }) {
			return ""
		}
	case *MemRef:
		if r, ok := after.(*MemRef); ok {
			return viewDifference(before, r)
		}
	case Pointer:
		if p, ok := after.(Pointer); ok && p.Offset == before.Offset && samePlace(before.Buffer, p.Buffer) {
			return bufferDifference(before.Buffer, p.Buffer)
		}
	}
	return fmt.Sprintf(" was %s and is %s", Format(before), Format(after))
}

func elementDifference(shape, other []int64, before, after func([]int64) Value) string {
	if !slices.Equal(shape, other) {
		return fmt.Sprintf(" had the shape %v and has %v", shape, other)
	}
	for at := range Positions(shape) {
		if what := difference(before(at), after(at)); what != "" {
			return fmt.Sprint(" at ", at, what)
		}
	}
	return ""
}

// samePlace reports whether the outside could take two buffers for the same. It cannot tell allocations apart.
func samePlace(a, b *Buffer) bool {
	return a != nil && b != nil && a.outside == b.outside && (!a.outside || a.Name == b.Name)
}

// smallView is how many elements of a view are worth comparing one by one.
const smallView = 1024

func viewDifference(before, after *MemRef) string {
	count := Count(before.Sizes)
	switch {
	case !slices.Equal(before.Sizes, after.Sizes) || count == 0:
		return elementDifference(before.Sizes, after.Sizes, nil, nil)
	case !samePlace(before.Buffer, after.Buffer):
		return fmt.Sprintf(" was a view of %s and is one of %s", before.Buffer.Name, after.Buffer.Name)
	case !before.Buffer.outside && count <= smallView:
		return elementDifference(before.Sizes, after.Sizes, before.peek, after.peek)
	}
	moved := before.Offset != after.Offset || before.Shift != after.Shift
	for i, size := range before.Sizes {
		moved = moved || size > 1 && before.Strides[i] != after.Strides[i]
	}
	if moved {
		return fmt.Sprintf(" had offset %d and strides %v, and has %d and %v", before.Offset, before.Strides, after.Offset, after.Strides)
	}
	return bufferDifference(before.Buffer, after.Buffer)
}

func bufferDifference(before, after *Buffer) string {
	if after.freed && !before.freed {
		return " is now freed"
	}
	// Cells that hold memory are compared by name alone, as memory may refer to itself.
	shallow := func(v Value) Value {
		if r, ok := v.(*MemRef); ok {
			return ir.DenseInts(ir.I64, r.Sizes)
		}
		return orPoison(v)
	}
	first, what := int64(0), ""
	for _, written := range [...]*Buffer{before, after} {
		for cell := range written.cells {
			if what == "" || cell < first {
				if found := difference(shallow(before.at(cell)), shallow(after.at(cell))); found != "" {
					first, what = cell, found
				}
			}
		}
	}
	if what == "" {
		return ""
	}
	return fmt.Sprintf(" at offset %d%s", first, what)
}
