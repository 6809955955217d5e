package linalg

import (
	"fmt"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
)

// Winograd's convolution F(m, r) gets m outputs of a filter of size r from a tile of m + r - 1 inputs. Along an axis
// where the filter has size 1, nothing is transformed.

var winogradSizes = &ir.Enum{Name: "linalg.winograd_fmr", Storage: ir.I32, Cases: ir.Cases("F_2_3", "F_4_3", "F_2_5")}

// A winogradShape gives the shape that the output must have, or nil if the input's cannot be right.
type winogradShape func(in, out []int64, m, r int64) []int64

func registerWinograd(d *ir.Dialect) {
	add := func(part string, inRank, outRank int, shape winogradShape) {
		verify := func(op *ir.Op) error {
			input, output := op.Named("inputs"), op.Named("outputs")
			in, out := shapeOf(input), shapeOf(output)
			if len(in) != inRank || len(out) != outRank {
				return fmt.Errorf("needs an input of rank %d and an output of rank %d", inRank, outRank)
			}
			sizes := [][2]int64{{2, 3}, {4, 3}, {2, 5}}[op.IntAttr("fmr")]
			want := shape(in, out, sizes[0], sizes[1])
			if want == nil {
				return fmt.Errorf("cannot transform a %v for F(%d, %d)", input.Type(), sizes[0], sizes[1])
			}
			t := withShape(input, want)
			if !ir.CompatibleShapes(t, output.Type()) || ir.ElemOf(t) != ir.ElemOf(output.Type()) {
				return fmt.Errorf("needs an output of type %v, not %v", t, output.Type())
			}
			return verifyOutputs(op)
		}
		d.Add(&ir.OpDef{
			Name:     "linalg.winograd_" + part + "_transform",
			Summary:  "Transforms the " + part + " of a convolution by Winograd's method.",
			Operands: []ir.ValueSpec{ir.One("inputs", ir.RankedTensor), ir.One("outputs", ir.RankedTensor)},
			Results:  []ir.ValueSpec{ir.One("result", ir.RankedTensor)},
			Attrs:    []ir.AttrSpec{{Name: "fmr", Kind: winogradSizes.Kind()}},
			Traits:   ir.Tileable,
			Format:   "attr-dict `fmr` `(` $fmr `)` " + operandsFormat + "`->` type($result)",
			Verify:   verify,
		}, updates)
	}
	add("filter", 4, 4, transformedFilter)
	add("input", 4, 6, transformedInput)
	add("output", 6, 4, transformedOutput)
}

func transformedFilter(in, _ []int64, m, r int64) []int64 {
	want := []int64{1, 1, in[3], in[0]}
	for axis, size := range in[1:3] {
		if size == r {
			want[axis] = m + r - 1
		} else if size != 1 || in[1] == in[2] {
			return nil
		}
	}
	return want
}

func transformedInput(in, out []int64, m, r int64) []int64 {
	want := []int64{m + r - 1, m + r - 1, ir.Dynamic, ir.Dynamic, in[0], in[3]}
	for axis, size := range in[1:3] {
		switch {
		case size == ir.Dynamic:
		case out[axis] == 1:
			want[axis], want[axis+2] = 1, size
		default:
			want[axis+2] = max(size-(r-1), 0) / m
		}
	}
	return want
}

func transformedOutput(in, _ []int64, m, r int64) []int64 {
	want := []int64{in[4], ir.Dynamic, ir.Dynamic, in[5]}
	for axis, size := range in[:2] {
		switch tiles := in[axis+2]; {
		case size == ir.Dynamic || tiles == ir.Dynamic:
		case size == 1:
			want[axis+1] = tiles
		case size == m+r-1:
			want[axis+1] = shapes.Mul(m, tiles)
		default:
			return nil
		}
	}
	return want
}
