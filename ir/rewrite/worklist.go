package rewrite

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// A worklist is a stack of the ops within a region that deserve another look. It listens for them itself.
// An op on it has a Scratch of queued.
type worklist struct {
	Deaf
	scope *ir.Region
	stack []*ir.Op
}

const queued = -1

// push adds op and then each op around it, unless they are outside the scope.
func (w *worklist) push(op *ir.Op) {
	top := op
	for top.ParentRegion() != w.scope {
		top = top.Parent()
		if top == nil {
			return
		}
	}
	for ; ; op = op.Parent() {
		if op.Scratch != queued {
			op.Scratch = queued
			w.stack = append(w.stack, op)
		}
		if op == top {
			return
		}
	}
}

// pop returns the newest op that still exists, or nil.
func (w *worklist) pop() *ir.Op {
	for len(w.stack) > 0 {
		op := w.stack[len(w.stack)-1]
		w.stack = w.stack[:len(w.stack)-1]
		op.Scratch = 0
		if !op.Erased() {
			return op
		}
	}
	return nil
}

func (w *worklist) clear() {
	for _, op := range w.stack {
		op.Scratch = 0
	}
	w.stack = w.stack[:0]
}

func (w *worklist) reverse() { slices.Reverse(w.stack) }

func (w *worklist) OpInserted(op *ir.Op)           { w.push(op) }
func (w *worklist) OpMoved(op *ir.Op, _ *ir.Block) { w.push(op) }
func (w *worklist) UseReplaced(user *ir.Op)        { w.push(user) }
func (w *worklist) OpModified(op *ir.Op)           { w.push(op) }

// OpErasing revisits the definitions that are left with at most one user: they may be dead, or now match.
func (w *worklist) OpErasing(op *ir.Op) {
	for i := range op.NumOperands() {
		if v := op.Operand(i); v != nil && v.Op() != nil && !hasTwoOtherUsers(v, op) {
			w.push(v.Op())
		}
	}
}

func hasTwoOtherUsers(v *ir.Value, op *ir.Op) bool {
	var other *ir.Op
	for use := v.FirstUse(); use != nil; use = use.Next() {
		switch user := use.Owner(); {
		case user == op || user == other:
		case other != nil:
			return true
		default:
			other = user
		}
	}
	return false
}
