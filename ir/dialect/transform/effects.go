package transform

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
)

// An op's effects are told as effects on memory: a handle is a cell, and the payload is all other memory.
const (
	reads    = ir.Reads
	consumes = ir.Reads | ir.Frees
	produces = ir.Allocates | ir.Writes
	modifies = ir.Reads | ir.Writes
)

// effects returns the Effects of an op that does something to the payload, produces its results and does to operand i
// what onOperand says.
func effects(
	payload func(*ir.Op) ir.EffectKind, onOperand func(op *ir.Op, i int) ir.EffectKind,
) func(*ir.Op) ([]ir.Effect, bool) {
	return func(op *ir.Op) ([]ir.Effect, bool) {
		var all []ir.Effect
		add := func(kinds ir.EffectKind, on *ir.Value) {
			for kind := ir.Reads; kind <= ir.Frees; kind <<= 1 {
				if kinds&kind != 0 {
					all = append(all, ir.Effect{Kind: kind, On: on})
				}
			}
		}
		for i, operand := range op.Operands() {
			add(onOperand(op, i), operand)
		}
		for _, result := range op.Results() {
			add(produces, result)
		}
		add(payload(op), nil)
		return all, true
	}
}

func always(kinds ir.EffectKind) func(*ir.Op) ir.EffectKind {
	return func(*ir.Op) ir.EffectKind { return kinds }
}

func readsAll(*ir.Op, int) ir.EffectKind { return reads }

func consumesFirst(_ *ir.Op, i int) ir.EffectKind {
	if i == 0 {
		return consumes
	}
	return reads
}

// The effects that most ops have.
var (
	handlesOnly = effects(always(0), readsAll)
	navigates   = effects(always(reads), readsAll)
	rewrites    = effects(always(modifies), readsAll)
	replaces    = effects(always(modifies), consumesFirst)
	// likeBody is for an op whose operands become the arguments of its body.
	likeBody = effects(bodyOnPayload, func(op *ir.Op, i int) ir.EffectKind {
		if i < op.Body().NumArgs() && len(consumersOf(op.Body().Arg(i))) > 0 {
			return consumes
		}
		return reads
	})
)

func bodyOnPayload(op *ir.Op) (kinds ir.EffectKind) {
	for inner := range op.Body().Ops() {
		if inner.Has(ir.Unregistered) {
			return modifies
		}
		kinds |= effectsOn(inner, nil)
	}
	return kinds
}

// effectsOn returns what op does to a handle, or to the payload if that is nil.
func effectsOn(op *ir.Op, handle *ir.Value) (kinds ir.EffectKind) {
	all, _ := ir.OwnEffects(op)
	for _, e := range all {
		if e.On == handle {
			kinds |= e.Kind
		}
	}
	return kinds
}

// consumersOf returns the ops that consume a handle, once for each use, in the order of the text.
func consumersOf(handle *ir.Value) []*ir.Op {
	users := slices.DeleteFunc(handle.Users(), func(user *ir.Op) bool { return effectsOn(user, handle)&ir.Frees == 0 })
	slices.Reverse(users)
	return users
}

// verifyEffects checks that op says what it does to each handle.
func verifyEffects(op *ir.Op) error {
	all, _ := ir.OwnEffects(op)
	on := map[*ir.Value]ir.EffectKind{}
	for _, e := range all {
		on[e.On] |= e.Kind
	}
	for i, operand := range op.Operands() {
		switch kinds := on[operand]; {
		case kinds == 0:
			return fmt.Errorf("does not say whether it reads or consumes operand #%d; "+
				"the argument of a named sequence says so by {%s} or {%s}", i, script.ReadOnly, script.Consumed)
		case kinds&ir.Allocates != 0:
			return fmt.Errorf("cannot produce its operand #%d", i)
		case kinds&ir.Frees != 0 && on[nil]&ir.Writes == 0:
			return fmt.Errorf("consumes operand #%d, so it must say that it modifies the payload", i)
		}
	}
	for i, result := range op.Results() {
		if on[result]&ir.Allocates == 0 {
			return fmt.Errorf("does not say that it produces result #%d", i)
		}
	}
	return nil
}

func verifyParamProducer(op *ir.Op) error {
	for i, t := range op.ResultTypes() {
		if script.KindOf(t) != script.Params {
			return fmt.Errorf("produces parameters, but result #%d is of type %v", i, t)
		}
	}
	return require.That(len(script.ConsumedOperands(op)) == 0 && effectsOn(op, nil)&ir.Writes == 0,
		"produces parameters, so it may only read handles and payload")
}

// verifyOneConsumer checks that a value of a script is consumed once at most.
func verifyOneConsumer(owner *ir.Op, what string, handles []*ir.Value) error {
	for i, handle := range handles {
		if consumers := consumersOf(handle); len(consumers) > 1 {
			return owner.Errorf("has %s #%d, which more than one op may consume", what, i).
				WithNote(consumers[0], "this one does").WithNote(consumers[1], "and so does this one")
		}
	}
	return nil
}
