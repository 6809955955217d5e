package transform

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	dialect "github.com/irexplorer/irexplorer/ir/dialect/transform"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A policy says what a block does about a silenceable failure of one of its ops: it returns the error that ends the
// block, or nil to go on.
type policy func(err error) error

func propagate(err error) error { return err }

func policyOf(op *ir.Op) policy {
	if dialect.Suppresses(op) {
		return func(error) error { return nil }
	}
	return propagate
}

// runBlock runs a block of the script on these arguments, and returns what its terminator yields.
func (s *state) runBlock(b *ir.Block, args []payload, onFailure policy) ([]payload, error) {
	defer s.leave()
	if err := s.enter(b, args); err != nil {
		return nil, err
	}
	return s.runOps(b, onFailure)
}

func (s *state) runOps(b *ir.Block, onFailure policy) ([]payload, error) {
	for op := b.First(); op != b.Last(); op = op.Next() {
		err := s.apply(op)
		if err != nil && !isDefinite(err) {
			err = onFailure(err)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := s.checkUses(b.Last(), 0); err != nil {
		return nil, err
	}
	return s.payloadsOf(b.Last().Operands()), nil
}

// topLevelArguments returns the payloads for the block of a top-level op: its operands', or else those of the run.
func (s *state) topLevelArguments(op *ir.Op) ([]payload, error) {
	if op.NumOperands() > 0 {
		return s.payloadsOf(op.Operands()), nil
	}
	if want := op.Body().NumArgs(); want != 1+len(s.trailing) {
		return nil, op.Errorf("takes %d arguments, but gets the payload's root and %d more (debug-bind-trailing-args)",
			want, len(s.trailing))
	}
	return append([]payload{ofOps(s.root)}, s.trailing...), nil
}

func undefined(user, sequence *ir.Op) error {
	return user.Errorf("needs @%s, which is declared but defined neither here nor in a library", sequence.SymbolName())
}

func (s *state) namedSequence(op *ir.Op) ([]payload, error) {
	if op.Body() == nil {
		return nil, undefined(op, op)
	}
	_, err := s.sequence(op)
	return nil, err
}

func (s *state) sequence(op *ir.Op) ([]payload, error) {
	args, err := s.topLevelArguments(op)
	if err != nil {
		return nil, err
	}
	return s.runBlock(op.Body(), args, policyOf(op))
}

// bodyOf returns the block of the named sequence that a reference from op means.
func bodyOf(op *ir.Op, ref ir.Attr) (*ir.Block, error) {
	switch callee := dialect.Callee(op, ref); {
	case callee == nil:
		return nil, op.Errorf("refers to %v, which is no longer a named sequence", ref)
	case callee.Body() == nil:
		return nil, undefined(op, callee)
	default:
		return callee.Body(), nil
	}
}

func (s *state) include(op *ir.Op) ([]payload, error) {
	body, err := bodyOf(op, op.Attr("target"))
	if err != nil {
		return nil, err
	}
	return s.runBlock(body, s.payloadsOf(op.Operands()), policyOf(op))
}

func (s *state) foreach(op *ir.Op) ([]payload, error) {
	targets := s.payloadsOf(op.Operands())
	if len(targets) == 0 {
		return nil, nil
	}
	rounds := len(targets[0])
	for i, p := range targets {
		if len(p) != rounds && op.Attr("with_zip_shortest") == nil {
			return nil, failf(op, "needs handles of one length, but %v has %d and %v has %d", op.Operand(0),
				rounds, op.Operand(i), len(p))
		}
		rounds = min(rounds, len(p))
	}
	results := make([]payload, op.NumResults())
	for round := range rounds {
		args := lists.Map(targets, func(p payload) payload { return p[round : round+1] })
		yielded, err := s.runBlock(op.Body(), args, propagate)
		if err != nil {
			return nil, err
		}
		gather(results, yielded, true)
	}
	return results, nil
}

// alternatives works on the payload itself, where its steps can be seen, and puts a copy back if a region fails.
func (s *state) alternatives(op *ir.Op) ([]payload, error) {
	args, err := s.topLevelArguments(op)
	if err != nil {
		return nil, err
	}
	scopes := args[0].ops()
	for _, scope := range scopes {
		if err := s.checkApart(op, scope); err != nil {
			return nil, err
		}
		if !scope.Has(ir.IsolatedFromAbove) || scope.NumOperands() > 0 {
			d := op.Errorf("can undo changes only in ops that are isolated from above")
			return nil, d.WithNote(scope, "this scope is not")
		}
	}
	failed := failf(op, "has no alternative that succeeds")
	for _, r := range op.Regions() {
		backups, changes := lists.Map(scopes, backUp), s.tracker.changes
		results, err := s.runBlock(r.Entry(), args, propagate)
		if err == nil || isDefinite(err) {
			return results, err
		}
		failed = joinFailures(failed, err)
		if s.tracker.changes != changes {
			s.undo(scopes, backups)
		}
	}
	return nil, failed
}

// backUp copies an op. A function's values and blocks keep their names, so that undoing a change restores the text.
func backUp(op *ir.Op) *ir.Op {
	if op.Has(ir.FunctionLike) {
		return op.CloneNamed()
	}
	return op.Clone(nil)
}

func (s *state) undo(scopes, backups []*ir.Op) {
	s.rw.Begin(undoStep.On(s.step.op))
	for i, scope := range scopes {
		if !scope.Erased() {
			restore(s.rw, scope, backups[i])
		}
	}
	s.rw.End()
}

func restore(rw *rewrite.Rewriter, op, backup *ir.Op) {
	for _, a := range slices.Concat(op.Attrs(), backup.Attrs()) {
		rw.SetAttr(op, a.Name, backup.Attr(a.Name))
	}
	for i, r := range op.Regions() {
		for !r.Empty() {
			rw.EraseBlock(r.Last())
		}
		from := backup.Region(i)
		for b := range from.Blocks() {
			ops := slices.Collect(b.Ops())
			for _, inner := range ops {
				inner.Remove()
			}
			b.Remove()
			rw.MoveBlock(b, r, nil)
			rw.AtEnd(b)
			for _, inner := range ops {
				rw.Insert(inner)
			}
		}
	}
}

// checkApart refuses to let op rewrite a target that holds a running part of the script, or is one.
func (s *state) checkApart(op, target *ir.Op) error {
	for _, f := range s.frames {
		if f.current != nil && (target.Contains(f.current) || f.current.Contains(target)) {
			return atTarget(op, target, "cannot be applied to the script itself, or to an op that holds it")
		}
	}
	return nil
}
