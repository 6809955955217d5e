package arith

import (
	"errors"
	"strconv"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Constant is arith.constant.
var Constant = &ir.OpDef{
	Name:      "arith.constant",
	Summary:   "A number, or a vector or tensor of them.",
	Results:   []ir.ValueSpec{ir.One("result", ir.AnyType)},
	Attrs:     []ir.AttrSpec{{Name: "value", Kind: ir.TypedKind}},
	Traits:    ir.Pure,
	Format:    "attr-dict $value",
	TypeRules: []ir.TypeRule{{From: "value", To: "result"}},
	Constant:  func(op *ir.Op) ir.Attr { return op.Attr("value") },
	Verify:    func(op *ir.Op) error { return checkConstant(op.Attr("value"), op.Type()) },
}

func addConstant(d *ir.Dialect) { d.Add(Constant, asm.ResultNames(constantName)) }

func checkConstant(value ir.Attr, t ir.Type) error {
	if n, ok := t.(*ir.IntType); ok && n.Sign != ir.Signless {
		return errors.New("needs a signless integer type")
	}
	switch value.(type) {
	case ir.IntAttr, ir.FloatAttr:
		return nil
	case *ir.DenseElements, ir.SparseElements, ir.ResourceElements:
		vector, _ := t.(*ir.VectorType)
		isSplat := func() bool { return ir.Is[*ir.DenseElements](value) && scalar.Uniform(value) != nil }
		return require.That(vector == nil || vector.Scalable == nil || isSplat(),
			"can fill a scalable vector with one value only")
	}
	return errors.New("needs an integer, a float or elements as its value")
}

func constantName(op *ir.Op) []string {
	n, ok := op.Attr("value").(ir.IntAttr)
	switch {
	case !ok:
		return []string{"cst"}
	case n.Type == ir.I1:
		return []string{strconv.FormatBool(!n.Value.IsZero())}
	case n.Type == ir.Index:
		return []string{"c" + n.Value.String()}
	}
	return []string{"c" + n.Value.String() + "_i" + strconv.Itoa(n.Value.Width())}
}

// Materialize describes the arith.constant or ub.poison with that value and type, or returns nil if there is none.
func Materialize(value ir.Attr, t ir.Type) *ir.State {
	if ir.TypeOf(value) != t || checkConstant(value, t) != nil {
		return ub.Materialize(value, t)
	}
	all := &struct {
		state ir.State
		types [1]ir.Type
		attrs [1]ir.NamedAttr
	}{types: [1]ir.Type{t}, attrs: [1]ir.NamedAttr{ir.Named("value", value)}}
	all.state = ir.State{Def: Constant, Types: all.types[:], Attrs: all.attrs[:]}
	return &all.state
}

// Const makes a constant of an attribute that has a type.
func Const(rw *rewrite.Rewriter, value ir.Attr) *ir.Value {
	return rw.Value(Constant, ir.TypeOf(value), nil, ir.Named("value", value))
}

// ConstIndex makes a constant of type index.
func ConstIndex(rw *rewrite.Rewriter, n int64) *ir.Value { return Const(rw, ir.IntOf(ir.Index, n)) }
