package lessons

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// A Move applies a rule to the op on a line of the IR that the moves before it have left.
type Move struct {
	Line int    `json:"line"`
	Rule string `json:"rule"`
}

const maxMoves = 100

// apply makes a move from the end of a trace. If the rule declines, it returns no trace but the attempt.
func (e *Exercise) apply(
	ctx context.Context, from *snapshots.Trace, move Move,
) (*snapshots.Trace, pass.Attempt, error) {
	attempts, err := e.explain(ctx, from, from.Len(), move.Line)
	i := slices.IndexFunc(attempts, func(a pass.Attempt) bool { return a.Name == move.Rule })
	switch {
	case err != nil || i < 0:
		return nil, pass.Attempt{Name: move.Rule, Reason: "the passes have no such rule for this op"}, err
	case !attempts[i].Applies:
		return nil, attempts[i], nil
	}
	fork, err := e.engine.Fork(e.asked(from), engine.Change{Apply: &engine.Apply{Line: move.Line, Pattern: move.Rule}})
	if err != nil {
		return nil, attempts[i], err
	}
	after, err := e.engine.Record(ctx, fork.Input)
	return after.Trace, attempts[i], err
}

// setReach plays the solution, a rule and an op on each line. Where that ends is the goal.
func (e *Exercise) setReach(ctx context.Context) error {
	trace := e.start
	for i, line := range strings.Split(e.Solution, "\n") {
		rule, op, _ := strings.Cut(strings.TrimSpace(line), " ")
		if rule == "" {
			continue
		}
		row, ok := findOp(trace, trace.Len(), strings.TrimSpace(op))
		if !ok {
			return &ir.Diagnostic{
				Line: i + 1, Message: fmt.Sprintf("a move is a rule and an op, and by now there is no op '%s'", op),
			}
		}
		after, attempt, err := e.apply(ctx, trace, Move{row.New, rule})
		if err != nil {
			return err
		}
		if trace = after; after == nil {
			return &ir.Diagnostic{Line: i + 1, Message: fmt.Sprintf("%s does not apply: %s", rule, attempt.Reason)}
		}
	}
	var err error
	e.Goal = rowsOf(trace, trace.Len())
	e.goal, err = e.normalForm(ctx, trace)
	return err
}

func (e *Exercise) judgeMoves(ctx context.Context, answer Answer) (Verdict, error) {
	v, trace := Verdict{Answer: answer}, e.start
	if len(answer.Moves) > maxMoves {
		return e.Opening().wrong("That is more than %d moves, so the exercise starts again.", maxMoves), nil
	}
	for i, move := range answer.Moves {
		after, attempt, err := e.apply(ctx, trace, move)
		if err != nil {
			return v, err
		}
		if after == nil {
			v = v.wrong("That rule does not match this op.")
			v.Moves, v.Line, v.Refusals = answer.Moves[:i], move.Line, []pass.Attempt{attempt}
			break
		}
		trace = after
	}
	v.Rows = slices.DeleteFunc(trace.Diff(0, trace.Len(), -1), func(row snapshots.Row) bool { return row.New == 0 })
	reached, err := e.normalForm(ctx, trace)
	if err != nil {
		return v, err
	}
	if reached == e.goal && !v.Wrong {
		return v.right("That is the goal."), nil
	}
	v.Rules, err = e.explain(ctx, trace, trace.Len(), v.Line)
	if v.Line > 0 && len(v.Rules) == 0 {
		v = v.wrong("The pass has no rule for this op.")
	}
	return v, err
}

// normalForm prints the last snapshot without what depends on the order of the moves: its names, and where a block's
// constants stand.
func (e *Exercise) normalForm(ctx context.Context, trace *snapshots.Trace) (string, error) {
	file, err := e.engine.Snapshot(ctx, trace, trace.Len())
	if err != nil {
		return "", err
	}
	constants := slices.DeleteFunc(slices.Collect(file.Module.PreOrder()), func(op *ir.Op) bool {
		return op.Def().Constant == nil
	})
	key := func(op *ir.Op) string { return fmt.Sprint(op.Name(), op.Attrs(), op.ResultTypes()) }
	slices.SortStableFunc(constants, func(a, b *ir.Op) int { return strings.Compare(key(a), key(b)) })
	rw := rewrite.New(ctx, rewrite.Options{})
	err = rw.Run(func() error {
		for _, op := range constants {
			if first := op.Block().First(); first != op {
				rw.MoveBefore(op, first)
			}
		}
		return nil
	})
	return string(asm.Print(file, asm.PrintOptions{})), err
}
