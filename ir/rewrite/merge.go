package rewrite

import (
	"hash/maphash"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// Alike reports whether two ops differ at most in their operands' values, their successors, their regions'
// contents and their locations.
func Alike(a, b *ir.Op) bool {
	if a.Name() != b.Name() || a.NumOperands() != b.NumOperands() || a.NumResults() != b.NumResults() ||
		a.NumSuccessors() != b.NumSuccessors() || len(a.Regions()) != len(b.Regions()) ||
		a.Properties() != b.Properties() || !slices.Equal(a.Attrs(), b.Attrs()) {
		return false
	}
	for i := range a.NumResults() {
		if a.Result(i).Type() != b.Result(i).Type() {
			return false
		}
	}
	return true
}

// mergeBlocks merges blocks that hold the same ops and lead to the same successors, until none are left.
func (rw *Rewriter) mergeBlocks(r *ir.Region) (changed bool) {
	for again := true; again; changed = changed || again {
		again = false
		for _, cluster := range identicalBlocks(r) {
			again = len(cluster) > 1 && rw.mergeCluster(cluster) || again
		}
	}
	return changed
}

func identicalBlocks(r *ir.Region) [][]*ir.Block {
	var clusters [][]*ir.Block
	candidates := map[uint64][]int{}
	seed := maphash.MakeSeed()
	for b := r.Entry().Next(); b != nil; b = b.Next() {
		if !selfContained(b) {
			continue
		}
		sum := hashBlock(seed, b)
		at := slices.IndexFunc(candidates[sum], func(i int) bool { return sameShape(clusters[i][0], b) })
		if at >= 0 {
			clusters[candidates[sum][at]] = append(clusters[candidates[sum][at]], b)
		} else {
			candidates[sum], clusters = append(candidates[sum], len(clusters)), append(clusters, []*ir.Block{b})
		}
	}
	return clusters
}

func hashBlock(seed maphash.Seed, b *ir.Block) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	for op := range b.Ops() {
		h.WriteString(op.Name())
		for _, attr := range op.Attrs() {
			maphash.WriteComparable(&h, attr)
		}
	}
	for _, successor := range b.Successors() {
		maphash.WriteComparable(&h, successor)
	}
	return h.Sum64()
}

// selfContained reports whether b holds no other block, and its values are used only within it.
func selfContained(b *ir.Block) bool {
	values := b.Args()
	for op := range b.Ops() {
		if slices.ContainsFunc(op.Regions(), func(r *ir.Region) bool { return !r.Empty() }) {
			return false
		}
		values = append(values, op.Results()...)
	}
	for _, v := range values {
		for use := range v.Uses() {
			if use.Owner().Block() != b {
				return false
			}
		}
	}
	return true
}

// sameShape reports whether two blocks differ only in values from outside them.
func sameShape(a, b *ir.Block) bool {
	if !slices.Equal(ir.TypesOf(a.Args()), ir.TypesOf(b.Args())) || !slices.Equal(a.Successors(), b.Successors()) {
		return false
	}
	var twins ir.Mapping
	twins.MapAll(a.Args(), b.Args())
	x, y := a.First(), b.First()
	for ; x != nil && y != nil && Alike(x, y); x, y = x.Next(), y.Next() {
		for i := range x.NumOperands() {
			v, w := x.Operand(i), y.Operand(i)
			passable := v.Type() == w.Type() && passableTo(a, v) && passableTo(b, w)
			if twins.Lookup(v) != w && !passable {
				return false
			}
		}
		twins.MapAll(x.Results(), y.Results())
	}
	return x == nil && y == nil
}

// passableTo reports whether the branches to b could pass it v.
func passableTo(b *ir.Block, v *ir.Value) bool {
	return v.Block() != b && (v.Op() == nil || !slices.Contains(v.Op().Successors(), b))
}

// A difference is an operand at which the blocks of a cluster disagree.
type difference struct {
	use    *ir.Use     // in the first block
	values []*ir.Value // by block
}

func differences(cluster []*ir.Block) []difference {
	var all []difference
	ops := make([]*ir.Op, len(cluster))
	for i, b := range cluster {
		ops[i] = b.First()
	}
	for ops[0] != nil {
		for operand := range ops[0].NumOperands() {
			values := make([]*ir.Value, len(ops))
			for i, op := range ops {
				values[i] = op.Operand(operand)
			}
			if values[0].Block() != cluster[0] && slices.ContainsFunc(values, func(v *ir.Value) bool {
				return v != values[0]
			}) {
				all = append(all, difference{ops[0].Use(operand), values})
			}
		}
		for i, op := range ops {
			ops[i] = op.Next()
		}
	}
	return all
}

func (rw *Rewriter) mergeCluster(cluster []*ir.Block) bool {
	leader := cluster[0]
	// An earlier merge may have changed these blocks' branches.
	if slices.ContainsFunc(cluster[1:], func(b *ir.Block) bool { return !sameShape(leader, b) }) {
		return false
	}
	differing := differences(cluster)
	cannotPass := func(b *ir.Block) bool { return !onlyBranchesLeadTo(b) }
	if len(differing) > 0 && slices.ContainsFunc(cluster, cannotPass) {
		return false
	}
	return rw.Do(mergeIdenticalBlocks.about(leader.First()), func() {
		passed := rw.parameterize(leader, differing)
		for i, b := range cluster {
			for edge := range b.Edges() {
				redirect(rw, edge, leader, passed, i)
			}
		}
		for _, b := range cluster[1:] {
			rw.EraseBlock(b)
		}
	})
}

// parameterize gives the leader an argument for each distinct difference, and returns those.
func (rw *Rewriter) parameterize(leader *ir.Block, differing []difference) (distinct []difference) {
	first := leader.NumArgs()
	for _, d := range differing {
		at := slices.IndexFunc(distinct, func(other difference) bool { return slices.Equal(other.values, d.values) })
		if at < 0 {
			at, distinct = len(distinct), append(distinct, d)
			rw.AddArg(leader, d.values[0].Type(), d.values[0].Loc())
		}
		rw.SetOperand(d.use.Owner(), d.use.Index(), leader.Arg(first+at))
	}
	return distinct
}

// redirect makes an edge into block i of a cluster lead to the leader, with that block's side of each difference.
func redirect(rw *Rewriter, edge *ir.Edge, leader *ir.Block, passed []difference, i int) {
	branch := edge.From()
	rw.Modify(branch, func() {
		for _, d := range passed {
			_, n := branch.SuccessorRange(edge.Index())
			branch.SpliceSuccessorOperands(edge.Index(), n, 0, d.values[i:i+1])
		}
		if branch.Successor(edge.Index()) != leader {
			branch.SetSuccessor(edge.Index(), leader)
		}
	})
}
