package transform

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
)

// An op of linalg that is not registered has no interfaces, so this file reads its generic form instead.

func isForeignLinalg(op *ir.Op) bool { return op.Has(ir.Unregistered) && op.DialectName() == "linalg" }

// foreignStructure describes linalg.generic and its named forms, which are the linalg ops that have a body.
func foreignStructure(op *ir.Op) (structure, bool) {
	if !isForeignLinalg(op) || len(op.Regions()) != 1 || op.NumOperands() == 0 {
		return structure{}, false
	}
	inits := foreignInitCount(op)
	return structure{loops: foreignLoopCount(op), inputs: op.NumOperands() - inits, inits: inits}, true
}

func isForeignTileable(op *ir.Op) bool {
	return isForeignLinalg(op) && op.Name() != "linalg.yield" && op.Name() != "linalg.index"
}

func foreignInitCount(op *ir.Op) int {
	if sizes := ir.IntsOf(attrOf(op, ir.OperandSegmentsAttr)); len(sizes) == 2 {
		return int(sizes[1])
	}
	if op.Name() == "linalg.reduce" {
		return op.NumOperands() / 2
	}
	return 1
}

// foreignLoopCount takes the loops from the indexing maps. A named op that spells none has a loop for each dimension
// of its output, and one for each that it reduces.
func foreignLoopCount(op *ir.Op) int {
	if maps, ok := attrOf(op, "indexing_maps").(*ir.ArrayAttr); ok && len(maps.Elems) > 0 {
		if first, ok := maps.Elems[0].(ir.MapAttr); ok {
			return first.Map.NumDims()
		}
	}
	name := strings.TrimPrefix(op.Name(), "linalg.")
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	window := 1 + slices.IndexFunc([]string{"conv_1d", "conv_2d", "conv_3d"},
		func(word string) bool { return has(word) })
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
