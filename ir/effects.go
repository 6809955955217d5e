package ir

import "slices"

// An EffectKind is a set of things that an op does to memory.
type EffectKind uint8

// The kinds of effect.
const (
	Reads EffectKind = 1 << iota
	Writes
	Allocates
	Frees
)

// An Effect is one kind of access to the memory that a value points to, or to any memory if On is nil.
type Effect struct {
	Kind EffectKind
	On   *Value
	// External is set for an effect on the world outside the program, as printing and stopping are, and not on memory.
	External bool
}

// ExternalEffect is the Effects of an op that prints, or may stop the program, and touches no memory.
func ExternalEffect(*Op) ([]Effect, bool) { return []Effect{{Kind: Writes, External: true}}, true }

// OwnEffects returns the effects of op itself, without those of the ops that it holds. It reports false if they are
// not known.
func OwnEffects(op *Op) ([]Effect, bool) {
	def := op.def
	if def.Effects != nil {
		return def.Effects(op)
	}
	if def.Traits&NoEffects != 0 {
		return nil, true
	}
	var effects []Effect
	known := def.Traits&RecursiveEffects != 0
	for _, specs := range [...][]ValueSpec{def.Operands, def.Results} {
		for i := range specs {
			for kind := Reads; kind <= Frees; kind <<= 1 {
				if specs[i].Effects&kind == 0 {
					continue
				}
				known = true
				for _, v := range op.Group(specs[i].Name) {
					effects = append(effects, Effect{Kind: kind, On: v})
				}
			}
		}
	}
	return effects, known
}

// Effects returns the effects of op and, if it has [RecursiveEffects], of all that it holds. It reports false if
// any are not known.
func Effects(op *Op) ([]Effect, bool) {
	var all []Effect
	culprit := firstWithEffect(op, func(_ *Op, effects []Effect) bool {
		all = append(all, effects...)
		return false
	})
	return all, culprit == nil
}

// firstWithEffect returns the first op that counts towards op's effects and whose own are unknown or objectionable.
func firstWithEffect(op *Op, objectionable func(*Op, []Effect) bool) *Op {
	if effects, known := OwnEffects(op); !known || len(effects) > 0 && objectionable(op, effects) {
		return op
	}
	if op.def.Traits&RecursiveEffects == 0 {
		return nil
	}
	return firstNested(op, func(inner *Op) *Op { return firstWithEffect(inner, objectionable) })
}

func firstNested(op *Op, find func(*Op) *Op) *Op {
	for _, r := range op.Regions() {
		for b := r.first; b != nil; b = b.next {
			for inner := b.first; inner != nil; inner = inner.next {
				if found := find(inner); found != nil {
					return found
				}
			}
		}
	}
	return nil
}

// FirstEffectful returns op, or the first op within it, that may touch memory. It is nil if none may.
func FirstEffectful(op *Op) *Op { return firstWithEffect(op, func(*Op, []Effect) bool { return true }) }

// IsEffectFree reports whether op touches no memory.
func IsEffectFree(op *Op) bool { return FirstEffectful(op) == nil }

// MayTrap reports whether op itself, without the ops that it holds, may trap or not return.
func MayTrap(op *Op) bool {
	if op.def.Trap != nil {
		return op.def.Trap(op) != ""
	}
	return op.def.Traits&(Speculatable|RecursivelySpeculatable) == 0
}

// FirstTrapping returns op, or the first op within it, that may trap or not return. It is nil if none may.
func FirstTrapping(op *Op) *Op {
	if MayTrap(op) {
		return op
	}
	if !op.Has(RecursivelySpeculatable) {
		return nil
	}
	return firstNested(op, FirstTrapping)
}

// IsSpeculatable reports whether op may run where it would not have.
func IsSpeculatable(op *Op) bool { return FirstTrapping(op) == nil }

// IsPure reports whether op is speculatable and touches no memory.
func IsPure(op *Op) bool { return IsSpeculatable(op) && IsEffectFree(op) }

// IsRemovable reports whether op could be erased once its results are unused: it at most reads memory, and touches
// what it allocates.
func IsRemovable(op *Op) bool {
	if op.def.Traits&(Terminator|Symbol|Unregistered) != 0 {
		return false
	}
	return firstWithEffect(op, outlivesOp) == nil
}

func outlivesOp(op *Op, effects []Effect) bool {
	allocated := map[*Value]bool{}
	for _, e := range effects {
		if e.Kind == Allocates && e.On != nil && e.On.op == op {
			allocated[e.On] = true
		}
	}
	for _, e := range effects {
		if e.Kind != Reads && !allocated[e.On] {
			return true
		}
	}
	return false
}

// IsTriviallyDead reports whether op is unused and removable.
func IsTriviallyDead(op *Op) bool { return op.Unused() && IsRemovable(op) }

// MayStop reports whether a correct program may print within op, or never get past it. What may trap must not
// move above such an op.
func MayStop(op *Op) bool {
	reachesOutside := func(e Effect) bool { return e.On == nil }
	mayJumpBack := func(r *Region) bool { return r.Entry() != r.Last() }
	for inner := range op.PreOrder() {
		effects, known := OwnEffects(inner)
		loop, isLoop := As[Loop](inner)
		endless := isLoop && !loop.Ends || slices.ContainsFunc(inner.Regions(), mayJumpBack)
		if !known || endless || slices.ContainsFunc(effects, reachesOutside) {
			return true
		}
	}
	return false
}
