package transform

import (
	"cmp"
	"slices"

	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
)

// matcherOf returns the block of a named sequence that holds only matchers.
func matcherOf(op *ir.Op, ref ir.Attr) (*ir.Block, error) {
	body, err := bodyOf(op, ref)
	if err != nil {
		return nil, err
	}
	for inner := range body.Ops() {
		if inner != body.Last() && !script.Plays(inner, script.Matches) {
			return nil, inner.Errorf("is no matcher, so it cannot stand in %v", ref).WithNote(op,
				"this op uses %v as a matcher", ref)
		}
	}
	return body, nil
}

// A pair is a matcher and the action that it guards.
type pair struct{ matcher, action *ir.Block }

func pairsOf(op *ir.Op) (pairs []pair, _ error) {
	actions := op.Attr("actions").(*ir.ArrayAttr).Elems
	for i, ref := range op.Attr("matchers").(*ir.ArrayAttr).Elems {
		matcher, noMatcher := matcherOf(op, ref)
		action, noAction := bodyOf(op, actions[i])
		if err := cmp.Or(noMatcher, noAction); err != nil {
			return nil, err
		}
		pairs = append(pairs, pair{matcher, action})
	}
	return pairs, nil
}

func (s *state) foreachMatch(op *ir.Op) ([]payload, error) {
	pairs, err := pairsOf(op)
	if err != nil {
		return nil, err
	}
	inputs := s.payloadsOf(op.Operands())
	results := make([]payload, op.NumResults())
	results[0] = inputs[0]

	// An action goes on after a failure, and so do the actions on other ops.
	var failed error
	collect := func(err error) error {
		if failed == nil {
			failed = failf(op, "ran actions that failed")
		}
		failed = joinFailures(failed, err)
		return nil
	}
	for _, root := range inputs[0] {
		for _, candidate := range slices.Collect(root.Op.PostOrder()) {
			if candidate.Erased() || candidate == root.Op && op.Attr("restrict_root") == nil {
				continue
			}
			yielded, err := s.firstAction(pairs, append([]payload{ofOps(candidate)}, inputs[1:]...), collect)
			if err != nil {
				return nil, err
			}
			if i := gather(results[1:], yielded, op.Attr("flatten_results") != nil); i >= 0 {
				return nil, op.Errorf(
					"got %d entities as result #%d of an action; any number but one needs flatten_results",
					len(yielded[i]), i)
			}
		}
	}
	return results, failed
}

// firstAction runs the action of the first matcher that accepts the arguments, if any does.
func (s *state) firstAction(pairs []pair, args []payload, onFailure policy) ([]payload, error) {
	for _, p := range pairs {
		matched, err := s.runBlock(p.matcher, args, propagate)
		if err == nil {
			return s.runBlock(p.action, matched, onFailure)
		}
		if isDefinite(err) {
			return nil, err
		}
	}
	return nil, nil
}

func (s *state) collectMatching(op *ir.Op) ([]payload, error) {
	matcher, err := matcherOf(op, op.Attr("matcher"))
	if err != nil {
		return nil, err
	}
	results := make([]payload, op.NumResults())
	for _, root := range s.payloadOf(op.Operand(0)) {
		for _, candidate := range slices.Collect(root.Op.PostOrder()) {
			matched, err := s.runBlock(matcher, []payload{ofOps(candidate)}, propagate)
			if isDefinite(err) {
				return nil, err
			}
			if i := gather(results, matched, false); i >= 0 {
				return nil, failf(op, "needs one entity for each result of a match, but result #%d has %d",
					i, len(matched[i]))
			}
		}
	}
	return results, nil
}

func matchEmpty(_ *state, op, target *ir.Op) ([]payload, error) {
	if target != nil {
		return nil, silenceable(op.Errorf("expected %v to be empty", op.Operand(0)).WithNote(target,
			"it points to this op"))
	}
	return nil, nil
}

func matchName(_ *state, op, target *ir.Op) ([]payload, error) {
	if names := op.Attr("op_names"); !listsName(names, target) {
		return nil, failf(op, "expected one of %v, not '%s'", names, target.Name())
	}
	return nil, nil
}

func listsName(names ir.Attr, op *ir.Op) bool {
	isName := func(name ir.Attr) bool { return name.(ir.StringAttr).Value == op.Name() }
	return slices.ContainsFunc(names.(*ir.ArrayAttr).Elems, isName)
}

func (s *state) compareParams(op *ir.Op) ([]payload, error) {
	params, references := s.payloadOf(op.Named("param")), s.payloadOf(op.Named("reference"))
	if len(params) != len(references) {
		return nil, failf(op, "compares lists of different lengths, %d and %d", len(params), len(references))
	}
	for i := range params {
		a, isInt := params[i].Param.(ir.IntAttr)
		b, isOtherInt := references[i].Param.(ir.IntAttr)
		if !isInt || !isOtherInt || a.Type != b.Type {
			return nil, op.Errorf("can compare only integers of one type, not %v and %v", params[i], references[i])
		}
		order, predicate := a.Value.Big(true).Cmp(b.Value.Big(true)), op.IntAttr("predicate")
		if holds := [...]bool{order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0}; !holds[predicate] {
			relation := [...]string{
				"equal to", "other than", "less than", "at most", "greater than", "at least",
			}[predicate]
			return nil, failf(op, "expected a parameter %s %v, but #%d is %v", relation, b, i, a)
		}
	}
	return nil, nil
}
