package transform

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	dialect "github.com/irexplorer/irexplorer/ir/dialect/transform"
)

// Linalg is not built in, so this file reads its ops from their generic form.

// attrOf looks among an op's attributes, and among its properties if it is not registered.
func attrOf(op *ir.Op, name string) ir.Attr {
	if properties, ok := op.Properties().(*ir.DictAttr); ok && properties.Get(name) != nil {
		return properties.Get(name)
	}
	return op.Attr(name)
}

// isStructured holds for linalg.generic and its named forms, which are the linalg ops that have a body.
func isStructured(op *ir.Op) bool {
	return op.DialectName() == "linalg" && len(op.Regions()) == 1 && op.NumOperands() > 0
}

func implements(op *ir.Op, name string) bool {
	switch name {
	case "LinalgOp":
		return isStructured(op)
	case "TilingInterface":
		return op.Name() == "tensor.pad" || op.DialectName() == "linalg" && op.Name() != "linalg.yield" && op.Name() != "linalg.index"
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
			if !slices.EqualFunc(types, candidate.OperandTypes(), func(a ir.Attr, t ir.Type) bool { return a.(ir.TypeAttr).Type == t }) {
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
		return nil, policyOf(op)(silenceable(op.Errorf("expected a structured linalg op, not '%s'", target.Name())))
	}
	body := op.Body()
	leave, err := s.enter(body, []payload{ofOps(target)})
	defer leave()
	if err == nil {
		err = s.runOps(body, propagate)
	}
	if err == nil {
		return s.yielded(body)
	}
	if isDefinite(err) || !dialect.Suppresses(op) {
		return nil, err
	}
	results := make([]payload, op.NumResults())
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

func initCount(op *ir.Op) int {
	if sizes := ir.IntsOf(attrOf(op, ir.OperandSegmentsAttr)); len(sizes) == 2 {
		return int(sizes[1])
	}
	if op.Name() == "linalg.reduce" {
		return op.NumOperands() / 2
	}
	return 1
}

func inputCount(op *ir.Op) int { return op.NumOperands() - initCount(op) }

// loopCount takes the loops from the indexing maps. A named op that spells none has a loop for each dimension of its
// output, and one for each that it reduces.
func loopCount(op *ir.Op) int {
	if maps, ok := attrOf(op, "indexing_maps").(*ir.ArrayAttr); ok && len(maps.Elems) > 0 {
		if first, ok := maps.Elems[0].(ir.MapAttr); ok {
			return first.Map.NumDims()
		}
	}
	name := strings.TrimPrefix(op.Name(), "linalg.")
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	window := 1 + slices.IndexFunc([]string{"conv_1d", "conv_2d", "conv_3d"}, func(word string) bool { return has(word) })
	switch output := rankOf(op.Operand(op.NumOperands() - 1)); {
	case name == "reduce":
		return rankOf(op.Operand(0))
	case has("pooling"):
		return output + max(output-2, 0) // The window spans all but the batch and the channels.
	case window > 0 && (has("depthwise") || output == window):
		return output + window
	case window > 0:
		return output + window + 1 // The input's channels are summed too.
	case has("mmt4d", "batch_reduce_matmul"):
		return output + 2
	case has("matmul", "matvec", "vecmat", "dot"):
		return output + 1
	default:
		return output
	}
}

func rankOf(v *ir.Value) int {
	if !ir.Is[ir.ShapedType](v.Type()) {
		return 0
	}
	return ir.DimsOf(v.Type()).Rank()
}
