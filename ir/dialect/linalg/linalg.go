// Package linalg is the dialect of loop nests over tensors and memrefs.
//
// Start at structured.go: linalg.generic spells out its maps and body, and every other structured op only derives
// them, so all share one verifier and one meaning. A named op is a line of the table in named.go, whose bodies body.go
// builds. The ops that are no loop nests are in pack.go, softmax.go and winograd.go. Canonicalization is in *_rules.go.
package linalg

import (
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
)

// Dialect returns the linalg dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "linalg", Materialize: arith.Materialize, Enums: []*ir.Enum{
		iteratorTypes, casts, elementwiseKinds,
		{Name: "linalg.unary_fn", Cases: ir.Cases(unaryFunctions...)},
		{Name: "linalg.binary_fn", Cases: ir.Cases(binaryFunctions...)},
		{Name: "linalg.ternary_fn", Cases: ir.Cases("select")},
	}}
	registerGeneric(d)
	registerNamed(d)
	registerContractions(d)
	registerPrimitives(d)
	registerPacking(d)
	registerSoftmax(d)
	registerWinograd(d)
	attachStructuredRules(d)
	attachFillRules()
	attachPackRules()
	defineMeanings(d)
	return d
})

func isTensor(v *ir.Value) bool { return ir.Is[*ir.TensorType](v.Type()) }
func isMemRef(v *ir.Value) bool { return ir.Is[*ir.MemRefType](v.Type()) }

// shapeOf returns the sizes of a tensor or memref. Anything else, a vector too, counts as a scalar.
func shapeOf(v *ir.Value) []int64 {
	if !isTensor(v) && !isMemRef(v) {
		return nil
	}
	return ir.DimsOf(v.Type()).Shape
}

// elementOf returns the type that a body sees of an operand.
func elementOf(t ir.Type) ir.Type {
	if ir.Is[*ir.VectorType](t) {
		return t
	}
	return ir.ElemOf(t)
}
