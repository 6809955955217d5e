package vector

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// ExtractStridedSlice is vector.extract_strided_slice.
var ExtractStridedSlice = &ir.OpDef{
	Name:     "vector.extract_strided_slice",
	Summary:  "A box of elements of a vector.",
	Operands: []ir.ValueSpec{ir.One("source", nonZeroRank)},
	Results:  []ir.ValueSpec{ir.One("result", nonZeroRank)},
	Attrs: []ir.AttrSpec{
		{Name: "offsets", Kind: int64Array}, {Name: "sizes", Kind: int64Array}, {Name: "strides", Kind: int64Array},
	},
	Traits: ir.Pure,
	Format: "$source attr-dict `:` type($source) `to` type($result)",
	Verify: func(op *ir.Op) error {
		source, offsets, sizes := typeOf(op.Operand(0)), op.IntsAttr("offsets"), op.IntsAttr("sizes")
		if len(offsets) != len(sizes) || len(offsets) != len(op.IntsAttr("strides")) {
			return errors.New("needs as many offsets as sizes and strides")
		}
		if len(offsets) > source.Rank() {
			return fmt.Errorf("has %d offsets, but %v has %d dimensions", len(offsets), source, source.Rank())
		}
		box := dimsOf(source)
		for i, size := range sizes {
			box[i].size = size
		}
		if err := verifyBox(op, box, source); err != nil {
			return err
		}
		return require.Result(op, vectorOf(box, source.Elem))
	},
}

// InsertStridedSlice is vector.insert_strided_slice.
var InsertStridedSlice = &ir.OpDef{
	Name:      "vector.insert_strided_slice",
	Summary:   "A vector with a box of elements replaced.",
	Operands:  []ir.ValueSpec{ir.One("valueToStore", nonZeroRank), ir.One("dest", nonZeroRank)},
	Results:   []ir.ValueSpec{ir.One("result", nonZeroRank)},
	Attrs:     []ir.AttrSpec{{Name: "offsets", Kind: int64Array}, {Name: "strides", Kind: int64Array}},
	Traits:    ir.Pure,
	TypeRules: ir.SameType("dest", "result"),
	Format:    "$valueToStore `,` $dest attr-dict `:` type($valueToStore) `into` type($dest)",
	Verify: func(op *ir.Op) error {
		part, dest := typeOf(op.Named("valueToStore")), typeOf(op.Named("dest"))
		switch {
		case part.Elem != dest.Elem:
			return sameElements(op, "valueToStore", "dest")
		case len(op.IntsAttr("offsets")) != dest.Rank():
			return fmt.Errorf("needs an offset for each dimension of %v", dest)
		case len(op.IntsAttr("strides")) != part.Rank():
			return fmt.Errorf("needs a stride for each dimension of %v", part)
		case part.Rank() > dest.Rank():
			return fmt.Errorf("cannot put %v into %v, which has fewer dimensions", part, dest)
		}
		box := dimsOf(dest)
		for i := range dest.Rank() - part.Rank() {
			if !box[i].scalable { // One row of a scalable dimension is checked like all of it, below.
				box[i].size = 1
			}
		}
		copy(box[dest.Rank()-part.Rank():], dimsOf(part))
		return verifyBox(op, box, dest)
	},
}

func registerSlices(d *ir.Dialect) {
	d.Add(ExtractStridedSlice, rewrite.Folds(sameType, sliceOfInsertedSlices, splatSource, sliceOfConstant),
		rewrite.Patterns(sliceOfCreateMask, sliceOfConstantMask, sliceOfBroadcast,
			ofRepeatedScalar("StridedSliceSplat", 1), sliceToExtract))
	d.Add(InsertStridedSlice, rewrite.Folds(sameType),
		rewrite.Patterns(ofRepeatedScalar("FoldInsertStridedSliceSplat", 2), insertOwnSlice, insertConstantSlice))
}

// verifyBox checks that a box of these dimensions lies within whole at op's offsets.
func verifyBox(op *ir.Op, box []dim, whole *ir.VectorType) error {
	if slices.ContainsFunc(op.IntsAttr("strides"), func(stride int64) bool { return stride != 1 }) {
		return errors.New("supports only strides of 1")
	}
	for i, offset := range op.IntsAttr("offsets") {
		size, room := box[i].size, whole.Shape[i]
		switch {
		case box[i].scalable != whole.IsScalable(i) || box[i].scalable && size != room:
			return fmt.Errorf("must take a scalable dimension whole, which it does not in dimension %d of %v", i, whole)
		case box[i].scalable && offset >= 0 && offset < room && i < whole.Rank()-rankOf(op.Operand(0).Type()):
		case offset < 0 || size < 1 || size > room-offset:
			return fmt.Errorf("takes %d elements from offset %d, which do not lie within dimension %d of %v", size,
				offset, i, whole)
		}
	}
	return nil
}

// SliceOf describes the vector.extract_strided_slice of source; dimensions past the offsets are taken whole.
func SliceOf(source *ir.Value, offsets, sizes []int64) *ir.State {
	t := typeOf(source)
	return &ir.State{
		Def: ExtractStridedSlice, Operands: []*ir.Value{source},
		Types: []ir.Type{t.With(slices.Concat(sizes, t.Shape[len(sizes):]), t.Elem)},
		Attrs: []ir.NamedAttr{intArray("offsets", offsets), intArray("sizes", sizes), unitStrides(len(sizes))},
	}
}

func intArray(name string, ns []int64) ir.NamedAttr { return ir.Named(name, ir.IntArray(ir.I64, ns)) }

func unitStrides(n int) ir.NamedAttr { return intArray("strides", slices.Repeat([]int64{1}, n)) }
