package affine

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A run is a stretch of a linearize_index's indices that are consecutive results of a delinearize_index, by the same
// sizes.
type run struct {
	parts        *ir.Op
	index, first int // where it starts, among the indices and among the results
	length       int
}

func firstRun(op *ir.Op) (run, bool) {
	indices, sizes := op.Group("indices"), sizesOf(op)
	for i, index := range indices {
		r := run{parts: index.DefinedBy(DelinearizeIndex), index: i, first: index.Index(), length: 1}
		if r.parts == nil {
			continue
		}
		own := sizesOf(r.parts)[r.first:]
		if !own[0].Equal(sizes[i]) && (r.first > 0 || i > 0 && (!isDisjoint(op) || own[0] != unbounded)) {
			continue
		}
		for r.length < min(len(own), len(indices)-i) && indices[i+r.length] == r.parts.Result(r.first+r.length) &&
			own[r.length].Equal(sizes[i+r.length]) {
			r.length++
		}
		if r.length > 1 {
			return r, true
		}
	}
	return run{}, false
}

// product multiplies sizes, with an affine.apply if some are values.
func product(rw *rewrite.Rewriter, sizes mixed.List) mixed.Index {
	if sizes[0] == unbounded {
		return unbounded
	}
	var in inputs
	total := affine.Const(1)
	for _, size := range sizes {
		if n, known := size.Constant(); known {
			total = total.Mul(affine.Const(n))
		} else {
			total = total.Mul(in.add(size.Value, true, false))
		}
	}
	if n, known := total.Constant(); known && n > 0 {
		return mixed.Number(n)
	}
	return mixed.Dynamic(in.apply([]affine.Expr{total}).canonical().create(rw))
}

var undoneSplit = rewrite.Pattern{
	Name:    "CancelLinearizeOfDelinearizePortion",
	Summary: "Indices that are split and then joined by the same sizes need not be split.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		r, found := firstRun(op)
		if !found {
			return rw.Decline(
				"no two of its indices are consecutive results of an affine.delinearize_index with the same sizes")
		}
		indices, sizes := op.Group("indices"), sizesOf(op)
		if r.length == len(indices) && r.length == r.parts.NumResults() {
			return rw.Replace(op, r.parts.Named("linear"))
		}
		joinSizes := sizes[r.index:][:r.length]
		if r.length == r.parts.NumResults() {
			if bound := joinSizes[0]; bound.Value == nil || bound == sizesOf(r.parts)[0] {
				rw.Before(r.parts) // where mlir-opt puts it
			}
			sizes = slices.Replace(sizes, r.index, r.index+r.length, product(rw, joinSizes))
			rw.Before(op)
			return rw.Replace(op,
				join(rw, op, slices.Replace(indices, r.index, r.index+r.length, r.parts.Named("linear")), sizes))
		}
		// The outer bound that op promises may go to the split only if nothing else sees that.
		own := sizesOf(r.parts)
		splitSizes := slices.Clone(own[r.first:][:r.length])
		if bound := joinSizes[0]; bound == unbounded || bound.Value == nil && onlyUser(r.parts, op) {
			splitSizes[0] = bound
		}
		rw.Before(r.parts)
		size := product(rw, splitSizes)
		coarse := split(rw, r.parts.Named("linear"), slices.Replace(own, r.first, r.first+r.length, size))
		merged := coarse[r.first]
		fine := slices.Replace(coarse, r.first, r.first+1, split(rw, merged, splitSizes)...)
		rw.Before(op)
		if !splitSizes.Equal(joinSizes) {
			size = product(rw, joinSizes)
		}
		rw.Replace(op, join(rw, op, slices.Replace(indices, r.index, r.index+r.length, merged),
			slices.Replace(sizes, r.index, r.index+r.length, size)))
		return rw.Replace(r.parts, fine...)
	},
}

func onlyUser(op, user *ir.Op) bool {
	return !slices.ContainsFunc(op.Results(), func(v *ir.Value) bool {
		return slices.ContainsFunc(v.Users(), func(other *ir.Op) bool { return other != user })
	})
}

// rejoined replaces the sums that put together all results of the delinearize_index whose last is operand i by what it
// split, and reports whether there were any.
func (a application) rejoined(i int) (application, bool) {
	parts := a.operands[i].DefinedBy(DelinearizeIndex)
	if parts == nil || parts.NumOperands() > 1 || parts.NumResults() < 2 ||
		a.operands[i].Index() != parts.NumResults()-1 {
		return a, false
	}
	var terms []affine.Expr
	stride, symbol := int64(1), true
	for result, size := range slices.Backward(sizesOf(parts)) {
		at := slices.Index(a.operands, parts.Result(result))
		if at < 0 {
			return a, false
		}
		terms, symbol = append(terms, a.input(at).Mul(affine.Const(stride))), symbol && at >= a.NumDims()
		stride *= size.Static
	}
	in := a.inputs()
	whole, results := in.add(parts.Named("linear"), symbol, false), a.Results()
	for j, e := range results {
		results[j] = withSum(e, terms, whole)
	}
	return in.apply(results), !slices.Equal(results, a.Results())
}

// withSum puts whole in place of the terms, in each sum within e that has them all.
func withSum(e affine.Expr, terms []affine.Expr, whole affine.Expr) affine.Expr {
	if !e.IsBinary() {
		return e
	}
	if e.Kind() != affine.KindAdd {
		return affine.Binary(e.Kind(), withSum(e.LHS(), terms, whole), withSum(e.RHS(), terms, whole))
	}
	var all []affine.Expr
	for ; e.Kind() == affine.KindAdd; e = e.LHS() {
		all = append(all, withSum(e.RHS(), terms, whole))
	}
	all = append(all, withSum(e, terms, whole))
	rest := slices.Clone(all)
	for _, term := range terms {
		if at := slices.Index(rest, term); at >= 0 {
			rest = slices.Delete(rest, at, at+1)
		}
	}
	sum := affine.Const(0)
	if len(rest) == len(all)-len(terms) {
		sum, all = whole, rest
	}
	for _, term := range slices.Backward(all) {
		sum = sum.Add(term)
	}
	return sum
}
