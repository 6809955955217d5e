package vector

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var anyMask = []ir.ValueSpec{ir.One("result", ir.AnyVector.Of(ir.BoolOnly))}

// ConstantMask is vector.constant_mask.
var ConstantMask = &ir.OpDef{
	Name:    "vector.constant_mask",
	Summary: "A mask that is set in a leading box of known size.",
	Results: anyMask,
	Attrs:   []ir.AttrSpec{{Name: "mask_dim_sizes", Kind: int64List}},
	Traits:  ir.Pure,
	Format:  "$mask_dim_sizes attr-dict `:` type($result)",
	Verify: func(op *ir.Op) error {
		sizes, dims := op.IntsAttr("mask_dim_sizes"), maskDims(op.Type())
		if len(sizes) != len(dims) {
			return fmt.Errorf("needs %d sizes for %v, not %d", len(dims), op.Type(), len(sizes))
		}
		for i, size := range sizes {
			switch d := dims[i]; {
			case size < 0 || size > d.size:
				return fmt.Errorf("sets %d elements of a dimension of size %d", size, d.size)
			case d.scalable && size != 0 && size != d.size:
				return errors.New("must set all or none of a scalable dimension")
			case size != 0 && slices.Contains(sizes, 0):
				return errors.New("has a size of 0, so all of its sizes must be 0")
			}
		}
		return nil
	},
}

// CreateMask is vector.create_mask.
var CreateMask = &ir.OpDef{
	Name:     "vector.create_mask",
	Summary:  "A mask that is set in a leading box whose size is known at run time.",
	Operands: []ir.ValueSpec{ir.Variadic("sizes", ir.IndexOnly)},
	Results:  anyMask,
	Traits:   ir.Pure,
	Format:   "$sizes attr-dict `:` type($result)",
	Verify: func(op *ir.Op) error {
		if want := len(maskDims(op.Type())); op.NumOperands() != want {
			return fmt.Errorf("needs %d sizes for %v, not %d", want, op.Type(), op.NumOperands())
		}
		return nil
	},
}

// maskDims returns the dimensions that a mask needs a size for; one with none counts as one of size 1.
func maskDims(t ir.Type) []dim {
	if rankOf(t) == 0 {
		return []dim{unitDim}
	}
	return dimsOf(t)
}

var mask = &ir.OpDef{
	Name:          "vector.mask",
	Summary:       "Runs one op on only the elements whose mask is set.",
	Operands:      []ir.ValueSpec{ir.One("mask", maskVector), ir.Optional("passthru", ir.AnyType)},
	Results:       []ir.ValueSpec{ir.Variadic("results", ir.AnyType)},
	Regions:       []ir.RegionSpec{{Name: "maskRegion", MinBlocks: 1, MaxBlocks: 1}},
	Traits:        ir.RecursiveEffects | ir.SingleBlock | ir.Predicating,
	Terminator:    "vector.yield",
	TypeRules:     []ir.TypeRule{{From: "results", To: "passthru"}},
	Format:        "$mask (`,` $passthru^)? custom<Masked>() attr-dict `:` type($mask) `` custom<Arrow>()",
	Verify:        require.NoArguments,
	VerifyRegions: verifyMask,
}

var yieldOp = control.Yield("vector.yield", "Gives the results of a vector.mask.", nil)

func registerMasks(d *ir.Dialect) {
	d.Add(ConstantMask, rewrite.Folds(uniformMask))
	d.Add(CreateMask, rewrite.Patterns(knownBounds))
	d.Add(mask, control.Syntax, maskedOp, rewrite.Patterns(maskNothing, maskAllSet))
	d.Add(yieldOp)
}

// expectedMask gives the type of mask that an op takes from a vector.mask. Ops without it cannot be masked.
var expectedMask = ir.NewHook[func(*ir.Op) ir.Type]()

func maskedBy(maskType func(*ir.Op) ir.Type) ir.Attachment { return expectedMask.Attach(maskType) }

// maskAround returns the mask of the vector.mask that holds op, or nil.
func maskAround(op *ir.Op) *ir.Value {
	if parent := op.Parent(); parent.Is(mask) {
		return parent.Named("mask")
	}
	return nil
}

func verifyMask(op *ir.Op) error {
	masked, yield := op.Body().First(), op.Body().Last()
	passthru := op.Named("passthru")
	switch {
	case masked != yield && masked.Next() != yield:
		return errors.New("can mask only one op")
	case !slices.Equal(yield.OperandTypes(), op.ResultTypes()):
		return fmt.Errorf("has results %v, but yields %v", op.ResultTypes(), yield.OperandTypes())
	case passthru != nil && op.NumResults() != 1:
		return errors.New("has a passthru value, so it needs one result, of the same type")
	case masked == yield:
		return nil
	case expectedMask.Of(masked.Def()) == nil:
		return fmt.Errorf("cannot mask %s", masked.Name())
	case !slices.Equal(masked.Results(), yield.Operands()):
		return errors.New("must yield the results of the op that it masks, and nothing else")
	case passthru != nil && !masked.Is(gather) && !masked.Is(TransferRead):
		return fmt.Errorf("cannot give %s a passthru value", masked.Name())
	}
	got, want := op.Named("mask").Type(), expectedMask.Of(masked.Def())(masked)
	return require.That(got == want, "needs a mask of type %v for %s, not %v", want, masked.Name(), got)
}

// maskedOp reads and prints the region, without the yield of its one op's results.
var maskedOp = asm.Directive("Masked",
	func(p *asm.OpParser, _ []string) {
		region := p.Region()
		if b := region.Entry(); b != nil && b.First() != nil && b.First() == b.Last() && !b.First().Is(yieldOp) {
			b.Append(ir.NewOp(&ir.State{Def: yieldOp, Loc: b.First().Loc(), Operands: b.First().Results()}))
		}
		p.EnsureTerminator(region)
	},
	func(p *asm.Printer, op *ir.Op, _ []string) { p.RegionOfOneOp(op.Region(0)) })
