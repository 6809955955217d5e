package mixed

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
)

// A Slice picks part of a tensor or memref.
type Slice struct{ Offsets, Sizes, Strides List }

var sliceParts = [...]string{"offsets", "sizes", "strides"}

// SliceFormat is the syntax of a slice, which needs [Syntax] attached.
const SliceFormat = "`` custom<DynamicIndexList>($offsets, $static_offsets) custom<DynamicIndexList>($sizes, " +
	"$static_sizes) " +
	"custom<DynamicIndexList>($strides, $static_strides) "

// SliceOperands declares the given operands and then those of a slice.
func SliceOperands(first ...ir.ValueSpec) []ir.ValueSpec {
	for _, part := range sliceParts {
		first = append(first, ir.Variadic(part, ir.IndexOnly))
	}
	return first
}

// SliceAttrs declares the attributes of a slice.
func SliceAttrs() (specs []ir.AttrSpec) {
	for _, part := range sliceParts {
		specs = append(specs, ir.AttrSpec{Name: "static_" + part, Kind: StaticKind})
	}
	return specs
}

// SliceOf returns the slice of an op that declares one.
func SliceOf(op *ir.Op) Slice {
	return Slice{Of(op, "offsets", "static_offsets"), Of(op, "sizes", "static_sizes"), Of(op, "strides",
		"static_strides")}
}

// State describes an op with the given first operands and this slice. Result may be nil.
func (s Slice) State(def *ir.OpDef, result ir.Type, first ...*ir.Value) *ir.State {
	state := &ir.State{Def: def}
	if result != nil {
		state.Types = []ir.Type{result}
	}
	for _, v := range first {
		state.Groups = append(state.Groups, []*ir.Value{v})
	}
	for i, list := range [...]List{s.Offsets, s.Sizes, s.Strides} {
		state.Groups, state.Attrs = append(state.Groups, list.Values()), append(state.Attrs,
			list.Attr("static_"+sliceParts[i]))
	}
	return state
}

// Equal reports whether two slices are known to be the same.
func (s Slice) Equal(other Slice) bool {
	return s.Offsets.Equal(other.Offsets) && s.Sizes.Equal(other.Sizes) && s.Strides.Equal(other.Strides)
}

// IsWhole reports whether the slice is known to be all of a shape.
func (s Slice) IsWhole(shape []int64) bool {
	return s.Offsets.All(0) && s.Strides.All(1) && slices.EqualFunc(s.Sizes, shape, Index.Is)
}

// Folded returns the slice with numbers for its constants, where those are valid, and whether that changes it.
func (s Slice) Folded() (Slice, bool) {
	folded := Slice{s.Offsets.Folded(0), s.Sizes.Folded(0), s.Strides.Folded(math.MinInt64)}
	for i, stride := range s.Strides {
		if stride.Is(0) { // A static stride of 0 makes no valid layout.
			folded.Strides[i] = stride
		}
	}
	return folded, !slices.Equal(slices.Concat(s.Offsets, s.Sizes, s.Strides),
		slices.Concat(folded.Offsets, folded.Sizes, folded.Strides))
}

// VerifySlice checks that op's slice has so many offsets, and sizes and strides.
func VerifySlice(op *ir.Op, offsets, rank int) error {
	for i, want := range [...]int{offsets, rank, rank} {
		part := sliceParts[i]
		static := op.IntsAttr("static_" + part)
		if len(static) != want {
			return fmt.Errorf("needs %d %s, but has %d", want, part, len(static))
		}
		if part != "strides" && slices.ContainsFunc(static, func(n int64) bool { return n < 0 && n != ir.Dynamic }) {
			return fmt.Errorf("cannot have negative %s", part)
		}
		if err := Verify(op, part, "static_"+part); err != nil {
			return err
		}
	}
	return nil
}

// Within checks the static part of a slice against a shape.
func (s Slice) Within(shape []int64) error {
	for dim, extent := range shape {
		offset, size, stride := s.Offsets[dim].Static, s.Sizes[dim].Static, s.Strides[dim].Static
		if extent == ir.Dynamic {
			continue
		}
		if offset >= extent && (extent != 0 || size != 0 || offset != 0) {
			return fmt.Errorf("has the offset %d in dimension %d, whose size is %d", offset, dim, extent)
		}
		if offset == ir.Dynamic || size == ir.Dynamic || stride == ir.Dynamic {
			continue
		}
		last := big.NewInt(size - 1)
		last.Add(last.Mul(last, big.NewInt(stride)), big.NewInt(offset))
		if last.Cmp(big.NewInt(extent)) >= 0 {
			return fmt.Errorf("reaches position %v in dimension %d, whose size is %d", last, dim, extent)
		}
	}
	return nil
}

// Subset describes the slice of a tensor. Inserted is nil if it is extracted.
func (s Slice) Subset(tensor, inserted *ir.Use) ir.Subset {
	return ir.Subset{
		Tensor: tensor, Inserted: inserted, Offsets: lists.Map(s.Offsets, Index.sum),
		Sizes: lists.Map(s.Sizes, Index.sum), Strides: lists.Map(s.Strides, Index.sum),
	}
}

func (x Index) sum() ir.Sum {
	if x.Value == nil {
		return ir.Sum{Plus: x.Static}
	}
	return ir.SumOf(x.Value)
}
