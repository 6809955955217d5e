// Package bufferization is the dialect that stands between tensors and memrefs while one becomes the other. This file
// declares the ops; rules.go and dealloc_rules.go simplify them.
package bufferization

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
)

// Dialect returns the bufferization dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "bufferization", Materialize: arith.Materialize, VerifyAttr: verifyAttr}
	for _, def := range []*ir.OpDef{allocTensor, deallocTensor, toTensor, toBuffer, clone, dealloc} {
		d.Add(def)
	}
	toTensor.Attach(ir.Views("buffer")) // A to_buffer of its result gives the same memory.
	d.Add(materialize, ir.Updates("dest"))
	attachRules()
	defineMeanings(d)
	return d
})

func flag(name string) ir.AttrSpec { return ir.AttrSpec{Name: name, Kind: ir.UnitKind, Optional: true} }

var allocTensor = &ir.OpDef{
	Name:    "bufferization.alloc_tensor",
	Summary: "A tensor that will get a buffer of its own: a copy of another, or with unspecified elements.",
	Operands: []ir.ValueSpec{
		ir.Variadic("sizes", ir.IndexOnly), ir.Optional("copy", ir.RankedTensor),
		ir.Optional("size_hint", ir.IndexOnly),
	},
	Results:   []ir.ValueSpec{ir.One("result", ir.RankedTensor)},
	Attrs:     []ir.AttrSpec{{Name: "memory_space", Optional: true}},
	Traits:    ir.SegmentedOperands,
	TypeRules: []ir.TypeRule{{From: "result", To: "copy"}},
	Format: "`(` $sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)? " +
		"attr-dict `:` type($result)",
	Verify: func(op *ir.Op) error {
		if op.Named("copy") == nil {
			return shapes.VerifyDynamicSizes(op, "sizes")
		}
		return require.That(len(op.Group("sizes")) == 0,
			"takes its sizes from the tensor that it copies, and no others")
	},
}

var deallocTensor = &ir.OpDef{
	Name:     "bufferization.dealloc_tensor",
	Summary:  "Frees the buffer that a tensor will get.",
	Operands: []ir.ValueSpec{ir.One("tensor", ir.AnyTensor)},
	Format:   "$tensor attr-dict `:` type($tensor)",
}

func verifyAlike(op *ir.Op) error {
	from, to := op.Operand(0).Type(), op.Type()
	return require.That(ir.CompatibleShapes(from, to) && ir.ElemOf(from) == ir.ElemOf(to),
		"needs the same shape and elements in %v and %v", from, to)
}

func verifySameShape(op *ir.Op) error {
	from, to := shapes.Of(op.Operand(0)), shapes.Of(op.Result(0))
	if from.Unranked != to.Unranked || !slices.Equal(from.Shape, to.Shape) {
		return fmt.Errorf("needs the same shape in %v and %v", op.Operand(0).Type(), op.Type())
	}
	return verifyAlike(op)
}

var toTensor = &ir.OpDef{
	Name:     "bufferization.to_tensor",
	Summary:  "The tensor that a buffer holds.",
	Operands: []ir.ValueSpec{ir.One("buffer", ir.AnyMemRef).With(ir.Reads)},
	Results:  []ir.ValueSpec{ir.One("result", ir.AnyTensor)},
	Attrs:    []ir.AttrSpec{flag("restrict"), flag("writable")},
	Format: "$buffer (`restrict` $restrict^)? (`writable` $writable^)? " +
		"attr-dict `:` type($buffer) `to` type($result)",
	Verify: verifySameShape,
}

var toBuffer = &ir.OpDef{
	Name:     "bufferization.to_buffer",
	Summary:  "The buffer that a tensor will get.",
	Operands: []ir.ValueSpec{ir.One("tensor", ir.AnyTensor)},
	Results:  []ir.ValueSpec{ir.One("buffer", ir.AnyMemRef)},
	Attrs:    []ir.AttrSpec{flag("read_only")},
	Traits:   ir.Pure,
	Format:   "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)",
	Verify:   verifySameShape,
}

