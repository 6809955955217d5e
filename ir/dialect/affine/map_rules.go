package affine

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

func attachMapRules() {
	Apply.Attach(rewrite.Folds(knownValue), rewrite.Patterns(simplerMap))
	for _, def := range []*ir.OpDef{minimum, maximum} {
		def.Attach(rewrite.Folds(knownValue),
			rewrite.Patterns(onlyCandidate, repeatedCandidates, nestedExtremum, simplerMap, sortedCandidates))
	}
	for _, def := range []*ir.OpDef{Load, Store, prefetch, dmaStart.OpDef, dmaWait.OpDef} {
		def.Attach(rewrite.Folds(access.SkipCast))
	}
	Load.Attach(rewrite.Folds(constantElement))
	for _, def := range []*ir.OpDef{Load, Store, VectorLoad, VectorStore, prefetch} {
		def.Attach(rewrite.Patterns(simplerMap))
	}
}

var constantElement = rewrite.Fold{
	Name:    "FoldLoadOfConstantGlobal",
	Summary: "An element of a constant global is known, if its subscripts are or all elements are equal.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		elements := constantContents(op.Named("memref"))
		if elements == nil {
			return f.Decline("%v is not a constant global", op.Named("memref"))
		}
		if splat := elements.Splat(); splat != nil {
			return f.Constant(splat)
		}
		indices, known := constantResults(mapOf(op, "map"))
		flat := int64(0)
		for i, size := range elements.Type.Dims().Shape {
			if !known || indices[i] < 0 || indices[i] >= size {
				return f.Decline("its subscripts are not constants within the global")
			}
			flat = flat*size + indices[i]
		}
		return f.Constant(elements.At(int(flat)))
	},
}

// constantContents returns the elements of a buffer that is a constant global with no layout, or nil.
func constantContents(buffer *ir.Value) *ir.DenseElements {
	address, _ := ir.As[ir.GlobalAddress](buffer.Op())
	return address.Constant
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

// remap gives an op another map and operands, unless they are those that it has.
func remap(rw *rewrite.Rewriter, op *ir.Op, a application, unchanged string) rewrite.Result {
	if a.equal(applicationOf(op)) {
		return rw.Decline("%s", unchanged)
	}
	rw.Modify(op, func() {
		op.SetGroup("inputs", a.operands...)
		op.SetAttr("map", ir.MapAttr{Map: a.Map})
	})
	return rewrite.Applied
}

var simplerMap = rewrite.Pattern{
	Name:    "SimplifyAffineOp",
	Summary: "A map absorbs the affine.apply ops and constants among its operands, and is simplified.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		return remap(rw, op, applicationOf(op).composed().canonical().simplifiedByRanges(),
			"its map is as simple as it can be made")
	},
}

var onlyCandidate = rewrite.Pattern{
	Name:    "CanonicalizeSingleResultAffineMinMaxOp",
	Summary: "The least or greatest of one expression is that expression.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		a := applicationOf(op)
		if a.NumResults() > 1 {
			return rw.Decline("it has several expressions")
		}
		return rw.Replace(op, rw.Create(a.canonical().state(Apply)).Result(0))
	},
}

var repeatedCandidates = rewrite.Pattern{
	Name:    "DeduplicateAffineMinMaxExpressions",
	Summary: "An expression that is listed twice is needed once.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		return remap(rw, op, applicationOf(op).withoutRepeats(), "its expressions all differ")
	},
}

var nestedExtremum = rewrite.Pattern{
	Name:    "MergeAffineMinMaxOp",
	Summary: "A minimum of minimums, or a maximum of maximums, becomes one.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		a := applicationOf(op)
		in := inputs{slices.Clone(a.operands[:a.NumDims()]), slices.Clone(a.operands[a.NumDims():])}
		var own, absorbed []affine.Expr
		for _, e := range a.Results() {
			if e.IsBinary() || e.Kind() == affine.KindConst || a.operandOf(e).DefinedBy(op.Def()) == nil {
				own = append(own, e)
				continue
			}
			absorbed = append(absorbed, in.adopt(applicationOf(a.operandOf(e).Op()), false)...)
		}
		return remap(rw, op, in.apply(append(own, absorbed...)),
			"none of its expressions is just the result of an op of its kind")
	},
}

// coefficients returns the factor of each input and then the constant term of an expression, if it is linear.
func (a application) coefficients(e affine.Expr) ([]int64, bool) {
	for part := range e.All() {
		if part.IsBinary() && part.Kind() != affine.KindAdd && (part.Kind() != affine.KindMul || !part.IsPureAffine()) {
			return nil, false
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
	return row, true
}

var sortedCandidates = rewrite.Pattern{
	Name:    "CanonicalizeAffineMinMaxOpExprAndTermOrder",
	Summary: "The expressions are sorted by their coefficients, so that equal ops look equal.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		a := applicationOf(op)
		rows := map[affine.Expr][]int64{}
		for _, e := range a.Results() {
			var linear bool
			rows[e], linear = a.coefficients(e)
			if !linear {
				return rw.Decline("%v is not linear", e)
			}
		}
		sorted := slices.SortedStableFunc(slices.Values(a.Results()), func(x, y affine.Expr) int {
			return slices.Compare(rows[x], rows[y])
		})
		return remap(rw, op, a.withResults(sorted), "its expressions are in order")
	},
}
