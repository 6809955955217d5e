package gpu

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// matrixMeanings give every lane the whole matrix. How a GPU deals one out is not specified, so the ops on a lane's
// share have none.
func matrixMeanings() map[string]interp.Meaning {
	return map[string]interp.Meaning{
		"subgroup_mma_constant_matrix": func(m *interp.Machine, op *ir.Op) interp.Value {
			return buildMatrix(m, op, func([]int64) interp.Value { return m.Get(op.Named("value")) })
		},
		"subgroup_mma_load_matrix": func(m *interp.Machine, op *ir.Op) interp.Value {
			address, elem := matrixIn(m, op, "src", op.Type())
			return buildMatrix(m, op, func(at []int64) interp.Value { return m.Read(address(at), elem) })
		},
		"subgroup_mma_store_matrix": func(m *interp.Machine, op *ir.Op) interp.Value {
			matrix := m.Array(op.Named("src"))
			address, elem := matrixIn(m, op, "dst", op.Named("src").Type())
			m.Exchange(matrix)
			m.Meet()
			for at := range interp.Positions(matrix.Shape) {
				m.Write(address(at), elem, matrix.At(at))
			}
			return nil
		},
		"subgroup_mma_compute": runMatrixProduct, "subgroup_mma_elementwise": runMatrixFunction,
	}
}

func buildMatrix(m *interp.Machine, op *ir.Op, element func(at []int64) interp.Value) interp.Value {
	t := op.Type().(matrixType)
	return m.Build([]int64{t.rows, t.columns}, element)
}

// matrixIn returns where the elements of a matrix of type t lie in one of op's memrefs.
func matrixIn(
	m *interp.Machine, op *ir.Op, memref string, t ir.Type,
) (func(at []int64) interp.Pointer, *interp.Encoding) {
	view, first := m.MemRef(op.Named(memref)), m.Ints(op.Group("indices"))
	m.CheckBounds(first, view.Sizes)
	elem := interp.EncodingOf(t.(matrixType).elem)
	strides := [2]int64{op.IntAttr("leadDimension") * elem.Stride, elem.Stride}
	if op.Attr("transpose") != nil {
		strides[0], strides[1] = strides[1], strides[0]
	}
	return func(at []int64) interp.Pointer { return view.At(first).Plus(at[0]*strides[0] + at[1]*strides[1]) }, elem
}

// widened returns an element of a matrix as one of type t.
func widened(v interp.Value, t ir.Type) interp.Value {
	switch v := v.(type) {
	case ir.FloatAttr:
		x, _ := v.Value.Convert(t.(*ir.FloatType).Format, apfloat.NearestEven)
		return ir.FloatAttr{Value: x}
	case ir.IntAttr:
		if from, ok := v.Type.(*ir.IntType); ok && from.Sign == ir.Unsigned {
			return interp.FromBits(t, v.Value.ZeroExtend(ir.BitWidth(t)))
		}
		return interp.FromBits(t, v.Value.SignExtend(ir.BitWidth(t)))
	}
	return v
}

// runMatrixProduct ignores the flags for transposed factors, which only repeat how those were loaded.
func runMatrixProduct(m *interp.Machine, op *ir.Op) interp.Value {
	a, b, c := m.Array(op.Named("opA")), m.Array(op.Named("opB")), m.Array(op.Named("opC"))
	t := op.Type().(matrixType).elem
	return buildMatrix(m, op, func(at []int64) interp.Value {
		terms := []interp.Value{c.At(at)}
		for k := range a.Shape[1] {
			x, y := widened(a.At([]int64{at[0], k}), t), widened(b.At([]int64{k, at[1]}), t)
			terms = append(terms, access.Combine(access.KeywordFor("mul", t), x, y))
		}
		return access.Reduce(m, access.KeywordFor("add", t), terms)
	})
}

func runMatrixFunction(m *interp.Machine, op *ir.Op) interp.Value {
	type (
		float   = apfloat.Float
		integer = apint.Int
	)
	name, _ := matrixFunctions.Keywords(matrixFunctions.Value(op.Attr("opType")))
	onFloats := map[string]func(x, y float) float{
		"addf": float.Add, "subf": float.Sub, "mulf": float.Mul, "divf": float.Div,
		"maxf": float.Maximum, "minf": float.Minimum,
		"negatef": func(x, _ float) float { return x.Neg() }, "extf": func(x, _ float) float { return x },
	}[name]
	onIntegers := map[string]func(x, y integer) integer{
		"addi": integer.Add, "subi": integer.Sub, "muli": integer.Mul,
		"divs": integer.DivSigned, "divu": integer.DivUnsigned,
		"negates": func(x, _ integer) integer { return apint.New(x.Width(), 0).Sub(x) },
	}[name]
	t := op.Type().(matrixType).elem
	return m.Map(m.Operands(op), func(in []interp.Value) interp.Value {
		x, y := in[0], in[len(in)-1]
		switch {
		case interp.IsIndefinite(x) || interp.IsIndefinite(y):
			return interp.Poison
		case onFloats != nil:
			return widened(ir.FloatAttr{Value: onFloats(x.(ir.FloatAttr).Value, y.(ir.FloatAttr).Value)}, t)
		case (name == "divs" || name == "divu") && interp.Bits(y).IsZero():
			m.Undefined("it divides by zero")
		}
		return interp.FromBits(t, onIntegers(interp.Bits(x), interp.Bits(y)))
	})
}
