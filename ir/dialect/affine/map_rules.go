package affine

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var constantElement = rewrite.Fold{
	Name:    "FoldLoadOfConstantGlobal",
	Summary: "An element of a constant global is known, if its subscripts are or all elements are equal.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		address, _ := ir.As[ir.GlobalAddress](op.Named("memref").Op())
		elements := address.Constant
		if elements == nil {
			return f.Decline("%v is not a constant global", op.Named("memref"))
		}
		if splat := elements.Splat(); splat != nil {
			return f.Constant(splat)
		}
		indices, known := constantResults(mapOf(op, "map"))
		flat, within := shapes.Position(indices, elements.Type.Dims().Shape)
		if !known || !within {
			return f.Decline("its subscripts are not constants within the global")
		}
		return f.Constant(elements.At(flat))
	},
}

// withConstants returns the map with a number for each result that depends on constants alone.
func withConstants(m affine.Map, constants []ir.Attr) affine.Map {
	a, values := application{Map: m}, make([]int64, len(constants))
	results := slices.Clone(m.Results())
	for i, e := range results {
		known := true
		for input, constant := range constants {
			if n, ok := constant.(ir.IntAttr); ok {
				values[input] = n.Int64()
			} else if e.Contains(a.input(input)) {
				known = false
			}
		}
		if n, defined := e.Eval(values[:m.NumDims()], values[m.NumDims():]); known && defined {
			results[i] = affine.Const(n)
		}
	}
	return a.withResults(results).Map
}

var knownValue = rewrite.Fold{
	Name:    "FoldAffineMap",
	Summary: "An affine expression of constants is a constant, and one that is just an operand is that operand.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		a := applicationOf(op)
		if e := a.Result(0); a.NumResults() == 1 && (e.Kind() == affine.KindDim || e.Kind() == affine.KindSymbol) {
			return f.Value(a.operandOf(e))
		}
		folded := withConstants(a.Map, f.Constants)
		switch values, ok := constantResults(folded); {
		case ok && op.Is(maximum):
			return f.Constant(ir.IntOf(ir.Index, slices.Max(values)))
		case ok:
			return f.Constant(ir.IntOf(ir.Index, slices.Min(values)))
		case folded != a.Map:
			return f.InPlace(func() { op.SetAttr("map", ir.MapAttr{Map: folded}) })
		}
		return f.Decline("its map depends on operands that are not constants")
	},
}

// remap is the pattern that gives an op another map and operands. The reason is for when they are those that it has.
func remap(name, summary, reason string, change func(op *ir.Op, a application) application) rewrite.Pattern {
	return rewrite.Pattern{Name: name, Summary: summary, Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		a := change(op, applicationOf(op))
		if a.equal(applicationOf(op)) {
			return rw.Decline("%s", reason)
		}
		rw.Modify(op, func() { a.store(op, "inputs", "map") })
		return rewrite.Applied
	}}
}

var simplerMap = remap("SimplifyAffineOp",
	"A map absorbs the affine.apply ops and constants among its operands, and is simplified.",
	"its map is as simple as it can be made",
	func(_ *ir.Op, a application) application { return a.composed().canonical().simplifiedByRanges() })

var onlyCandidate = rewrite.Pattern{
	Name:    "CanonicalizeSingleResultAffineMinMaxOp",
	Summary: "The least or greatest of one expression is that expression.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		a := applicationOf(op)
		if a.NumResults() > 1 {
			return rw.Decline("it has several expressions")
		}
		return rw.Replace(op, a.canonical().create(rw))
	},
}

var repeatedCandidates = remap("DeduplicateAffineMinMaxExpressions",
	"An expression that is listed twice is needed once.",
	"its expressions all differ", func(_ *ir.Op, a application) application { return a.withoutRepeats() })

var nestedExtremum = remap("MergeAffineMinMaxOp", "A minimum of minimums, or a maximum of maximums, becomes one.",
	"none of its expressions is just the result of an op of its kind",
	func(op *ir.Op, a application) application {
		in := a.inputs()
		var own, absorbed []affine.Expr
		for _, e := range a.Results() {
			if e.IsBinary() || e.Kind() == affine.KindConst || a.operandOf(e).DefinedBy(op.Def()) == nil {
				own = append(own, e)
				continue
			}
			absorbed = append(absorbed, in.adopt(applicationOf(a.operandOf(e).Op()), false)...)
		}
		return in.apply(append(own, absorbed...))
	})

// coefficients returns the factor of each input and then the constant term of an expression, or nil if it is not
// linear.
func (a application) coefficients(e affine.Expr) []int64 {
	for part := range e.All() {
		if part.IsBinary() && part.Kind() != affine.KindAdd && (part.Kind() != affine.KindMul || !part.IsPureAffine()) {
			return nil
		}
	}
	point, row := make([]int64, a.NumInputs()), make([]int64, a.NumInputs()+1)
	constant, _ := e.Eval(point[:a.NumDims()], point[a.NumDims():])
	for i := range point {
		point[i] = 1
		value, _ := e.Eval(point[:a.NumDims()], point[a.NumDims():])
		point[i], row[i] = 0, value-constant
	}
	row[len(point)] = constant
	return row
}

var sortedCandidates = remap("CanonicalizeAffineMinMaxOpExprAndTermOrder",
	"The expressions are sorted by their coefficients, so that equal ops look equal.",
	"its expressions are in order, or one is not linear",
	func(_ *ir.Op, a application) application {
		rows := map[affine.Expr][]int64{}
		for _, e := range a.Results() {
			rows[e] = a.coefficients(e)
			if rows[e] == nil {
				return a
			}
		}
		return a.withResults(slices.SortedStableFunc(slices.Values(a.Results()), func(x, y affine.Expr) int {
			return slices.Compare(rows[x], rows[y])
		}))
	})
