package transform

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A tracker keeps handles pointing at the payload while a rewriter replaces and erases it.
type tracker struct {
	rewrite.Deaf
	state *state
	// replacements has the last value that took uses from each value.
	replacements map[*ir.Value]*ir.Value
	// successors has, for each erased entity that a handle pointed to, what stands for it now: maybe the null entity.
	successors map[entity]entity
	// bodyMovedTo has the op that took over the body of another of its kind.
	bodyMovedTo map[*ir.Op]*ir.Op
	// changes counts the changes to the payload.
	changes int
}

// current returns p with what was replaced or erased brought up to date.
func (t *tracker) current(p payload) payload {
	if !slices.ContainsFunc(p, isGone) {
		return p
	}
	var now payload
	for _, e := range p {
		for isGone(e) {
			e = t.successors[e]
		}
		if e.Kind() != script.NoKind {
			now = append(now, e)
		}
	}
	return now
}

func isGone(e entity) bool {
	switch v := e.Value; {
	case v == nil:
		return e.Op != nil && e.Op.Erased()
	case v.Op() != nil:
		return v.Op().Erased()
	default:
		b := v.Block()
		return b == nil || b.Erased() || v.Index() >= b.NumArgs() || b.Arg(v.Index()) != v
	}
}

func (t *tracker) OpInserted(*ir.Op)         { t.changes++ }
func (t *tracker) OpMoved(*ir.Op, *ir.Block) { t.changes++ }
func (t *tracker) OpModified(*ir.Op)         { t.changes++ }

func (t *tracker) ValueReplaced(old, with *ir.Value) { t.replacements[old] = with }

func (t *tracker) BlockInserted(b *ir.Block, from *ir.Region) {
	t.changes++
	if from != nil && from.Parent() != nil && b.Parent() != from.Parent() && b.Parent().Is(from.Parent().Def()) {
		t.bodyMovedTo[from.Parent()] = b.Parent()
	}
}

func (t *tracker) BlockErasing(b *ir.Block) {
	t.changes++
	for _, arg := range b.Args() {
		t.pass(entity{Value: arg}, entity{Value: t.replacement(arg)})
	}
}

// BlockArgumentsChanged is not told which argument went, so it looks through the handles to values.
func (t *tracker) BlockArgumentsChanged(*ir.Block) {
	t.changes++
	for v, h := range t.state.handles {
		if script.KindOf(v.Type()) != script.Values {
			continue
		}
		for _, e := range h.payload {
			if _, known := t.successors[e]; !known && isGone(e) {
				t.pass(e, entity{Value: t.replacement(e.Value)})
			}
		}
	}
}

func (t *tracker) OpErasing(op *ir.Op) {
	t.changes++
	var values []*ir.Value
	for _, result := range op.Results() {
		with := t.replacement(result)
		t.pass(entity{Value: result}, entity{Value: with})
		if with != nil {
			values = append(values, with)
		}
	}
	old := entity{Op: op}
	if len(t.state.holders[old]) == 0 {
		return
	}
	successor := successorOf(op, values)
	if newOwner := t.bodyMovedTo[op]; successor == nil && newOwner != nil && !newOwner.Erased() {
		successor = newOwner
	}
	if successor == nil && len(values) > 0 {
		t.lost(op)
	}
	t.pass(old, entity{Op: successor})
}

// replacement returns the value that has v's uses now, or nil.
func (t *tracker) replacement(v *ir.Value) *ir.Value {
	with := t.replacements[v]
	for range len(t.replacements) {
		if with == nil || !isGone(entity{Value: with}) {
			break
		}
		with = t.replacements[with]
	}
	if with == nil || with == v || isGone(entity{Value: with}) || v.Op() != nil && with.Op() == v.Op() {
		return nil
	}
	return with
}

// pass makes the handles to old point to its successor once old is gone.
func (t *tracker) pass(old, successor entity) {
	for h, times := range t.state.holders[old] {
		h.stale, t.successors[old] = true, successor
		t.state.version++
		if successor.Kind() != script.NoKind {
			t.state.hold(h, successor, times)
		} else {
			h.size -= times
		}
	}
	delete(t.state.holders, old)
}

// successorOf returns the op that stands for one whose results became these values: their one definer, if that is of
// the same kind or a constant, looking through casts. It is nil if there is none.
func successorOf(op *ir.Op, values []*ir.Value) *ir.Op {
	for seen := map[*ir.Op]bool{op: true}; len(values) > 0; {
		definer := values[0].Op()
		switch {
		case definer == nil || seen[definer] ||
			slices.ContainsFunc(values, func(v *ir.Value) bool { return v.Op() != definer }):
			return nil
		case definer.Name() == op.Name() || definer.Def().Constant != nil:
			return definer
		case !ir.Declares[ir.Cast](definer):
			return nil
		}
		seen[definer], values = true, definer.Operands()
	}
	return nil
}

// lost fails the running transform op if the script still needs a handle to op, which nothing stands for.
func (t *tracker) lost(op *ir.Op) {
	running := t.state.step
	if running == nil || running.lost != nil || running.op.Attr(script.SilenceTracking) != nil {
		return
	}
	for _, f := range t.state.frames {
		for _, h := range f.handles {
			if _, holds := t.state.holders[entity{Op: op}][h]; !holds || h.invalid != nil {
				continue
			}
			if user := h.nextUser(); user != nil {
				running.lost = running.op.Errorf(
					"replaced an op that %v points to, and no op of its kind took its place", h.value).
					WithNote(op, "this op was replaced").WithNote(user, "this op still needs %v", h.value)
				return
			}
		}
	}
}

// nextUser returns an op that uses the handle after the one that its block has reached, or nil.
func (h *handle) nextUser() *ir.Op {
	for _, user := range h.value.Users() {
		if at := h.value.Block().Ancestor(user); at != nil && h.frame.current != nil && h.frame.current.IsBefore(at) {
			return user
		}
	}
	return nil
}
