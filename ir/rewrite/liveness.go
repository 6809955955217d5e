package rewrite

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// liveness finds the ops and block arguments that no op with an effect depends on. Unlike a check for unused
// results, it sees through cycles: all is dead until proved live.
type liveness struct {
	ops     []*ir.Op           // those that could be erased, in post-order
	args    []*ir.Value        // likewise
	dead    map[*ir.Value]bool // which of args are not proved live
	pending []*ir.Value
}

// suspect is the Scratch of an op that is not yet proved live.
const suspect = -2

func (rw *Rewriter) eraseDeadValues(r *ir.Region) bool {
	l := liveness{dead: map[*ir.Value]bool{}}
	var roots []*ir.Op
	for op := range r.PostOrder() {
		if b := op.Block(); op.Prev() == nil && !b.IsEntry() && onlyBranchesLeadTo(b) {
			for _, arg := range b.Args() {
				l.args, l.dead[arg] = append(l.args, arg), true
			}
		}
		if ir.IsRemovable(op) {
			op.Scratch, l.ops = suspect, append(l.ops, op)
		} else {
			roots = append(roots, op)
		}
	}
	for _, op := range roots {
		l.needOperands(op)
		l.propagate()
	}
	l.ops = slices.DeleteFunc(l.ops, func(op *ir.Op) bool { return op.Scratch != suspect })
	l.args = slices.DeleteFunc(l.args, func(arg *ir.Value) bool { return !l.dead[arg] })
	for _, op := range l.ops {
		op.Scratch = 0
	}
	changed := l.eraseUnused(rw)
	return l.eraseCycles(rw, r) || changed
}

// needOperands makes op's operands live, but for those that it only passes to arguments that may be dead.
func (l *liveness) needOperands(op *ir.Op) {
	if op.NumSuccessors() == 0 || !op.IsBranch() {
		for i := range op.NumOperands() {
			l.need(op.Operand(i))
		}
		return
	}
	operands := op.Operands()
	for i, target := range op.Successors() {
		start, n := op.SuccessorRange(i)
		for j := range n {
			if l.dead[target.Arg(j)] {
				operands[start+j] = nil
			}
		}
	}
	for _, v := range operands {
		if v != nil {
			l.need(v)
		}
	}
}

func (l *liveness) need(v *ir.Value) {
	switch op := v.Op(); {
	case op != nil && op.Scratch == suspect:
		op.Scratch = 0
	case op == nil && l.dead[v]:
		delete(l.dead, v)
	default:
		return
	}
	l.pending = append(l.pending, v)
}

func (l *liveness) propagate() {
	for len(l.pending) > 0 {
		v := l.pending[len(l.pending)-1]
		l.pending = l.pending[:len(l.pending)-1]
		if v.Op() != nil {
			l.needOperands(v.Op())
			continue
		}
		for edge := range v.Block().Edges() {
			l.need(passedBy(edge, v))
		}
	}
}

// eraseUnused erases what is dead one step at a time, users first, as far as that leaves valid IR.
func (l *liveness) eraseUnused(rw *Rewriter) (changed bool) {
	deadOps := map[*ir.Op]bool{}
	ops, args := slices.Clone(l.ops), slices.Clone(l.args)
	for _, op := range ops {
		deadOps[op] = true
	}
	revisit := func(v *ir.Value) {
		if deadOps[v.Op()] {
			ops = append(ops, v.Op())
		} else if l.dead[v] {
			args = append(args, v)
		}
	}
	for len(ops)+len(args) > 0 {
		if last := len(ops) - 1; last >= 0 {
			op := ops[last]
			ops = ops[:last]
			if !op.Erased() && op.Unused() {
				operands := op.Operands()
				if rw.Try(EraseDead, op).OK() {
					changed = true
					for _, v := range operands {
						revisit(v)
					}
				}
			}
			continue
		}
		arg := args[len(args)-1]
		args = args[:len(args)-1]
		if exists(arg) && arg.Unused() && !isCrowded(arg.Block()) {
			changed = rw.Do(eraseDeadArgument.about(arg.Block().First()), func() {
				for edge := range arg.Block().Edges() {
					revisit(passedBy(edge, arg))
				}
				rw.eraseArgument(arg)
			}) || changed
		}
	}
	return changed
}

// mostSingleSteps is how many arguments a block, or successors a branch, may have for dead ones to go one at a time.
const mostSingleSteps = 64

// isCrowded reports whether erasing one of b's arguments means changing a long list.
func isCrowded(b *ir.Block) bool {
	crowded := b.NumArgs() > mostSingleSteps
	for edge := range b.Edges() {
		crowded = crowded || edge.From().NumSuccessors() > mostSingleSteps
		if crowded {
			break
		}
	}
	return crowded
}

// eraseArguments removes dead block arguments, and changes each of their blocks and branches once.
func (l *liveness) eraseArguments(rw *Rewriter, args []*ir.Value) {
	var blocks []*ir.Block
	for _, arg := range args {
		blocks = append(blocks, arg.Block())
	}
	blocks = slices.Compact(blocks)
	done := map[*ir.Op]bool{}
	for _, b := range blocks {
		for edge := range b.Edges() {
			if branch := edge.From(); !done[branch] {
				done[branch] = true
				rw.Modify(branch, func() { l.dropDeadOperands(branch) })
			}
		}
	}
	for _, b := range blocks {
		rw.EraseArgs(b, func(arg *ir.Value) bool { return l.dead[arg] })
	}
}

func (l *liveness) dropDeadOperands(branch *ir.Op) {
	branch.EditSuccessorOperands(func(i int, passed []*ir.Value) (kept []*ir.Value) {
		for j, v := range passed {
			if !l.dead[branch.Successor(i).Arg(j)] {
				kept = append(kept, v)
			}
		}
		return kept
	})
}

func exists(arg *ir.Value) bool { return arg.Block() != nil && !arg.Block().Erased() }

func (l *liveness) eraseCycles(rw *Rewriter, r *ir.Region) bool {
	ops := slices.DeleteFunc(l.ops, (*ir.Op).Erased)
	args := slices.DeleteFunc(l.args, func(arg *ir.Value) bool { return !exists(arg) })
	if len(ops)+len(args) == 0 || rw.IsDisabled(EraseDead.Name) || rw.IsDisabled(eraseDeadArgument.Name) {
		return false
	}
	return rw.Do(eraseDeadCycle.about(r.Parent()), func() {
		l.eraseArguments(rw, args)
		for _, op := range slices.Backward(ops) {
			if !op.Erased() {
				rw.Erase(op)
			}
		}
	})
}
