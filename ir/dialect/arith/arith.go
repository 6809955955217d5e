// Package arith is the dialect of integer and floating-point arithmetic, on scalars and element by element.
//
// Each file holds a family of ops: their declarations, then a function that attaches each one's meaning, folds and
// patterns, then those rules. Most are terms, in the words of terms.go. Start with additive.go.
package arith

import (
	"slices"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Dialect returns the arith dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "arith", Materialize: Materialize, Enums: []*ir.Enum{Overflow, FastMath}}
	for _, add := range [...]func(*ir.Dialect){
		addConstant, addAdditive, addExtended, addDivisions, addBitwise, addFloats, addIntCasts, addFloatCasts,
		addComparisons, addSelect,
	} {
		add(d)
	}
	attachInterfaces(d)
	defineMeanings(d)
	return d
})

func attachInterfaces(d *ir.Dialect) {
	makePoison := []string{"arith.shli", "arith.shrsi", "arith.shrui", "arith.fptosi", "arith.fptoui"}
	for _, def := range d.Ops() {
		if def.Constant == nil && !slices.Contains(makePoison, def.Name) {
			def.Attach(ir.PassesPoisonOn)
		}
	}
	AddI.Attach(addsConstant(1))
	SubI.Attach(addsConstant(-1))
}

// addsConstant makes an op an [ir.Sum] when its right operand, which it adds with that sign, is a constant.
func addsConstant(sign int64) ir.Attachment {
	return ir.ImplementsIf(func(op *ir.Op) (ir.Sum, bool) {
		n, known := ir.ConstantInt(op.Named("rhs"))
		return ir.Sum{Base: op.Named("lhs"), Plus: sign * n}, known
	})
}

// The flags of [Overflow].
const (
	NoSignedWrap   = 1
	NoUnsignedWrap = 2
)

// Overflow is #arith.overflow: the ways of wrapping around that make a result poison.
var Overflow = &ir.Enum{Name: "arith.overflow", Separator: ", ", Cases: ir.Cases("none", "nsw", "nuw")}

// Some flags of [FastMath].
const (
	noNaNs        = 2
	noSignedZeros = 8
	allowContract = 32
)

// FastMath is #arith.fastmath: the liberties that may be taken with a floating-point op.
var FastMath = &ir.Enum{Name: "arith.fastmath", Separator: ",", Cases: []ir.EnumCase{
	{Keyword: "none"}, {Keyword: "fast", Value: 127}, {Keyword: "reassoc", Value: 1}, {Keyword: "nnan", Value: noNaNs},
	{Keyword: "ninf", Value: 4}, {Keyword: "nsz", Value: noSignedZeros}, {Keyword: "arcp", Value: 16},
	{Keyword: "contract", Value: allowContract}, {Keyword: "afn", Value: 64},
}}

const (
	overflowAttr = "overflowFlags"
	exactAttr    = "isExact"
	fastMathAttr = "fastmath"
)

// An option is an attribute that the syntax shows after the operands.
type option struct {
	spec   ir.AttrSpec
	format string
}

var (
	withOverflow = option{
		ir.AttrSpec{Name: overflowAttr, Kind: Overflow.Kind(), Default: Overflow.Attr(0)},
		"(`overflow` `` $overflowFlags^)? ",
	}
	withExact    = option{ir.AttrSpec{Name: exactAttr, Kind: ir.UnitKind, Optional: true}, "(`exact` $isExact^)? "}
	withFastMath = option{
		ir.AttrSpec{Name: fastMathAttr, Kind: FastMath.Kind(), Default: FastMath.Attr(0)},
		"(`fastmath` `` $fastmath^)? ",
	}

	intLike   = ir.Like(ir.SignlessIntOrIndex)
	floatLike = ir.Like(ir.AnyFloat)
	boolLike  = ir.Like(ir.BoolOnly)
	// wideInt is what a boolean can be extended to.
	wideInt = ir.SignlessInt.Where("wider than i1", func(t ir.Type) bool { return ir.BitWidth(t) > 1 })
)

// declare completes an elementwise op, whose syntax is its operands, its options and then types.
func declare(def *ir.OpDef, operands, types string, options []option) *ir.OpDef {
	def.Name, def.Format = "arith."+def.Name, operands+" "
	def.Traits |= ir.Pure | ir.Elementwise
	for _, o := range options {
		def.Attrs, def.Format = append(def.Attrs, o.spec), def.Format+o.format
	}
	def.Format += "attr-dict `:` " + types
	return def
}

func binary(name, summary string, kind ir.TypeKind, traits ir.Trait, options ...option) *ir.OpDef {
	return declare(&ir.OpDef{
		Name: name, Summary: summary, Traits: traits | ir.SameOperandAndResultTypes,
		Operands: []ir.ValueSpec{ir.One("lhs", kind), ir.One("rhs", kind)},
		Results:  []ir.ValueSpec{ir.One("result", kind)},
	}, "$lhs `,` $rhs", "type($result)", options)
}

// BoolsLike returns i1, in the shape of t if that has one.
func BoolsLike(t ir.Type) ir.Type { return ir.WithElem(t, ir.I1) }

func widthOf(t ir.Type) int { return ir.BitWidth(ir.ElemOf(t)) }

func flagsOf(op *ir.Op) uint64 { return Overflow.Value(op.Attr(overflowAttr)) }

// Binary makes an op of two operands whose result has their type.
func Binary(rw *rewrite.Rewriter, def *ir.OpDef, lhs, rhs *ir.Value, attrs ...ir.NamedAttr) *ir.Value {
	return rw.Value(def, lhs.Type(), []*ir.Value{lhs, rhs}, attrs...)
}

// Cast makes an op that converts v to type t.
func Cast(rw *rewrite.Rewriter, def *ir.OpDef, v *ir.Value, t ir.Type, attrs ...ir.NamedAttr) *ir.Value {
	return rw.Value(def, t, []*ir.Value{v}, attrs...)
}
