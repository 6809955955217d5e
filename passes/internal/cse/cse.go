// Package cse holds --cse, which replaces an op by an equal one that dominates it.
//
// It walks each region's dominator tree with a table of the ops seen on the way down. An op that reads memory is
// replaced only within its block, with no possible write in between.
package cse

import (
	"hash/maphash"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// Pass is --cse.
var Pass = &pass.Pass{
	Name:     "cse",
	Summary:  "Replaces each op by an earlier one that computes the same, and erases dead ops on the way.",
	Patterns: func(*ir.Registry) []*rewrite.Pattern { return rules },
	New: pass.Always(pass.Instance{
		Local: true, Run: run, Rules: func(*ir.Op) []*rewrite.Pattern { return rules },
	}),
}

var rules = []*rewrite.Pattern{rewrite.EraseDead, reuseEarlier}

var reuseEarlier = &rewrite.Pattern{
	Kind: rewrite.KindCSE, Name: "CommonSubexpression", Apply: replaceOne,
	Summary: "An earlier op computes the same from the same operands, so its results are used instead.",
}

func run(env *pass.Env, op *ir.Op) error {
	newTable(env.Rewriter).regions(op)
	return nil
}

// A table holds the ops that dominate the one being visited.
type table struct {
	rw      *rewrite.Rewriter
	seed    maphash.Seed
	newest  map[uint64]int // by hash, the position in entries plus one
	entries []entry
	// writes counts the blocks entered and the possible writes passed; reads are equal only if it did not change.
	writes int
}

type entry struct {
	op     *ir.Op
	hash   uint64
	older  int
	writes int
}

func newTable(rw *rewrite.Rewriter) *table {
	return &table{rw: rw, seed: maphash.MakeSeed(), newest: map[uint64]int{}}
}

func (t *table) forget(size int) {
	for _, e := range slices.Backward(t.entries[size:]) {
		t.newest[e.hash] = e.older
	}
	t.entries = t.entries[:size]
}

func (t *table) regions(op *ir.Op) {
	outer := len(t.entries)
	for _, r := range op.Regions() {
		switch {
		case r.HasOneBlock():
			t.block(r.Entry())
		case !r.Empty():
			t.subtree(ir.NewDomTree(r), r.Entry())
		}
		t.forget(outer)
	}
}

func (t *table) subtree(tree *ir.DomTree, b *ir.Block) {
	outer := len(t.entries)
	t.block(b)
	for _, child := range tree.Children(b) {
		t.subtree(tree, child)
	}
	t.forget(outer)
}

func (t *table) block(b *ir.Block) {
	writes := t.nextEpoch()
	for op := range b.Ops() {
		switch {
		case len(op.Regions()) == 0:
		case sealsRegions(op):
			newTable(t.rw).regions(op)
		default:
			t.regions(op)
		}
		if ir.IsTriviallyDead(op) && t.rw.Try(rewrite.EraseDead, op).OK() {
			continue
		}
		if obstacle(op) == "" {
			t.visit(op, writes)
		} else if mayWrite(op) {
			writes = t.nextEpoch()
		}
	}
}

func (t *table) nextEpoch() int {
	t.writes++
	return t.writes
}

func sealsRegions(op *ir.Op) bool {
	return op.Def().Traits&(ir.IsolatedFromAbove|ir.Predicating|ir.Unregistered) != 0
}

func (t *table) visit(op *ir.Op, writes int) {
	hash := t.hash(op)
	for i := t.newest[hash]; i > 0; i = t.entries[i-1].older {
		e := t.entries[i-1]
		if !equivalent(e.op, op) {
			continue
		}
		if e.writes != writes && !ir.IsEffectFree(op) {
			break
		}
		t.rw.Do(reuseEarlier.On(op), func() { replace(t.rw, op, e.op) })
		return
	}
	t.entries = append(t.entries, entry{op, hash, t.newest[hash], writes})
	t.newest[hash] = len(t.entries)
}

// hash tells apart what op computes, in its regions too. It does not depend on the order of the operands.
func (t *table) hash(op *ir.Op) uint64 {
	sum := t.hashOne(op, op)
	for _, r := range op.Regions() {
		for inner := range r.PreOrder() {
			sum = sum*31 + t.hashOne(inner, op)
		}
	}
	return sum
}

// hashOne leaves out the operands that outer defines, since an equal op has its own.
func (t *table) hashOne(op, outer *ir.Op) uint64 {
	sum := maphash.Comparable(t.seed, op.Def())
	if op.NumResults() > 0 {
		sum += maphash.Comparable(t.seed, op.Result(0).Type())
	}
	for i := range op.NumOperands() {
		if v := op.Operand(i); op == outer || !outer.Defines(v) {
			sum += maphash.Comparable(t.seed, v)
		}
	}
	for _, attr := range op.Attrs() {
		sum += maphash.Comparable(t.seed, attr.Value)
	}
	return sum
}

func replace(rw *rewrite.Rewriter, op, with *ir.Op) {
	if with.Loc() == ir.Unknown && op.Loc() != ir.Unknown {
		rw.Modify(with, func() { with.SetLoc(op.Loc()) })
	}
	rw.Replace(op, with.Results()...)
}

// obstacle says why op can never be replaced by another, or returns "".
func obstacle(op *ir.Op) string {
	if op.Has(ir.Terminator) {
		return "it ends its block"
	}
	if slices.ContainsFunc(op.Regions(), func(r *ir.Region) bool { return r.Entry() != r.Last() }) {
		return "it has a region with several blocks"
	}
	if ir.IsEffectFree(op) {
		return ""
	}
	effects, known := ir.Effects(op)
	if !known || op.Has(ir.RecursiveEffects) ||
		slices.ContainsFunc(effects, func(e ir.Effect) bool { return e.Kind != ir.Reads }) {
		return "it may do more to memory than read it, so each copy counts"
	}
	return ""
}

func mayWrite(op *ir.Op) bool {
	effects, known := ir.Effects(op)
	return !known || slices.ContainsFunc(effects, func(e ir.Effect) bool { return e.Kind&ir.Writes != 0 })
}

// replaceOne does for a single op what the pass does for all, by searching backwards from it.
func replaceOne(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	if reason := obstacle(op); reason != "" {
		return rw.Decline("%s", reason)
	}
	reads := !ir.IsEffectFree(op)
	var dominance ir.Dominance
	for b, earlier := op.Block(), op.Prev(); ; {
		for ; earlier != nil; earlier = earlier.Prev() {
			if equivalent(earlier, op) {
				replace(rw, op, earlier)
				return rewrite.Applied
			}
			if reads && mayWrite(earlier) {
				return rw.Decline("it reads memory, and no equal read comes after %v, which may write it", earlier)
			}
		}
		switch owner := b.Parent(); {
		case reads:
			return rw.Decline("it reads memory, and no equal read comes before it in its block")
		case !b.IsEntry() && dominance.Tree(b.Region()).Reachable(b):
			b = dominance.Tree(b.Region()).Idom(b)
			earlier = b.Last()
		case sealsRegions(owner) || owner.Block() == nil:
			return rw.Decline("no op that always runs before it computes the same from the same operands")
		default:
			b, earlier = owner.Block(), owner.Prev()
		}
	}
}
