package shapes

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Groups says which dimensions of an expanded shape make up each of a collapsed one.
type Groups [][]int64

const groupsAttr = "reassociation"

// GroupsOf returns the groups of an expand_shape or collapse_shape.
func GroupsOf(op *ir.Op) Groups {
	return lists.Map(op.Attr(groupsAttr).(*ir.ArrayAttr).Elems, ir.IntsOf)
}

// Attr returns the groups as an op keeps them.
func (g Groups) Attr() ir.NamedAttr {
	attrs := lists.Map(g, func(group []int64) ir.Attr { return ir.IntArray(ir.I64, group) })
	return ir.Named(groupsAttr, ir.Array(attrs...))
}

// Collapse returns the collapsed form of a shape.
func (g Groups) Collapse(expanded []int64) []int64 {
	collapsed := make([]int64, len(g))
	for i, group := range g {
		collapsed[i] = 1
		for _, dim := range group {
			collapsed[i] *= expanded[dim]
			if expanded[dim] == ir.Dynamic {
				collapsed[i] = ir.Dynamic
				break
			}
		}
	}
	return collapsed
}

func (g Groups) verify(expanded, collapsed *ir.Shaped) error {
	switch {
	case expanded.Elem != collapsed.Elem:
		return errors.New("cannot change the element type")
	case len(g) != collapsed.Rank():
		return fmt.Errorf("needs a group for each of %d collapsed dimensions, but has %d", collapsed.Rank(), len(g))
	case len(g) == 0 && slices.ContainsFunc(expanded.Shape, func(size int64) bool { return size != 1 }):
		return errors.New("can only go between rank 0 and dimensions of size 1")
	case len(g) == 0:
		return nil
	}
	dims := slices.Concat(g...)
	for i, dim := range dims {
		if dim != int64(i) {
			return errors.New("needs groups that list the dimensions in order, from 0")
		}
	}
	if len(dims) != expanded.Rank() || slices.ContainsFunc(g, func(group []int64) bool { return len(group) == 0 }) {
		return fmt.Errorf("needs groups that are not empty and cover all %d expanded dimensions", expanded.Rank())
	}
	if want := g.Collapse(expanded.Shape); !slices.Equal(want, collapsed.Shape) {
		return fmt.Errorf("needs the collapsed shape to be that of %v", ir.Tensor(want, collapsed.Elem, nil))
	}
	return nil
}

var groupsSpec = ir.AttrSpec{Name: groupsAttr, Kind: ir.ArrayKind(ir.ArrayKind(ir.IntKind(ir.I64)))}

// CollapseShape declares tensor.collapse_shape or memref.collapse_shape.
func CollapseShape(name string, kind ir.TypeKind, verify func(*ir.Op) error) *ir.OpDef {
	return &ir.OpDef{
		Name:     name,
		Summary:  "The same elements, with groups of dimensions merged.",
		Operands: []ir.ValueSpec{ir.One("source", kind)},
		Results:  []ir.ValueSpec{ir.One("result", kind)},
		Attrs:    []ir.AttrSpec{groupsSpec},
		Traits:   ir.Pure,
		Format:   "$source $reassociation attr-dict `:` type($source) `into` type($result)",
		Verify: func(op *ir.Op) error {
			if err := GroupsOf(op).verify(Of(op.Operand(0)), Of(op.Result(0))); err != nil {
				return err
			}
			return verify(op)
		},
	}
}

// OutputShape returns the sizes of an expand_shape's result.
func OutputShape(op *ir.Op) mixed.List { return mixed.Of(op, "sizes", "static_output_shape") }

// Expand makes an expand_shape.
func Expand(rw *rewrite.Rewriter, def *ir.OpDef, v *ir.Value, t ir.Type, groups Groups, sizes mixed.List) *ir.Value {
	return rw.Value(def, t, append([]*ir.Value{v}, sizes.Values()...), groups.Attr(), sizes.Attr("static_output_shape"))
}

// ExpandShape declares tensor.expand_shape or memref.expand_shape, which need [mixed.Syntax] attached.
func ExpandShape(name string, kind ir.TypeKind, verify func(*ir.Op) error) *ir.OpDef {
	return &ir.OpDef{
		Name:     name,
		Summary:  "The same elements, with dimensions split into groups.",
		Operands: []ir.ValueSpec{ir.One("source", kind), ir.Variadic("sizes", ir.IndexOnly)},
		Results:  []ir.ValueSpec{ir.One("result", kind)},
		Attrs:    []ir.AttrSpec{groupsSpec, {Name: "static_output_shape", Kind: mixed.StaticKind}},
		Traits:   ir.Pure,
		Format: "$source $reassociation `output_shape` custom<DynamicIndexList>($sizes, $static_output_shape) " +
			"attr-dict `:` type($source) `into` type($result)",
		Verify: func(op *ir.Op) error {
			result := Of(op.Result(0))
			if err := GroupsOf(op).verify(result, Of(op.Named("source"))); err != nil {
				return err
			}
			agrees := func(size, given int64) bool { return size == ir.Dynamic || size == given }
			if !slices.EqualFunc(result.Shape, op.IntsAttr("static_output_shape"), agrees) {
				return errors.New("needs an output_shape that agrees with the result's type")
			}
			if err := mixed.Verify(op, "sizes", "static_output_shape"); err != nil {
				return err
			}
			return verify(op)
		},
	}
}
