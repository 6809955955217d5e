package transform

import (
	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
)

// An invalidation says why a handle may no longer be used.
type invalidation struct {
	by *step
	// operand is the position of the handle that was consumed.
	operand int
	// notes say where the payload was. They are made at once, since that may not outlive its consumer.
	notes []*ir.Diagnostic
}

// checkUses returns an error if one of op's operands, from a position on, is a handle that was invalidated.
func (s *state) checkUses(op *ir.Op, from int) error {
	for _, v := range op.Operands()[from:] {
		switch h := s.handles[v]; {
		case h == nil:
			return op.Errorf("uses %v, which no transform op has defined", v)
		case h.invalid != nil:
			consumer, operand := h.invalid.by.op, h.invalid.operand
			d := op.Errorf("uses %v, a handle that was invalidated by '%s'", v, consumer.Name()).WithNote(consumer,
				"this op consumed %v, its operand #%d, and so invalidated all handles into that payload",
				consumer.Operand(operand), operand)
			d.Notes = append(d.Notes, h.invalid.notes...)
			return d
		}
	}
	return nil
}

// takeOperands checks that the running op may use its operands, and invalidates what it consumes.
func (s *state) takeOperands(op *ir.Op) error {
	if err := s.checkUses(op, 0); err != nil {
		return err
	}
	consumed := script.ConsumedOperands(op)
	for _, i := range consumed {
		if err := checkDistinct(op, i, s.payloadOf(op.Operand(i))); err != nil {
			return err
		}
	}
	for _, i := range consumed {
		s.consume(i)
		if err := s.checkUses(op, i+1); err != nil && !script.Plays(op, script.RepeatsHandles) {
			return err
		}
	}
	return nil
}

func checkDistinct(op *ir.Op, operand int, p payload) error {
	seen := make(map[entity]bool, len(p))
	for _, e := range p {
		if seen[e] && e.Param == nil {
			d := op.Errorf("consumes %v, which points to the same payload more than once", op.Operand(operand))
			return silenceable(withEntity(d, e, "this is listed twice"))
		}
		seen[e] = true
	}
	return nil
}

// checkNesting refuses a consumed handle that lists an op before one within it, which would be gone when its turn came.
func checkNesting(op *ir.Op, targets payload) error {
	earlier := make(map[*ir.Op]bool, len(targets))
	for _, target := range targets {
		for outer := target.Op.Parent(); outer != nil; outer = outer.Parent() {
			if earlier[outer] {
				return op.Errorf("consumes %v, which lists an ancestor before its descendant", op.Operand(0)).
					WithNote(outer, "this is the ancestor").WithNote(target.Op, "this is the descendant")
			}
		}
		earlier[target.Op] = true
	}
	return nil
}

// consume invalidates an operand of the running op, and every handle to its payload or to anything within that. The
// handles of the sequences that called this one count too.
func (s *state) consume(operand int) {
	own := s.handles[s.step.op.Operand(operand)]
	if script.KindOf(own.value.Type()) == script.Params {
		return
	}
	invalidate := func(h *handle, consumed, held entity) {
		if h.invalid != nil {
			return
		}
		where := withEntity(&ir.Diagnostic{}, consumed, "%v was consumed", consumed)
		if held != consumed {
			where = withEntity(where, held, "%v pointed to %v, which went with it", h.value, held)
		}
		h.invalid = &invalidation{by: s.step, operand: operand, notes: where.Notes}
		s.version++
	}
	targets, done := s.payloadOf(own.value), map[*ir.Op]bool{}
	for _, target := range targets {
		invalidate(own, target, target)
		if s.ownHandlesOnly {
			break
		}
		within(target, done, func(e entity) {
			for h := range s.holders[e] {
				invalidate(h, target, e)
			}
		})
	}
	invalidate(own, entity{}, entity{})
}

// within visits the ops and values that go with a consumed entity, less those within ops that are done. A value takes
// with it the op that defines it, or the ops of its block.
func within(e entity, done map[*ir.Op]bool, visit func(entity)) {
	visitOp := func(op *ir.Op) bool {
		if done[op] {
			return false
		}
		done[op] = true
		visit(entity{Op: op})
		for _, v := range ownValues(op) {
			visit(entity{Value: v})
		}
		return true
	}
	switch {
	case e.Op != nil:
		e.Op.Walk(visitOp)
	case e.Value.Op() != nil:
		e.Value.Op().Walk(visitOp)
	default:
		visit(e)
		for op := range e.Value.Block().Ops() {
			op.Walk(visitOp)
		}
	}
}

// ownValues returns an op's results and the arguments of its blocks.
func ownValues(op *ir.Op) []*ir.Value {
	values := op.Results()
	for _, r := range op.Regions() {
		for b := range r.Blocks() {
			values = append(values, b.Args()...)
		}
	}
	return values
}
