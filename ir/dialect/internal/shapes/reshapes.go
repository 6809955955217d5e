package shapes

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A Reshapes is a dialect's ops that regroup dimensions, and what their shared rules need to know of it.
type Reshapes struct {
	Expand, Collapse, Cast *ir.OpDef
}

func hasLayout(values ...*ir.Value) bool {
	return slices.ContainsFunc(values, func(v *ir.Value) bool {
		t, ok := v.Type().(*ir.MemRefType)
		return ok && t.Layout != nil
	})
}

// Undone folds a reshape that changes nothing, or undoes the one before.
func (r Reshapes) Undone() rewrite.Fold {
	return rewrite.Fold{
		Name: "FoldReshape",
		Summary: "A reshape to the same type, or back to the type before the last, does nothing; one of a constant " +
			"is a constant.",
		Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
			source, result := op.Named("source"), Of(op.Result(0))
			if source.Type() == op.Type() {
				return f.Value(source)
			}
			if elements, ok := f.Constants[0].(*ir.DenseElements); ok && result.IsStatic() {
				return f.Constant(elements.Reshape(op.Type().(ir.ShapedType)))
			}
			inner := source.DefinedBy(r.Expand)
			if op.Is(r.Expand) {
				inner = source.DefinedBy(r.Collapse)
			}
			if inner == nil || inner.Named("source").Type() != op.Type() {
				return f.Decline("it does not undo a reshape from the same type")
			}
			groups := GroupsOf(op)
			if result.NumDynamic() > 1 && (groups.Attr() != GroupsOf(inner).Attr() ||
				op.Is(r.Expand) && groups.ambiguous(result.Shape)) {
				return f.Decline("with several dynamic sizes, equal types need not mean equal shapes")
			}
			return f.Value(inner.Named("source"))
		},
	}
}

// ambiguous reports whether some group has several dynamic sizes, so that their product does not give them.
func (g Groups) ambiguous(expanded []int64) bool {
	return slices.ContainsFunc(g, func(group []int64) bool {
		return (&ir.Shaped{Shape: expanded[group[0] : group[len(group)-1]+1]}).NumDynamic() > 1
	})
}

func (r Reshapes) collapse(rw *rewrite.Rewriter, source *ir.Value, t ir.Type, groups Groups) *ir.Value {
	return rw.Value(r.Collapse, t, []*ir.Value{source}, groups.Attr())
}

// Twice is the pattern that joins two reshapes of one direction.
func (r Reshapes) Twice() rewrite.Pattern {
	return rewrite.Pattern{
		Name:    "ComposeReassociativeReshapeOps",
		Summary: "Two expansions, or two collapses, become one.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			inner := op.Named("source").DefinedBy(op.Def())
			if inner == nil || hasLayout(inner.Named("source"), op.Named("source"), op.Result(0)) {
				return rw.Decline("%v is not a reshape in the same direction, without a layout", op.Named("source"))
			}
			coarse, fine := GroupsOf(op), GroupsOf(inner)
			if op.Is(r.Expand) {
				coarse, fine = fine, coarse
			}
			groups := make(Groups, len(coarse))
			for i, group := range coarse {
				for _, dim := range group {
					groups[i] = append(groups[i], fine[dim]...)
				}
			}
			if op.Is(r.Expand) {
				return rw.Replace(op,
					rw.Create(Expand(r.Expand, inner.Named("source"), op.Type(), groups, OutputShape(op))).Result(0))
			}
			return rw.Replace(op, r.collapse(rw, inner.Named("source"), op.Type(), groups))
		},
	}
}

// CollapseOfExpand is the pattern that replaces an expansion and a collapse by one of them, or by a cast.
func (r Reshapes) CollapseOfExpand() rewrite.Pattern {
	return rewrite.Pattern{
		Name:    "ComposeCollapseOfExpandOp",
		Summary: "An expansion followed by a collapse becomes one reshape, if one grouping refines the other.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			inner := op.Operand(0).DefinedBy(r.Expand)
			if inner == nil || hasLayout(inner.Named("source"), op.Operand(0), op.Result(0)) ||
				inner.Named("source").Type() == op.Type() {
				return rw.Decline("%v is not an expansion from another type, without a layout", op.Operand(0))
			}
			source, fine, coarse := inner.Named("source"), GroupsOf(op), GroupsOf(inner)
			collapses := len(coarse) > len(fine)
			if collapses {
				fine, coarse = coarse, fine
			}
			groups, ok := coarse.over(fine)
			switch {
			case !ok:
				return rw.Decline("the groups of the two reshapes overlap")
			case collapses && slices.Equal(groups.Collapse(Of(source).Shape), Of(op.Result(0)).Shape):
				return rw.Replace(op, r.collapse(rw, source, op.Type(), groups))
			case len(fine) == len(coarse) && ir.CompatibleShapes(source.Type(), op.Type()):
				return rw.Replace(op, CastTo(rw, r.Cast, source, op.Type()))
			}
			if collapses || !slices.Equal(groups.Collapse(Of(op.Result(0)).Shape), Of(source).Shape) {
				return rw.Decline("the types do not allow a single reshape")
			}
			sizes := fine.sizes(rw, OutputShape(inner))
			return rw.Replace(op, rw.Create(Expand(r.Expand, source, op.Type(), groups, sizes)).Result(0))
		},
	}
}

