package cse

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// equivalent reports whether two ops do the same with the same operands, whatever their locations.
func equivalent(a, b *ir.Op) bool {
	var twins ir.Mapping
	return sameOp(a, b, &twins)
}

// sameOp is equivalent, where twins maps the values defined within the first op to those of the second.
func sameOp(a, b *ir.Op, twins *ir.Mapping) bool {
	if !rewrite.Alike(a, b) || a.NumSuccessors() > 0 || !sameOperands(a, b, twins) {
		return false
	}
	for i, r := range a.Regions() {
		other := b.Region(i)
		if r.Empty() && other.Empty() {
			continue
		}
		if !r.HasOneBlock() || !other.HasOneBlock() || !sameBlock(r.Entry(), other.Entry(), twins) {
			return false
		}
	}
	return true
}

func sameOperands(a, b *ir.Op, twins *ir.Mapping) bool {
	first := 0
	for first < a.NumOperands() && twins.Lookup(a.Operand(first)) == b.Operand(first) {
		first++
	}
	if first == a.NumOperands() || !a.Has(ir.Commutative) {
		return first == a.NumOperands()
	}
	unmatched := b.Operands()[first:]
	for _, v := range a.Operands()[first:] {
		i := slices.Index(unmatched, twins.Lookup(v))
		if i < 0 {
			return false
		}
		unmatched[i] = nil
	}
	return true
}

func sameBlock(a, b *ir.Block, twins *ir.Mapping) bool {
	if !slices.Equal(ir.TypesOf(a.Args()), ir.TypesOf(b.Args())) {
		return false
	}
	twins.MapAll(a.Args(), b.Args())
	x, y := a.First(), b.First()
	for ; x != nil && y != nil && sameOp(x, y, twins); x, y = x.Next(), y.Next() {
		twins.MapAll(x.Results(), y.Results())
	}
	return x == nil && y == nil
}
