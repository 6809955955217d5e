// Package sccp holds --sccp, sparse conditional constant propagation (Wegman and Zadeck, "Constant Propagation with
// Conditional Branches", 1991), and --symbol-dce, which erases the symbols that nothing needs.
//
// Unlike folding, SCCP assumes the best: a block does not run and a value is constant until that is disproved, so it
// sees through loops and branches. On a module it also follows calls: results come back from any function with a
// body, and arguments reach a private one that is only ever called.
package sccp

import (
	"cmp"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// Pass is --sccp.
var Pass = &pass.Pass{
	Name:     "sccp",
	Summary:  "Finds the values that are constant on every path that can be taken, and replaces them.",
	Patterns: func(*ir.Registry) []*rewrite.Pattern { return rules },
	New:      pass.Always(pass.Instance{Run: run, Rules: func(*ir.Op) []*rewrite.Pattern { return rules }}),
}

var propagate = &rewrite.Pattern{
	Kind: rewrite.KindFold, Name: "PropagateConstant",
	Summary: "On every path that can be taken the value is the same constant, which takes its place.",
}

var rules = []*rewrite.Pattern{
	{Name: propagate.Name, Summary: propagate.Summary, Kind: propagate.Kind, Apply: propagateOne},
}

// propagateOne does for a single op what the pass does for all.
func propagateOne(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	scope := cmp.Or(op.Enclosing(ir.SymbolTable), op.Enclosing(ir.IsolatedFromAbove))
	r := replacer{analyze(rw, scope), rewrite.NewFolder(rw)}
	isUsedConstant := func(v *ir.Value) bool { return !v.Unused() && r.isConstant(v) }
	switch {
	case op.Def().Constant != nil:
		return rw.Decline("it is a constant already")
	case !r.live[op.Block()]:
		return rw.Decline("no path that can be taken leads to it")
	case !ir.IsRemovable(op) && !slices.ContainsFunc(op.Results(), isUsedConstant):
		return rw.Decline("none of its results that are used is the same constant on every path")
	case !r.replaceResults(op):
		return rw.Decline("none of its results is the same constant on every path")
	}
	return rewrite.Applied
}

type replacer struct {
	*analysis
	folder *rewrite.Folder
}

func run(env *pass.Env, root *ir.Op) error {
	replacer{analyze(env.Rewriter, root), rewrite.NewFolder(env.Rewriter)}.regions(root)
	return nil
}

func (r replacer) regions(owner *ir.Op) {
	for _, region := range owner.Regions() {
		for b := range region.Blocks() {
			if r.live[b] {
				r.block(b)
			}
		}
	}
}

func (r replacer) block(b *ir.Block) {
	for op := range b.Ops() {
		if op.Def().Constant != nil {
			r.folder.InsertKnownConstant(op, nil)
			continue
		}
		r.replaceResults(op)
		if !op.Erased() {
			r.regions(op)
		}
	}
	for _, arg := range b.Args() {
		if r.isConstant(arg) {
			r.rw.Do(propagate.On(b.Parent()), func() { r.replace(arg) })
		}
	}
}

func (r replacer) isConstant(v *ir.Value) bool {
	f := r.facts[v]
	return f.constant != nil && f.dialect.Materialize != nil && f.dialect.Materialize(f.constant, v.Type()) != nil
}

func (r replacer) replace(v *ir.Value) {
	f := r.facts[v]
	r.rw.ReplaceUses(v, r.folder.GetOrCreateConstant(v.Block(), f.dialect, f.constant, v.Type()))
}

// replaceResults replaces those of op's results that are constant, and erases op if that leaves it dead.
func (r replacer) replaceResults(op *ir.Op) bool {
	known := slices.DeleteFunc(op.Results(), func(v *ir.Value) bool { return !r.isConstant(v) })
	return len(known) > 0 && r.rw.Do(propagate.On(op), func() {
		for _, v := range known {
			r.replace(v)
		}
		if len(known) == op.NumResults() && ir.IsRemovable(op) {
			r.rw.Erase(op)
		}
	})
}
