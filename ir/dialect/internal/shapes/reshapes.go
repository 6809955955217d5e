package shapes

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A Reshapes is a dialect's ops that regroup dimensions, and what their shared rules need to know of it.
type Reshapes struct {
	Expand, Collapse, Cast *ir.OpDef
}

// haveLayout reports whether a memref before, between or after two reshapes has a layout.
func haveLayout(op, inner *ir.Op) bool {
	return slices.ContainsFunc([]ir.Type{inner.Named("source").Type(), inner.Type(), op.Type()}, func(t ir.Type) bool {
		memref, ok := t.(*ir.MemRefType)
		return ok && memref.Layout != nil
	})
}

// ExpandRules attaches the rules that every expansion has, and then those given.
func (r Reshapes) ExpandRules(own ...rewrite.Pattern) ir.Attachment {
	shared := rules.After(r.Collapse).Pattern("ComposeExpandOfCollapseOp",
		"A collapse followed by an expansion becomes one reshape, if the sizes line up.", r.expandOfCollapse)
	return r.rules(shared, own)
}

// CollapseRules attaches the rules that every collapse has, and then those given.
func (r Reshapes) CollapseRules(own ...rewrite.Pattern) ir.Attachment {
	shared := rules.After(r.Expand).Pattern("ComposeCollapseOfExpandOp",
		"An expansion followed by a collapse becomes one reshape, if one grouping refines the other.",
		r.collapseOfExpand)
	return r.rules(shared, own)
}

func (r Reshapes) rules(ofOpposite rewrite.Pattern, own []rewrite.Pattern) ir.Attachment {
	undone := rewrite.Fold{
		Name: "FoldReshape", Apply: r.undone,
		Summary: "A reshape to the same type, or back to the type before the last, does nothing; one of a constant " +
			"is a constant.",
	}
	twice := rules.Twice.Pattern("ComposeReassociativeReshapeOps", "Two expansions, or two collapses, become one.",
		r.twice)
	return func(def *ir.OpDef) {
		def.Attach(rewrite.Folds(undone), rewrite.Patterns(twice, ofOpposite), rewrite.Patterns(own...))
	}
}

func (r Reshapes) undone(f *rewrite.Folding, op *ir.Op) rewrite.Result {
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
}

// ambiguous reports whether some group has several dynamic sizes, so that their product does not give them.
func (g Groups) ambiguous(expanded []int64) bool {
	return slices.ContainsFunc(g, func(group []int64) bool {
		return (&ir.Shaped{Shape: expanded[group[0] : group[len(group)-1]+1]}).NumDynamic() > 1
	})
}

// collapse replaces op by a collapse of source.
func (r Reshapes) collapse(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value, groups Groups) rewrite.Result {
	return rw.Replace(op, rw.Value(r.Collapse, op.Type(), []*ir.Value{source}, groups.Attr()))
}

// twice joins two reshapes of one direction.
func (r Reshapes) twice(rw *rewrite.Rewriter, op, inner *ir.Op) rewrite.Result {
	if haveLayout(op, inner) {
		return rw.Decline("one of the buffers has a layout")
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
		return rw.Replace(op, Expand(rw, r.Expand, inner.Named("source"), op.Type(), groups, OutputShape(op)))
	}
	return r.collapse(rw, op, inner.Named("source"), groups)
}

// collapseOfExpand replaces an expansion and a collapse by one of them, or by a cast.
func (r Reshapes) collapseOfExpand(rw *rewrite.Rewriter, op, inner *ir.Op) rewrite.Result {
	source, fine, coarse := inner.Named("source"), GroupsOf(op), GroupsOf(inner)
	if haveLayout(op, inner) || source.Type() == op.Type() {
		return rw.Decline("%v is not an expansion from another type, without a layout", op.Operand(0))
	}
	collapses := len(coarse) > len(fine)
	if collapses {
		fine, coarse = coarse, fine
	}
	groups, ok := coarse.over(fine)
	switch {
	case !ok:
		return rw.Decline("the groups of the two reshapes overlap")
	case collapses && slices.Equal(groups.Collapse(Of(source).Shape), Of(op.Result(0)).Shape):
		return r.collapse(rw, op, source, groups)
	case len(fine) == len(coarse) && ir.CompatibleShapes(source.Type(), op.Type()):
		return rw.Replace(op, CastTo(rw, r.Cast, source, op.Type()))
	case collapses || !slices.Equal(groups.Collapse(Of(op.Result(0)).Shape), Of(source).Shape):
		return rw.Decline("the types do not allow a single reshape")
	}
	return rw.Replace(op, Expand(rw, r.Expand, source, op.Type(), groups, fine.sizes(rw, OutputShape(inner))))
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

// expandOfCollapse replaces a collapse and an expansion by one of them.
func (r Reshapes) expandOfCollapse(rw *rewrite.Rewriter, op, inner *ir.Op) rewrite.Result {
	source := inner.Operand(0)
	from, to := Of(source).Shape, Of(op.Result(0)).Shape
	if haveLayout(op, inner) || len(from) == len(to) {
		return rw.Decline("%v is not a collapse from another rank, without a layout", op.Named("source"))
	}
	if len(from) > len(to) {
		if groups, ok := regroup(from, to, GroupsOf(inner), GroupsOf(op)); ok {
			return r.collapse(rw, op, source, groups)
		}
	} else if groups, ok := regroup(to, from, GroupsOf(op), GroupsOf(inner)); ok {
		return rw.Replace(op, Expand(rw, r.Expand, source, op.Type(), groups, OutputShape(op)))
	}
	return rw.Decline("the sizes before and after cannot be matched group by group")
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
