package transform

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	dialect "github.com/irexplorer/irexplorer/ir/dialect/transform"
)

// attrOf looks among an op's attributes, and among its properties if it is not registered.
func attrOf(op *ir.Op, name string) ir.Attr {
	if properties, ok := op.Properties().(*ir.DictAttr); ok && properties.Get(name) != nil {
		return properties.Get(name)
	}
	return op.Attr(name)
}

func isStructured(op *ir.Op) bool {
	_, ok := ir.As[ir.Structured](op)
	return ok
}

func loopsOf(op *ir.Op) int {
	structured, _ := ir.As[ir.Structured](op)
	return structured.Loops
}

func operandsOf(op *ir.Op) ir.DestinationStyle {
	operands, _ := ir.As[ir.DestinationStyle](op)
	return operands
}

func implements(op *ir.Op, name string) bool {
	switch name {
	case "LinalgOp":
		return isStructured(op)
	case "TilingInterface":
		return op.Has(ir.Tileable)
	}
	return anyLoop.accepts(op)
}

func matchWithin(_ *state, op, root *ir.Op) ([]payload, error) {
	var found payload
	for candidate := range root.PostOrder() {
		if !meetsConditions(op, candidate) {
			continue
		}
		if want, ok := op.Attr("filter_operand_types").(*ir.ArrayAttr); ok {
			types := want.Elems
			if len(types) == 1 {
				types = slices.Repeat(types, candidate.NumOperands())
			}
			if len(types) != candidate.NumOperands() {
				return nil, op.Errorf("needs one operand type for all operands, or one for each").
					WithNote(candidate, "this op has %d operands", candidate.NumOperands())
			}
			names := func(a ir.Attr, t ir.Type) bool { return a.(ir.TypeAttr).Type == t }
			if !slices.EqualFunc(types, candidate.OperandTypes(), names) {
				continue
			}
		}
		found = append(found, entity{Op: candidate})
	}
	return []payload{found}, nil
}

func meetsConditions(op, candidate *ir.Op) bool {
	if names := op.Attr("ops"); names != nil && !listsName(names, candidate) {
		return false
	}
	if wanted := op.Attr("interface"); wanted != nil {
		if name, _ := dialect.Interfaces.Keywords(dialect.Interfaces.Value(wanted)); !implements(candidate, name) {
			return false
		}
	}
	if attrs, ok := op.Attr("op_attrs").(*ir.DictAttr); ok &&
		slices.ContainsFunc(attrs.Entries, func(a ir.NamedAttr) bool { return attrOf(candidate, a.Name) != a.Value }) {
		return false
	}
	t := op.TypeAttr("filter_result_type")
	return t == nil || candidate.NumResults() == 1 && candidate.Type() == t
}

// matchStructured, if it suppresses a failure, still yields what was defined before that.
func (s *state) matchStructured(op, target *ir.Op) ([]payload, error) {
	if !isStructured(target) {
		return nil, policyOf(op)(failf(op, "expected a structured linalg op, not '%s'", target.Name()))
	}
	body := op.Body()
	defer s.leave()
	if err := s.enter(body, []payload{ofOps(target)}); err != nil {
		return nil, err
	}
	results, err := s.runOps(body, propagate)
	if err == nil || isDefinite(err) || !dialect.Suppresses(op) {
		return results, err
	}
	results = make([]payload, op.NumResults())
	for i, v := range body.Last().Operands() {
		if s.handles[v] != nil {
			results[i] = s.payloadOf(v)
		}
	}
	return results, nil
}

// measuring returns the behaviour of a predicate that gives one number about a structured op.
func measuring(measure func(*ir.Op) int) behaviour {
	return onOneOp(func(_ *state, _, target *ir.Op) ([]payload, error) {
		return []payload{{number(int64(measure(target)))}}, nil
	})
}