var clone = &ir.OpDef{
	Name:     "bufferization.clone",
	Summary:  "A buffer with the contents of another, that is freed on its own. Neither may be written afterwards.",
	Operands: []ir.ValueSpec{ir.One("input", ir.AnyMemRef).With(ir.Reads)},
	Results:  []ir.ValueSpec{ir.One("output", ir.AnyMemRef).With(ir.Allocates | ir.Writes)},
	Format:   "$input attr-dict `:` type($input) `to` type($output)",
}

var materialize = &ir.OpDef{
	Name:     "bufferization.materialize_in_destination",
	Summary:  "Puts a tensor into a given buffer, or into the one that another tensor will get.",
	Operands: []ir.ValueSpec{ir.One("source", ir.AnyTensor), ir.One("dest", ir.AnyOf(ir.AnyTensor, ir.AnyMemRef))},
	Results:  []ir.ValueSpec{ir.Optional("result", ir.AnyTensor)},
	Attrs:    []ir.AttrSpec{flag("restrict"), flag("writable")},
	Format: "$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest " +
		"attr-dict `:` functional-type(operands, results)",
	Effects: func(op *ir.Op) ([]ir.Effect, bool) {
		if op.NumResults() > 0 {
			return nil, true
		}
		return []ir.Effect{{Kind: ir.Writes, On: op.Named("dest")}}, true
	},
	Verify: func(op *ir.Op) error {
		source, dest := op.Named("source").Type(), op.Named("dest").Type()
		inMemory := ir.AnyMemRef.Allows(dest)
		switch {
		case inMemory != (op.NumResults() == 0) || !inMemory && op.Type() != dest:
			return errors.New("needs a result of the type of its destination if that is a tensor, and otherwise none")
		case inMemory != (op.Attr("writable") != nil):
			return errors.New("must be 'writable' if its destination is a memref, and only then")
		case !inMemory && op.Attr("restrict") != nil:
			return errors.New("can be 'restrict' only if its destination is a memref")
		case !ir.CompatibleShapes(source, dest) || ir.ElemOf(source) != ir.ElemOf(dest) ||
			ir.DimsOf(source).Unranked != ir.DimsOf(dest).Unranked:
			return fmt.Errorf("cannot put a %v into a %v", source, dest)
		}
		return nil
	},
}

var dealloc = &ir.OpDef{
	Name:    "bufferization.dealloc",
	Summary: "Frees each buffer whose condition holds, unless it is retained, and tells which retained ones it spared.",
	Operands: []ir.ValueSpec{
		ir.Variadic("memrefs", ir.AnyMemRef), ir.Variadic("conditions", ir.BoolOnly),
		ir.Variadic("retained", ir.AnyMemRef),
	},
	Results: []ir.ValueSpec{ir.Variadic("updatedConditions", ir.AnyInt)},
	Traits:  ir.SegmentedOperands,
	Format: "(` ` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)? " +
		"(`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict",
	Infer: func(s *ir.State) ([]ir.Type, error) {
		segments := ir.IntsOf(ir.Dict(s.Attrs...).Get(ir.OperandSegmentsAttr))
		return conditionTypes(int(segments[2])), nil
	},
	Verify: func(op *ir.Op) error {
		if len(op.Group("memrefs")) != len(op.Group("conditions")) {
			return errors.New("needs one condition for each memref")
		}
		return require.That(slices.Equal(op.ResultTypes(), conditionTypes(len(op.Group("retained")))),
			"needs one i1 result for each memref that it retains")
	},
}

func conditionTypes(n int) []ir.Type { return slices.Repeat([]ir.Type{ir.I1}, n) }

func verifyAttr(op *ir.Op, a ir.NamedAttr) error {
	if a.Name != "bufferization.manual_deallocation" {
		return fmt.Errorf("has '%s', which is no attribute that the bufferization dialect gives ops", a.Name)
	}
	effects, _ := ir.OwnEffects(op)
	if !slices.ContainsFunc(effects, func(e ir.Effect) bool { return e.Kind&(ir.Allocates|ir.Frees) != 0 }) {
		return fmt.Errorf("neither allocates nor frees, so it cannot have '%s'", a.Name)
	}
	return nil
}
