package gpu

import (
	"fmt"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
)

// matrixType is !gpu.mma_matrix<16x16xf16, "AOp">: a matrix that the lanes of a warp hold together.
type matrixType struct {
	ir.TypeBase
	rows, columns int64
	elem          ir.Type
	// role is the matrix's place in C += A * B.
	role string
}

func (t matrixType) String() string { return ir.Sprint(t) }
func (t matrixType) Print(w *ir.Text) {
	w.Str(fmt.Sprintf("!gpu.mma_matrix<%dx%dx%v, %q>", t.rows, t.columns, t.elem, t.role))
}

func parseMatrixType(p *asm.Parser) ir.Type {
	var t matrixType
	p.Expect("<")
	t.rows = p.Dimension()
	p.ExpectX()
	t.columns = p.Dimension()
	p.ExpectX()
	t.elem = p.Type()
	p.Expect(",")
	start := p.Pos()
	t.role = p.StringLiteral()
	if t.role != "AOp" && t.role != "BOp" && t.role != "COp" || !ir.IsScalar(t.elem) {
		p.FailAt(start, `a matrix holds numbers, and is "AOp", "BOp" or "COp"`)
	}
	p.Expect(">")
	return t
}

var matrixFunctions = &ir.Enum{Name: "gpu.mma_element_wise", Spaced: true, Cases: ir.Cases(
	"addf", "mulf", "subf", "maxf", "minf", "divf", "addi", "muli", "subi", "divs", "divu",
	"negatef", "negates", "extf")}

func registerMatrices(d *ir.Dialect) {
	type values = []ir.ValueSpec
	matrix := ir.TypeOfKind[matrixType]("a !gpu.mma_matrix")
	result, indices := values{ir.One("res", matrix)}, ir.Variadic("indices", ir.IndexOnly)
	flag := func(name string) ir.AttrSpec { return ir.AttrSpec{Name: name, Kind: ir.UnitKind, Optional: true} }
	layout := []ir.AttrSpec{{Name: "leadDimension", Kind: ir.IntKind(ir.Index)}, flag("transpose")}
	element := func(from, to string) []ir.TypeRule {
		return []ir.TypeRule{{From: from, To: to, Derive: func(t ir.Type) ir.Type {
			m, _ := t.(matrixType)
			return m.elem
		}}}
	}
	for _, def := range []*ir.OpDef{{
		Name: "gpu.subgroup_mma_load_matrix", Summary: "The lanes of a warp read a matrix together.",
		Operands: values{ir.One("src", ir.RankedMemRef).With(ir.Reads), indices}, Results: result, Attrs: layout,
		Format: "$src `[` $indices `]` attr-dict `:` type($src) `->` type($res)",
	}, {
		Name: "gpu.subgroup_mma_store_matrix", Summary: "The lanes of a warp write a matrix together.",
		Operands: values{ir.One("src", matrix), destination, indices}, Attrs: layout,
		Format: "$src `,` $dst `[` $indices `]` attr-dict `:` type($src) `,` type($dst)",
		Verify: func(op *ir.Op) error {
			if role := op.Named("src").Type().(matrixType).role; role != "COp" {
				return fmt.Errorf(`can store only a "COp" matrix, not %q`, role)
			}
			return nil
		},
	}, {
		Name: "gpu.subgroup_mma_compute", Summary: "The lanes of a warp multiply two matrices and add a third.",
		Operands: values{ir.One("opA", matrix), ir.One("opB", matrix), ir.One("opC", matrix)}, Results: result,
		Attrs: []ir.AttrSpec{flag("a_transpose"), flag("b_transpose")}, Traits: ir.Pure, Trap: exchangeTrap,
		TypeRules: ir.SameType("opC", "res"), Verify: verifyMatrixProduct,
		Format: "$opA `,` $opB `,` $opC attr-dict `:` type($opA) `,` type($opB) `->` type($res)",
	}, {
		Name: "gpu.subgroup_mma_constant_matrix", Summary: "A matrix whose elements are all one value.",
		Operands: values{ir.One("value", ir.AnyType)}, Results: result, Traits: ir.Pure,
		TypeRules: element("res", "value"), Format: "$value attr-dict `:` type($res)",
	}, {
		Name: "gpu.subgroup_mma_extract_thread_local", Summary: "An element of a lane's share of a matrix.",
		Operands: values{ir.One("matrix", matrix), indices}, Results: values{ir.One("res", number)}, Traits: ir.Pure,
		TypeRules: element("matrix", "res"),
		Format:    "$matrix `[` $indices `]` attr-dict `:` type($matrix) `->` type($res)",
	}, {
		Name: "gpu.subgroup_mma_insert_thread_local", Summary: "Replaces an element of a lane's share of a matrix.",
		Operands: values{ir.One("value", number), ir.One("matrix", matrix), indices}, Results: result, Traits: ir.Pure,
		TypeRules: element("matrix", "value"),
		Format:    "$value `,` $matrix `[` $indices `]` attr-dict `:` type($value) `,` type($matrix) `->` type($res)",
	}, {
		Name: "gpu.subgroup_mma_elementwise", Summary: "Applies a function to each element of some matrices.",
		Operands: values{ir.Variadic("args", matrix)}, Results: result, Traits: ir.Pure,
		Attrs:  []ir.AttrSpec{{Name: "opType", Kind: matrixFunctions.Kind()}},
		Format: "$opType $args attr-dict `:` functional-type($args, $res)",
	}} {
		d.Add(def, ir.Implements(func(*ir.Op) PerLane { return PerLane{} }))
	}
}

func verifyMatrixProduct(op *ir.Op) error {
	of := func(name string) matrixType { return op.Named(name).Type().(matrixType) }
	a, b, c := of("opA"), of("opB"), of("opC")
	inOrder := a.role == "AOp" && b.role == "BOp" && c.role == "COp"
	return require.That(inOrder && a.columns == b.rows && a.rows == c.rows && b.columns == c.columns,
		"cannot add the product of %v and %v to %v", a, b, c)
}
