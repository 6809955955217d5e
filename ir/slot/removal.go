package slot

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// An Obstacle is what keeps a slot in memory.
type Obstacle struct {
	// Op is the use that objects, or nil if the objection is to the slot itself.
	Op        *ir.Op
	Objection string
}

// String is a clause for a learner.
func (o *Obstacle) String() string {
	switch {
	case o.Op == nil:
		return o.Objection
	case o.Op.Pos.Line > 0:
		return fmt.Sprintf("%v on line %d is in the way: %s", o.Op, o.Op.Pos.Line, o.Objection)
	}
	return fmt.Sprintf("%v is in the way: %s", o.Op, o.Objection)
}

// A Removal is a set of [User] ops that are to stop using a slot. The zero value is empty.
type Removal struct {
	// Ops has each op after the users of its results, which is the order in which to remove them.
	Ops  []*ir.Op
	seen map[*ir.Op]bool
}

// Add schedules the removal of op, and of all that uses its results. It returns what prevents that, or nil.
func (r *Removal) Add(op *ir.Op) *Obstacle {
	user := Users.Of(op.Def())
	if user == nil {
		return &Obstacle{op, "the address escapes into it"}
	}
	if user.Objection != nil {
		if objection := user.Objection(op); objection != "" {
			return &Obstacle{op, objection}
		}
	}
	if r.seen[op] {
		return nil
	}
	if r.seen == nil {
		r.seen = map[*ir.Op]bool{}
	}
	r.seen[op] = true
	for i := range op.NumResults() {
		for use := range op.Result(i).Uses() {
			if Accessors.Of(use.Owner().Def()) != nil {
				return &Obstacle{
					op, "the pointer that it makes is loaded from or stored, and only the slot's own pointer can be " +
						"followed",
				}
			}
			if obstacle := r.Add(use.Owner()); obstacle != nil {
				return obstacle
			}
		}
	}
	r.Ops = append(r.Ops, op)
	return nil
}

// Name returns the name of the slot's variable in the source program if one of the ops knows it, or else the name of
// its pointer, if that has one.
func (r *Removal) Name(s Slot) string {
	for _, op := range r.Ops {
		if variable := Users.Of(op.Def()).Variable; variable != nil && variable(op) != "" {
			return variable(op)
		}
	}
	if s.Ptr.Name == "" {
		return ""
	}
	return "%" + s.Ptr.Name
}

// Remove erases or detaches one of the ops of a [Removal].
func Remove(rw *rewrite.Rewriter, op *ir.Op) {
	if detach := Users.Of(op.Def()).Detach; detach != nil {
		rw.Before(op)
		rw.Loc = op.Loc()
		detach(rw, op)
	} else {
		rw.Erase(op)
	}
}

// Allocation returns op if it has a hook, or else an op with that hook which defines one of its operands, or nil.
// It lets a question about an access stand for one about its slot.
func Allocation[T any](op *ir.Op, hook ir.Hook[*T]) *ir.Op {
	if hook.Of(op.Def()) != nil {
		return op
	}
	for _, operand := range slices.Backward(op.Operands()) { // A store has the address after the value.
		if definer := operand.Op(); definer != nil && hook.Of(definer.Def()) != nil {
			return definer
		}
	}
	return nil
}

// Rules returns the Rules of a pass whose one rule is for the ops that [Allocation] finds a slot for.
func Rules[T any](hook ir.Hook[*T], rule *rewrite.Pattern) func(*ir.Op) []*rewrite.Pattern {
	return func(op *ir.Op) []*rewrite.Pattern {
		if Allocation(op, hook) == nil {
			return nil
		}
		return []*rewrite.Pattern{rule}
	}
}
