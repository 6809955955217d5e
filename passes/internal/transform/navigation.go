package transform

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// A route leads from one entity of an op's operand to entities of its result.
type route func(op *ir.Op, from entity) (payload, error)

func leading(follow route) behaviour {
	return func(s *state, op *ir.Op) ([]payload, error) {
		results := make([]payload, 1)
		for _, from := range s.payloadOf(op.Operand(0)) {
			to, err := follow(op, from)
			if err != nil {
				return nil, err
			}
			gather(results, []payload{to}, true)
		}
		return results, nil
	}
}

func consumers(_ *state, op, target *ir.Op) ([]payload, error) {
	if target == nil {
		return nil, nil
	}
	n := op.IntAttr("result_number")
	if n < 0 || n >= int64(target.NumResults()) {
		return nil, atTarget(op, target, "asks for result #%d of an op that has %d", n, target.NumResults())
	}
	return []payload{ofOps(target.Result(int(n)).Users()...)}, nil
}

func producer(op *ir.Op, from entity) (payload, error) {
	n := op.IntAttr("operand_number")
	if n < 0 || n >= int64(from.Op.NumOperands()) || from.Op.Operand(int(n)).Op() == nil {
		return nil, silenceable(atTarget(op, from.Op, "finds no op that produces operand #%d", n))
	}
	return ofOps(from.Op.Operand(int(n)).Op()), nil
}

func definingOp(op *ir.Op, from entity) (payload, error) {
	if from.Value.Op() == nil {
		return nil, silenceable(withEntity(op.Errorf("finds no op that defines %v, a block argument", from), from,
			"this is the value"))
	}
	return ofOps(from.Value.Op()), nil
}

func typeOf(op *ir.Op, from entity) (payload, error) {
	t := from.Value.Type()
	if op.Attr("elemental") != nil {
		t = ir.ElemOf(t)
	}
	return payload{{Param: ir.TypeAttr{Type: t}}}, nil
}

func selected(op *ir.Op, from entity) (payload, error) {
	if from.Op.Name() != op.StringAttr("op_name") {
		return nil, nil
	}
	return payload{from}, nil
}

// atPositions leads to some of an op's operands or results. A negative position counts from the end.
func atPositions(noun string, valuesOf func(*ir.Op) []*ir.Value) route {
	return func(op *ir.Op, from entity) (payload, error) {
		all := valuesOf(from.Op)
		var chosen []*ir.Value
		others := slices.Clone(all)
		for _, position := range op.IntsAttr("raw_position_list") {
			i := position
			if i < 0 {
				i += int64(len(all))
			}
			if i < 0 || i >= int64(len(all)) || others[i] == nil {
				d := op.Errorf("asks for %s %d, which is out of range or listed already", noun, position)
				return nil, silenceable(d.WithNote(from.Op, "this op has %d", len(all)))
			}
			chosen, others[i] = append(chosen, all[i]), nil
		}
		if op.Attr("is_all") != nil || op.Attr("is_inverted") != nil {
			chosen = slices.DeleteFunc(others, func(v *ir.Value) bool { return v == nil })
		}
		return ofValues(chosen...), nil
	}
}

func (s *state) parents(op *ir.Op) ([]payload, error) {
	var found payload
	for _, target := range s.payloadOf(op.Operand(0)) {
		parent := nthParent(op, target.Op)
		if parent == nil && op.Attr("allow_empty_results") == nil {
			return nil, silenceable(atTarget(op, target.Op, "finds no parent that meets all the conditions"))
		}
		if parent == nil {
			break // As in mlir-opt, the later ops go without too.
		}
		found = append(found, entity{Op: parent})
	}
	return deduplicated(op, found), nil
}

func nthParent(op, target *ir.Op) *ir.Op {
	left := op.IntAttr("nth_parent")
	for parent := target.Parent(); parent != nil; parent = parent.Parent() {
		if op.Attr("isolated_from_above") != nil && !parent.Has(ir.IsolatedFromAbove) ||
			op.Attr("op_name") != nil && parent.Name() != op.StringAttr("op_name") {
			continue
		}
		left--
		if left == 0 {
			return parent
		}
	}
	return nil
}

func deduplicated(op *ir.Op, p payload) []payload {
	if op.Attr("deduplicate") != nil {
		p = p.distinct()
	}
	return []payload{p}
}

func (s *state) merge(op *ir.Op) ([]payload, error) {
	merged := make([]payload, 1)
	for _, v := range op.Operands() {
		gather(merged, []payload{s.payloadOf(v)}, true)
	}
	if len(merged[0]) > maxEntities {
		return nil, tooMany(op.Result(0))
	}
	return deduplicated(op, merged[0]), nil
}

func (s *state) split(op *ir.Op) ([]payload, error) {
	whole, n := s.payloadOf(op.Operand(0)), op.NumResults()
	mayFallShort := op.IntAttr("fail_on_payload_too_small") == 0 ||
		len(whole) == 0 && op.IntAttr("pass_through_empty_handle") != 0
	if len(whole) > n && op.Attr("overflow_result") == nil || len(whole) < n && !mayFallShort {
		return nil, failf(op, "expected %v to point to %d entities, but it points to %d", op.Operand(0), n, len(whole))
	}
	parts := make([]payload, n)
	for i, e := range whole {
		if i >= n {
			i = int(op.IntAttr("overflow_result"))
		}
		parts[i] = append(parts[i], e)
	}
	return parts, nil
}

func (s *state) replicate(op *ir.Op) ([]payload, error) {
	all := s.payloadsOf(op.Operands())
	times, results := len(all[0]), all[1:]
	for i, p := range results {
		if times*len(p) > maxEntities {
			return nil, tooMany(op.Result(i))
		}
		results[i] = slices.Repeat(p, times)
	}
	return results, nil
}

func (s *state) count(op *ir.Op) ([]payload, error) {
	return []payload{{number(int64(len(s.payloadOf(op.Operand(0)))))}}, nil
}

func constant(_ *state, op *ir.Op) ([]payload, error) {
	return []payload{{{Param: op.Attr("value")}}}, nil
}

func cast(_ *state, _, target *ir.Op) (payload, error) { return ofOps(target), nil }
