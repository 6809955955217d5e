package ir

import "slices"

// Aliases answers whether two values may point to the same memory. Every pass asks this one query.
//
// It follows each value through [View] ops to its origin. Two allocations are apart, as are two globals; an allocation
// is apart from every global and argument, and from everything else unless its address escapes. All the rest may
// overlap: arguments with each other and with globals, and whatever comes from a call, a load or a branch.
//
// The zero value is ready. It remembers which allocations escape, so it is good while no use of one is added.
type Aliases struct{ escapes map[*Value]bool }

// Origin returns the value that v is a view of, through any number of views.
func Origin(v *Value) *Value {
	// The slower walker finds a cycle, which unreachable code may have.
	for slow, steps := v, 1; ; steps++ {
		source := viewed(v)
		if source == nil || source == slow {
			return v
		}
		v = source
		if steps%2 == 0 {
			slow = viewed(slow)
		}
	}
}

func viewed(v *Value) *Value {
	if view, _ := As[View](v.op); v.Index() < len(view.Sources) {
		return view.Sources[v.Index()]
	}
	return nil
}

// IsAllocation reports whether v points to memory that its op has just made.
func IsAllocation(v *Value) bool {
	if v.op == nil {
		return false
	}
	effects, _ := OwnEffects(v.op)
	return slices.Contains(effects, Effect{Kind: Allocates, On: v})
}

// IsParameter reports whether v is an argument of a function.
func IsParameter(v *Value) bool {
	return v.arg != nil && v.arg.block.IsEntry() && v.arg.block.Parent().Has(FunctionLike)
}

// MayAlias reports whether x and y may point into the same memory.
func (a *Aliases) MayAlias(x, y *Value) bool {
	x, y = Origin(x), Origin(y)
	if x == y {
		return true
	}
	if a.isNewTo(x, y) || a.isNewTo(y, x) {
		return false
	}
	first, isGlobal := As[GlobalAddress](x.op)
	second, isGlobalToo := As[GlobalAddress](y.op)
	return !isGlobal || !isGlobalToo || first.Global == second.Global
}

// isNewTo reports whether v is an allocation that another origin cannot know of.
func (a *Aliases) isNewTo(v, other *Value) bool {
	if !IsAllocation(v) {
		return false
	}
	return IsAllocation(other) || IsParameter(other) || Declares[GlobalAddress](other.op) || a.IsPrivate(v)
}

// MayTouch reports whether op itself, without the ops that it holds, may have one of these effects on the memory that
// v points to. A call, or any op of unknown effects, may do anything to all memory that it can reach.
func (a *Aliases) MayTouch(op *Op, kinds EffectKind, v *Value) bool {
	effects, known := OwnEffects(op)
	if !known {
		return !a.IsPrivate(Origin(v))
	}
	return slices.ContainsFunc(effects, func(e Effect) bool {
		switch {
		case e.Kind&kinds == 0 || e.External:
			return false
		case e.On == nil:
			return !a.IsPrivate(Origin(v))
		}
		return a.MayAlias(e.On, v)
	})
}

// IsPrivate reports whether v is an allocation that is reached only through itself and its views.
func (a *Aliases) IsPrivate(v *Value) bool {
	if !IsAllocation(v) {
		return false
	}
	if a.escapes == nil {
		a.escapes = map[*Value]bool{}
	}
	if _, known := a.escapes[v]; !known {
		a.escapes[v] = escapes(v)
	}
	return !a.escapes[v]
}

func escapes(allocation *Value) bool {
	for pending := []*Value{allocation}; len(pending) > 0; pending = pending[1:] {
		v := pending[0]
		for use := range v.Uses() {
			view, _ := As[View](use.owner)
			for i, source := range view.Sources {
				if source == v {
					pending = append(pending, use.owner.Result(i))
				}
			}
			if !slices.Contains(view.Sources, v) && mayKeepAddress(use.owner, v) {
				return true
			}
		}
	}
	return false
}

// mayKeepAddress reports whether op may make the address in its operand v known to other ops of the function.
func mayKeepAddress(op *Op, v *Value) bool {
	if Declares[DimQuery](op) || op.Has(ReturnLike) && op.Parent().Has(FunctionLike) {
		return false
	}
	effects, _ := OwnEffects(op)
	accessed := slices.ContainsFunc(effects, func(e Effect) bool { return e.On == v })
	anywhere := slices.ContainsFunc(effects, func(e Effect) bool { return e.On == nil && !e.External })
	operands := op.Operands()
	twice := slices.Contains(operands[slices.Index(operands, v)+1:], v) // It may be stored through itself.
	return !accessed || anywhere || twice
}
