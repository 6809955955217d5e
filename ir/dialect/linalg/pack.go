package linalg

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
)

func registerPacking(d *ir.Dialect) {
	pack.Verify, unpack.Verify = verifyPacking, verifyPacking
	pack.Traits |= ir.SegmentedOperands
	d.Add(pack, mixed.Syntax, ir.Updates("dest"), asm.NamedResults("pack"))
	d.Add(unpack, mixed.Syntax, ir.Updates("dest"), asm.NamedResults("unpack"))
}

var (
	pack = relayout("linalg.pack", "Cuts some dimensions of a tensor into tiles, which become its last dimensions.",
		"(`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)? ",
		ir.Optional("padding_value", ir.AnyType))
	unpack = relayout("linalg.unpack", "Puts the tiles that linalg.pack made together again.", "")
)

func relayout(name, summary, paddingFormat string, padding ...ir.ValueSpec) *ir.OpDef {
	return &ir.OpDef{
		Name:    name,
		Summary: summary,
		Operands: slices.Concat([]ir.ValueSpec{ir.One("source", ir.RankedTensor), ir.One("dest", ir.RankedTensor)},
			padding, []ir.ValueSpec{ir.Variadic("inner_tiles", ir.IndexOnly)}),
		Results: []ir.ValueSpec{ir.One("result", ir.RankedTensor)},
		Attrs: []ir.AttrSpec{
			{Name: "outer_dims_perm", Kind: listKind, Optional: true, Default: ir.DenseInts(ir.I64, nil)},
			{Name: "inner_dims_pos", Kind: listKind},
			{Name: "static_inner_tiles", Kind: listKind},
		},
		Traits:    ir.NoEffects | ir.Tileable,
		Trap:      operandsTrap,
		TypeRules: []ir.TypeRule{{From: "dest", To: "result"}},
		Format: "$source " + paddingFormat + "(`outer_dims_perm` `=` $outer_dims_perm^)? " +
			"`inner_dims_pos` `=` $inner_dims_pos " +
			"`inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles) " +
			"`into` $dest attr-dict `:` type($source) `->` type($dest)",
	}
}

// A tiling is how a pack or an unpack relates its two tensors.
type tiling struct {
	plain, packed *ir.Value
	// outer has, for each of the first dimensions of packed, the dimension of plain whose tiles it counts.
	outer []int64
	// tiled has, for each of the last dimensions of packed, the dimension of plain that it is a tile of.
	tiled []int64
	tiles mixed.List
	// padding is nil unless a pack has one.
	padding *ir.Value
}

func tilingOf(op *ir.Op) tiling {
	t := tiling{
		plain: op.Named("dest"), packed: op.Named("source"),
		outer: op.IntsAttr("outer_dims_perm"), tiled: op.IntsAttr("inner_dims_pos"),
		tiles: mixed.Of(op, "inner_tiles", "static_inner_tiles"),
	}
	if op.Is(pack) {
		t.plain, t.packed, t.padding = t.packed, t.plain, op.Named("padding_value")
	}
	if len(t.outer) == 0 {
		t.outer = others(len(shapeOf(t.plain)), nil)
	}
	return t
}

// packedShape returns the shape that tiles of some sizes give. Sizes may be dynamic.
func (t tiling) packedShape(plain, tiles []int64) []int64 {
	counts := slices.Clone(plain)
	for i, dim := range t.tiled {
		if counts[dim] == ir.Dynamic || tiles[i] == ir.Dynamic {
			counts[dim] = ir.Dynamic
		} else if counts[dim] > 0 {
			counts[dim] = (counts[dim]-1)/tiles[i] + 1
		}
	}
	return append(pick(counts, t.outer), tiles...)
}

// leavesPartialTile reports whether a static size of the plain tensor is known not to be a whole number of tiles.
func (t tiling) leavesPartialTile() bool {
	counts := pick(shapeOf(t.packed), inverse(t.outer))
	for i, dim := range t.tiled {
		divisor, known := t.tiles[i].Constant()
		if !known {
			divisor = counts[dim]
		}
		if size := shapeOf(t.plain)[dim]; size != ir.Dynamic && divisor > 0 && size%divisor != 0 {
			return true
		}
	}
	return false
}

func verifyPacking(op *ir.Op) error {
	if err := mixed.Verify(op, "inner_tiles", "static_inner_tiles"); err != nil {
		return err
	}
	return tilingOf(op).verify(op.Def())
}

func (t tiling) verify(def *ir.OpDef) error {
	plain, packed, tiles := shapeOf(t.plain), shapeOf(t.packed), t.tiles.Statics()
	elem := ir.ElemOf(t.plain.Type())
	switch {
	case slices.ContainsFunc(tiles, func(size int64) bool { return size <= 0 && size != ir.Dynamic }):
		return errors.New("needs tiles of a positive size")
	case !areDimensions(t.tiled, len(plain)) || len(t.tiled) != len(tiles):
		return fmt.Errorf("needs a different dimension below %d for each tile size, not %v", len(plain), t.tiled)
	case !areDimensions(t.outer, len(plain)) || len(t.outer) != len(plain):
		return fmt.Errorf("needs a permutation of %d dimensions, not %v", len(plain), t.outer)
	}
	want := withShape(t.plain, t.packedShape(plain, tiles))
	fits := ir.CompatibleShapes(want, t.packed.Type()) && ir.ElemOf(t.packed.Type()) == elem
	switch {
	case !fits || !slices.Equal(packed[len(plain):], tiles):
		return fmt.Errorf("needs its packed tensor to be a %v, not a %v", want, t.packed.Type())
	case t.padding != nil && t.padding.Type() != elem:
		return fmt.Errorf("needs a padding value of type %v, not %v", elem, t.padding.Type())
	case def == pack && t.padding == nil && t.leavesPartialTile():
		return errors.New("needs a padding value, since its tiles do not divide its source")
	}
	return nil
}
