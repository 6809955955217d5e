package ir

import "slices"

// PoisonFlow is the interface of an op that makes no poison of its own. The results of any other op may be poison.
type PoisonFlow struct {
	// From has the values of which one must be poison for a result to be.
	From []*Value
}

// PassesPoisonOn gives an op the [PoisonFlow] from all its operands, unless it has a flag that promises something of
// them: a unit attribute, or a set of flags that is not empty.
var PassesPoisonOn = ImplementsIf(func(op *Op) (PoisonFlow, bool) {
	promises := slices.ContainsFunc(op.attrs, func(a NamedAttr) bool {
		flags, isEnum := a.Value.(EnumAttr)
		return a.Value == Unit || isEnum && flags.Value != 0
	})
	return PoisonFlow{op.Operands()}, !promises
})

// MayBePoison reports whether v may be poison when the op at has begun to run. A rule that makes a branch depend on v
// where it did not must ask first. Arguments, loaded values and the results of calls may all be poison.
func MayBePoison(v *Value, at *Op) bool {
	search := poisonSearch{budget: searchBudget}
	for ; at != nil; at = at.Parent() {
		search.branchedOn = append(search.branchedOn, Controls(at)...)
	}
	return search.mayBePoison(v)
}

type poisonSearch struct {
	budget int
	// branchedOn cannot be poison, or the behaviour would be undefined already.
	branchedOn []*Value
}

func (s *poisonSearch) mayBePoison(v *Value) bool {
	s.budget--
	switch {
	case s.budget < 0:
		return true
	case slices.Contains(s.branchedOn, v):
		return false
	case v.op == nil:
		loop, _ := As[Loop](v.Block().Parent())
		return !slices.Contains(loop.Counters, v) && !isPromisedDefined(v)
	}
	switch ConstantOf(v).(type) {
	case IntAttr, FloatAttr, *DenseElements:
		return false
	}
	flow, known := As[PoisonFlow](v.op)
	return !known || slices.ContainsFunc(flow.From, s.mayBePoison)
}

// isPromisedDefined reports whether v is a parameter that is marked llvm.noundef.
func isPromisedDefined(v *Value) bool {
	if !IsParameter(v) {
		return false
	}
	all, _ := v.Block().Parent().Attr("arg_attrs").(*ArrayAttr)
	if all == nil || v.Index() >= len(all.Elems) {
		return false
	}
	own, _ := all.Elems[v.Index()].(*DictAttr)
	return own != nil && own.Get("llvm.noundef") != nil
}

// Arbitrary is the interface of an op without effects that may give another result each time it runs, as a freeze of
// poison does. A rule must not run it twice where it ran once.
type Arbitrary struct{}
