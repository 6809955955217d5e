package rewrite

import "github.com/irexplorer/irexplorer/ir"

// Simplification says how far the [Greedy] driver goes.
type Simplification uint8

// The levels of simplification.
const (
	// Aggressive also merges identical blocks, and drops arguments that always get the same value.
	Aggressive Simplification = iota
	// Normal erases unreachable blocks, and ops and block arguments that nothing live needs.
	Normal
	// Disabled does nothing.
	Disabled
)

var (
	eraseUnreachableBlocks = Step{
		Kind: KindSimplify, Name: "EraseUnreachableBlocks",
		Summary: "No path from the entry leads to these blocks, so they go.",
	}
	eraseDeadArgument = Step{
		Kind: KindSimplify, Name: "EraseDeadArgument",
		Summary: "Nothing uses a block argument, so it goes, with the values that branches pass to it.",
	}
	eraseDeadCycle = Step{
		Kind: KindSimplify, Name: "EraseDeadCycle",
		Summary: "These values only feed each other, or are unused among very many block arguments, so they all go " +
			"at once.",
	}
	mergeIdenticalBlocks = Step{
		Kind: KindSimplify, Name: "MergeIdenticalBlocks",
		Summary: "Blocks that do the same become one, and the values in which they differ become its arguments.",
	}
	dropRedundantArgument = Step{
		Kind: KindSimplify, Name: "DropRedundantArgument",
		Summary: "Every branch passes the same value for a block argument, so that value takes its place.",
	}
)

// DriverRules lists what the driver does besides folds and patterns. Only names, summaries and kinds are set.
func DriverRules() []*Pattern {
	rules := []*Pattern{EraseDead}
	for _, s := range [...]Step{
		hoistConstant, mergeConstant, eraseUnreachableBlocks, eraseDeadArgument, eraseDeadCycle,
		mergeIdenticalBlocks, dropRedundantArgument,
	} {
		rules = append(rules, &Pattern{Name: s.Name, Summary: s.Summary, Kind: s.Kind})
	}
	return rules
}

// simplifyRegion tidies a region and those within it, each change as a step, and reports whether there was any.
func (rw *Rewriter) simplifyRegion(r *ir.Region, level Simplification) bool {
	if level == Disabled || isTidy(r) {
		return false
	}
	changed := rw.eraseUnreachable(r)
	changed = rw.eraseDeadValues(r) || changed
	if level == Aggressive {
		changed = eachGraph(r, rw.mergeBlocks) || changed
		changed = eachGraph(r, rw.dropRedundantArguments) || changed
	}
	return changed
}

// isTidy finds in one walk that there is nothing to simplify: with no branch and no cycle, whatever is dead ends in an
// op that is unused.
func isTidy(r *ir.Region) bool {
	for op := range r.PreOrder() {
		if !op.Block().IsEntry() || MayBeInCycle(op) || ir.IsTriviallyDead(op) {
			return false
		}
	}
	return true
}

// eachGraph simplifies r and the regions within it, if they have several blocks.
func eachGraph(r *ir.Region, simplify func(*ir.Region) bool) bool {
	changed := r.Entry() != r.Last() && simplify(r)
	for b := r.Entry(); b != nil; b = b.Next() {
		for op := b.First(); op != nil; op = op.Next() {
			for _, inner := range op.Regions() {
				changed = eachGraph(inner, simplify) || changed
			}
		}
	}
	return changed
}

func (rw *Rewriter) eraseUnreachable(r *ir.Region) bool {
	return eachGraph(r, func(r *ir.Region) bool {
		tree := ir.NewDomTree(r)
		var unreachable []*ir.Block
		for b := range r.Blocks() {
			if !tree.Reachable(b) {
				unreachable = append(unreachable, b)
			}
		}
		return len(unreachable) > 0 && rw.Do(eraseUnreachableBlocks.about(r.Parent()), func() {
			for _, b := range unreachable {
				rw.EraseBlock(b)
			}
		})
	})
}

// passedBy returns the operand of a branch that an edge passes to a block argument.
func passedBy(edge *ir.Edge, arg *ir.Value) *ir.Value {
	start, _ := edge.From().SuccessorRange(edge.Index())
	return edge.From().Operand(start + arg.Index())
}

// onlyBranchesLeadTo reports whether every edge into b says what it passes.
func onlyBranchesLeadTo(b *ir.Block) bool {
	for edge := range b.Edges() {
		if !edge.From().IsBranch() {
			return false
		}
	}
	return true
}

// eraseArgument removes a block argument and what each branch passes to it.
func (rw *Rewriter) eraseArgument(arg *ir.Value) {
	for edge := range arg.Block().Edges() {
		rw.Modify(edge.From(), func() { edge.From().SpliceSuccessorOperands(edge.Index(), arg.Index(), 1, nil) })
	}
	rw.EraseArgs(arg.Block(), func(other *ir.Value) bool { return other == arg })
}

func (rw *Rewriter) dropRedundantArguments(r *ir.Region) (changed bool) {
	for b := range r.Blocks() {
		if !onlyBranchesLeadTo(b) {
			continue
		}
		for _, arg := range b.Args() {
			if common := commonValue(arg); common != nil {
				changed = rw.Do(dropRedundantArgument.about(b.First()), func() {
					rw.ReplaceUses(arg, common)
					rw.eraseArgument(arg)
				}) || changed
			}
		}
	}
	return changed
}

// commonValue returns the one value that all branches pass to arg, or nil.
func commonValue(arg *ir.Value) (common *ir.Value) {
	for edge := range arg.Block().Edges() {
		v := passedBy(edge, arg)
		if v == arg || v.Op() == edge.From() || common != nil && v != common {
			return nil
		}
		common = v
	}
	return common
}