// over says which groups of fine make up each of g, where both group the same dimensions.
func (g Groups) over(fine Groups) (Groups, bool) {
	groups, next := make(Groups, len(g)), 0
	for i, group := range g {
		covered := 0
		for ; covered < len(group) && next < len(fine); next++ {
			groups[i], covered = append(groups[i], int64(next)), covered+len(fine[next])
		}
		if covered != len(group) {
			return nil, false
		}
	}
	return groups, true
}

// sizes returns the product of each group of sizes.
func (g Groups) sizes(rw *rewrite.Rewriter, expanded mixed.List) mixed.List {
	sizes := make(mixed.List, len(g))
	for i, group := range g {
		factors, static := expanded[group[0]:][:len(group)].Folded(0), int64(1)
		for _, factor := range factors {
			if factor.Value == nil {
				static *= factor.Static
			}
		}
		values := factors.Values()
		sizes[i] = mixed.Number(static)
		if len(values) == 0 {
			continue
		}
		product := values[0]
		for _, v := range values[1:] {
			product = arith.Binary(rw, arith.MulI, product, v)
		}
		if static != 1 {
			product = arith.Binary(rw, arith.MulI, product, sizes[i].Materialize(rw))
		}
		sizes[i] = mixed.Dynamic(product)
	}
	return sizes
}

// ExpandOfCollapse is the pattern that replaces a collapse and an expansion by one of them.
func (r Reshapes) ExpandOfCollapse() rewrite.Pattern {
	return rewrite.Pattern{
		Name:    "ComposeExpandOfCollapseOp",
		Summary: "A collapse followed by an expansion becomes one reshape, if the sizes line up.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			inner := op.Named("source").DefinedBy(r.Collapse)
			if inner == nil || hasLayout(inner.Operand(0), op.Named("source"), op.Result(0)) ||
				Of(inner.Operand(0)).Rank() == Of(op.Result(0)).Rank() {
				return rw.Decline("%v is not a collapse from another rank, without a layout", op.Named("source"))
			}
			source := inner.Operand(0)
			from, to := Of(source).Shape, Of(op.Result(0)).Shape
			if len(from) > len(to) {
				if groups, ok := regroup(from, to, GroupsOf(inner), GroupsOf(op)); ok {
					return rw.Replace(op, r.collapse(rw, source, op.Type(), groups))
				}
			} else if groups, ok := regroup(to, from, GroupsOf(op), GroupsOf(inner)); ok {
				return rw.Replace(op, rw.Create(Expand(r.Expand, source, op.Type(), groups, OutputShape(op))).Result(0))
			}
			return rw.Decline("the sizes before and after cannot be matched group by group")
		},
	}
}

// regroup finds how a long shape collapses to a short one, given how each collapses to a common third.
func regroup(long, short []int64, longGroups, shortGroups Groups) (groups Groups, ok bool) {
	if len(longGroups) == 0 {
		all := make([]int64, len(long))
		for i := range all {
			all[i] = int64(i)
		}
		return matchSizes(long, all, short)
	}
	for i, dims := range longGroups {
		wanted := short[shortGroups[i][0] : shortGroups[i][len(shortGroups[i])-1]+1]
		part, ok := matchSizes(long, dims, wanted)
		if !ok {
			return nil, false
		}
		groups = append(groups, part...)
	}
	return groups, true
}

// matchSizes groups dims of a shape so that they multiply to the wanted sizes. One dynamic size takes up the slack.
func matchSizes(shape, dims, wanted []int64) (Groups, bool) {
	groups, all := make(Groups, len(wanted)), dims
	dynamic := slices.Index(wanted, ir.Dynamic)
	take := func(i int, fromEnd bool) {
		for product := int64(1); len(dims) > 0 && (groups[i] == nil || product != wanted[i] && product != ir.Dynamic); {
			dim := dims[0]
			if fromEnd {
				dim, dims = dims[len(dims)-1], dims[:len(dims)-1]
			} else {
				dims = dims[1:]
			}
			groups[i], product = append(groups[i], dim), Mul(product, shape[dim])
		}
		slices.Sort(groups[i])
	}
	for i := 0; i < len(wanted) && i != dynamic; i++ {
		take(i, false)
	}
	for i := len(wanted) - 1; dynamic >= 0 && i > dynamic; i-- {
		take(i, true)
	}
	if rest := dynamic; len(wanted) > 0 {
		if rest < 0 {
			rest = len(wanted) - 1
		}
		groups[rest] = append(groups[rest], dims...)
	}
	empty := slices.ContainsFunc(groups, func(group []int64) bool { return group == nil })
	return groups, !empty && len(all) >= len(wanted) && (&ir.Shaped{Shape: wanted}).NumDynamic() <= 1 &&
		slices.Equal(groups.Collapse(shape), wanted)
}
