// Package index is the dialect of arithmetic on the index type, whose width the target decides.
//
// Ops run at 64 bits, and fold only to what they would give at 32 bits too.
package index

import (
	"fmt"
	"sync"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Dialect returns the index dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "index", Materialize: materialize, Enums: []*ir.Enum{predicates}}
	rewrite.DialectFolding.AttachTo(d, &rewrite.FoldInterface{Fallback: &foldConstants})
	d.Add(constant, asm.ResultNames(func(op *ir.Op) []string {
		return []string{fmt.Sprintf("idx%d", op.IntAttr("value"))}
	}))
	d.Add(boolConstant, asm.ResultNames(func(op *ir.Op) []string { return []string{op.Attr("value").String()} }))
	d.Add(&ir.OpDef{
		Name: "index.sizeof", Summary: "The number of bits in an index.",
		Results: []ir.ValueSpec{ir.One("result", ir.IndexOnly)}, Traits: ir.Pure, Format: "attr-dict",
	}, scalar.Means(func(*ir.Op, []ir.Attr) (ir.Attr, *scalar.Fault) { return ir.IntOf(ir.Index, 64), nil }))
	addArithmetic(d)
	addCasts(d)
	addComparison(d)
	return d
})

var (
	constant     = constantOf("index.constant", "An index.", ir.Index)
	boolConstant = constantOf("index.bool.constant", "True or false.", ir.I1)
)

func constantOf(name, summary string, t ir.Type) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Summary: summary, Traits: ir.Pure, Format: "attr-dict $value",
		Results:  []ir.ValueSpec{ir.One("result", ir.Exactly(t))},
		Attrs:    []ir.AttrSpec{{Name: "value", Kind: ir.IntKind(t)}},
		Constant: func(op *ir.Op) ir.Attr { return op.Attr("value") },
	}
}

func materialize(value ir.Attr, t ir.Type) *ir.State {
	if !ir.Is[ir.IntAttr](value) || ir.TypeOf(value) != t || t != ir.Index && t != ir.I1 {
		return nil
	}
	def := constant
	if t == ir.I1 {
		def = boolConstant
	}
	return &ir.State{Def: def, Types: []ir.Type{t}, Attrs: []ir.NamedAttr{ir.Named("value", value)}}
}

const narrowWidth = 32

// narrow returns what a constant is where an index has 32 bits.
func narrow(a ir.Attr) ir.Attr {
	if n, ok := a.(ir.IntAttr); ok && n.Type == ir.Index {
		n.Value = n.Value.Truncate(narrowWidth)
		return n
	}
	return a
}

// foldConstants serves every op of the dialect alike, and so is its fallback.
var foldConstants = scalar.FoldConstantsUnless(func(op *ir.Op, in []ir.Attr, out ir.Attr) string {
	if len(in) == 0 {
		return "the target decides its value"
	}
	// Where a division overflows, any result is right.
	other, fault := scalar.Eval(op, 0, lists.Map(in, narrow))
	if narrow(other) != narrow(out) && fault != scalar.DivisionOverflow {
		return "the result would be another where an index has 32 bits"
	}
	return ""
})

func addCasts(d *ir.Dialect) {
	kind := ir.AnyOf(ir.AnyInt, ir.IndexOnly)
	verify := func(op *ir.Op) error {
		oneSide := (op.Operand(0).Type() == ir.Index) != (op.Type() == ir.Index)
		return require.That(oneSide, "needs index on exactly one side")
	}
	d.Add(shapes.Conversion("index.casts", "Converts between index and a signed integer.", kind, kind, verify),
		scalar.Means(scalar.Resize(apint.Int.SignExtend)))
	d.Add(shapes.Conversion("index.castu", "Converts between index and an unsigned integer.", kind, kind, verify),
		scalar.Means(scalar.Resize(apint.Int.ZeroExtend)))
}
