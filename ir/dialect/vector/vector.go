// Package vector is the vector dialect: ops on whole multi-dimensional vectors, and their transfers to and from memory.
//
// Each file declares a family of ops; those that end in _folds have their folds and patterns.
package vector

import (
	"errors"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Dialect returns the vector dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{
		Name: "vector", Enums: []*ir.Enum{Kinds, iteratorTypes, punctuation}, Materialize: arith.Materialize,
	}
	registerElements(d)
	registerSlices(d)
	registerShapes(d)
	registerReductions(d)
	registerProducts(d)
	registerTransfers(d)
	registerMemory(d)
	registerMasks(d)
	d.Add(Step, rewrite.Patterns(compareSteps))
	d.Add(vscale, asm.NamedResults("vscale"))
	d.Add(Print)
	defineMeanings(d)
	return d
})

// Step is vector.step.
var Step = &ir.OpDef{
	Name:    "vector.step",
	Summary: "The vector 0, 1, 2 and so on.",
	Results: []ir.ValueSpec{ir.One("result", oneDimensional.Of(ir.IndexOnly))},
	Traits:  ir.Pure,
	Format:  "attr-dict `:` type($result)",
}

var vscale = &ir.OpDef{
	Name:    "vector.vscale",
	Summary: "The factor by which the machine multiplies each scalable dimension.",
	Results: []ir.ValueSpec{ir.One("res", ir.IndexOnly)},
	Traits:  ir.Pure,
	Format:  "attr-dict",
}

var punctuation = &ir.Enum{Name: "vector.punctuation", Cases: ir.Cases("no_punctuation", "newline", "comma", "open",
	"close")}

// Print is vector.print.
var Print = &ir.OpDef{
	Name:     "vector.print",
	Summary:  "Prints a value or a string.",
	Operands: []ir.ValueSpec{ir.Optional("source", ir.AnyOf(ir.AnyVector, ir.AnyInt, ir.IndexOnly, ir.AnyFloat))},
	Attrs: []ir.AttrSpec{
		{Name: "punctuation", Kind: punctuation.Kind(), Default: punctuation.Attr(1)},
		{Name: "stringLiteral", Kind: ir.StringKind, Optional: true},
	},
	Format:  "($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` $punctuation) attr-dict",
	Effects: ir.ExternalEffect,
	Verify: func(op *ir.Op) error {
		if op.Attr("stringLiteral") != nil && (op.NumOperands() > 0 || op.Attr("punctuation") != punctuation.Attr(1)) {
			return errors.New("prints a string, so it takes neither a value nor punctuation")
		}
		return nil
	},
}
