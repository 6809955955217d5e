package sccp

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A fact is what is known of a value that some execution defines: a constant, or nothing.
type fact struct {
	constant ir.Attr
	dialect  *ir.Dialect // which can make the constant
}

// An analysis finds the blocks that can run and the values that are constant in all of them. A value with no fact has
// not been reached yet; facts only go from there to a constant and on to nothing, so the analysis ends.
type analysis struct {
	rw      *rewrite.Rewriter
	facts   map[*ir.Value]fact
	live    map[*ir.Block]bool
	callees map[*ir.Op]*callee // by function
	called  map[*ir.Op]*callee // by call
	pending []*ir.Op
	queued  map[*ir.Op]bool // the ops that are pending
}

func analyze(rw *rewrite.Rewriter, root *ir.Op) *analysis {
	a := &analysis{
		rw: rw, facts: map[*ir.Value]fact{}, live: map[*ir.Block]bool{}, queued: map[*ir.Op]bool{},
		callees: map[*ir.Op]*callee{}, called: map[*ir.Op]*callee{},
	}
	if root.Has(ir.SymbolTable) {
		a.findCalls(root)
	}
	a.enterAll(root)
	for len(a.pending) > 0 {
		op := a.pending[0]
		a.pending = a.pending[1:]
		delete(a.queued, op)
		a.visit(op)
	}
	return a
}

// learn adds one more thing that v may be, and reports whether that is news.
func (a *analysis) learn(v *ir.Value, f fact) bool {
	old, reached := a.facts[v]
	if reached && (old.constant == nil || old.constant == f.constant) {
		return false
	}
	if reached {
		f = fact{}
	}
	a.facts[v] = f
	for use := range v.Uses() {
		a.revisit(use.Owner())
	}
	return true
}

func (a *analysis) revisit(op *ir.Op) {
	if !a.queued[op] && a.live[op.Block()] {
		a.pending = append(a.pending, op)
		a.queued[op] = true
	}
}

func (a *analysis) giveUp(values []*ir.Value) {
	for _, v := range values {
		a.learn(v, fact{})
	}
}

func (a *analysis) enter(b *ir.Block) {
	if !a.live[b] {
		a.live[b] = true
		for op := range b.Ops() {
			a.revisit(op)
		}
	}
}

// enterAll assumes that each of op's regions runs, with any arguments.
func (a *analysis) enterAll(op *ir.Op) {
	for _, r := range op.Regions() {
		if !r.Empty() {
			a.giveUp(r.Entry().Args())
			a.enter(r.Entry())
		}
	}
}

func (a *analysis) visit(op *ir.Op) {
	constants := make([]ir.Attr, op.NumOperands())
	for i := range constants {
		f, reached := a.facts[op.Operand(i)]
		// Around a cycle in a graph region, waiting for an operand would be for ever.
		if !reached && !op.ParentRegion().IsGraph() {
			return
		}
		constants[i] = f.constant
	}
	handsBack := op.Has(ir.ReturnLike) || op.Has(ir.Terminator) && len(op.Def().Parents) > 0
	switch {
	case op.NumSuccessors() > 0:
		a.giveUp(op.Results())
		a.branch(op, constants)
	case a.called[op] != nil:
		a.call(op, a.called[op])
	case op.Next() == nil && a.callees[op.Parent()] != nil:
		a.enterAll(op)
		a.giveUp(op.Results())
		a.leave(op, a.callees[op.Parent()])
	case op.Has(ir.FunctionLike) && a.callees[op] != nil && a.callees[op].closed:
	case ir.RegionFlow.Of(op.Def()) != nil:
		a.transfer(op, op, constants)
	case handsBack && ir.RegionFlow.Of(op.Parent().Def()) != nil:
		a.transfer(op.Parent(), op, constants)
	case len(op.Regions()) > 0:
		a.enterAll(op)
		a.giveUp(op.Results())
	default:
		a.evaluate(op, constants)
	}
}

func (a *analysis) branch(op *ir.Op, constants []ir.Attr) {
	taken := -1
	if op.Def().TakenSuccessor != nil {
		taken = op.Def().TakenSuccessor(op, constants)
	}
	for i, b := range op.Successors() {
		if taken >= 0 && i != taken {
			continue
		}
		a.enter(b)
		if !op.IsBranch() {
			a.giveUp(b.Args())
			continue
		}
		for j, v := range op.SuccessorOperands(i) {
			a.learn(b.Arg(j), a.facts[v])
		}
	}
}

func (a *analysis) transfer(op, from *ir.Op, constants []ir.Attr) {
	for _, t := range ir.RegionFlow.Of(op.Def())(op, from, constants) {
		arriving := op.Results()
		if t.To != nil {
			arriving = t.To.Entry().Args()
			a.enter(t.To.Entry())
		}
		for i, target := range t.Targets {
			arriving[target.Index()] = nil
			a.learn(target, a.facts[t.Sources[i].Value()])
		}
		a.giveUp(slices.DeleteFunc(arriving, func(v *ir.Value) bool { return v == nil }))
	}
}

func (a *analysis) evaluate(op *ir.Op, constants []ir.Attr) {
	if op.Def().Constant != nil {
		a.learn(op.Result(0), fact{ir.ConstantOf(op.Result(0)), op.Def().Dialect()})
		return
	}
	folded := a.rw.Evaluate(op, constants)
	for i, result := range op.Results() {
		switch {
		case folded == nil:
			a.learn(result, fact{})
		case folded[i].Value == nil:
			a.learn(result, fact{folded[i].Constant, op.Def().Dialect()})
		case slices.Contains(op.Operands(), folded[i].Value):
			a.learn(result, a.facts[folded[i].Value])
		default:
			// Nothing would bring the analysis back here if that value's fact changed.
			a.learn(result, fact{})
		}
	}
}
