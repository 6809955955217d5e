package engine

import (
	"cmp"
	"context"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/snapshots"
)

// Snapshot parses the module as it stands after a step. Each op's Pos is its line in that snapshot, as it is shown.
// An op that custom syntax leaves out has the line of the op around it.
//
// Between two patterns of another compiler the IR need not be valid, and then it is refused.
func (e *Engine) Snapshot(ctx context.Context, trace *snapshots.Trace, step int) (*asm.File, error) {
	return e.snapshot(trace, step, e.syntax(ctx, true))
}

// UnverifiedSnapshot is [Engine.Snapshot] for those who can do with IR that is not valid.
func (e *Engine) UnverifiedSnapshot(ctx context.Context, trace *snapshots.Trace, step int) (*asm.File, error) {
	syntax := e.syntax(ctx, true)
	syntax.SkipVerification = true
	return e.snapshot(trace, step, syntax)
}

func (e *Engine) snapshot(trace *snapshots.Trace, step int, syntax asm.Config) (*asm.File, error) {
	generic := trace.Generic()
	syntax.Constant = trace.Constant
	file, err := asm.ParseText("snapshot", generic.FoldedText(step), syntax)
	if err != nil && generic != trace && step > 0 && step < trace.Passes()[trace.Step(step).Pass].Last {
		return nil, Invalid("step", "step %d is in the middle of a pass, whose IR is not yet valid: %v", step, err)
	}
	if err != nil {
		return nil, Invalid("step", "the built-in engine cannot read step %d: %v", step, err)
	}
	if generic == trace {
		return file, nil
	}
	shownAt, number := map[snapshots.OpID]int32{}, int32(0)
	for _, line := range trace.Lines(step) {
		if number++; line.Flags&snapshots.Head != 0 {
			shownAt[line.Op] = number
		}
	}
	lines := []int32{0}
	for _, line := range generic.Lines(step) {
		lines = append(lines, shownAt[line.Op])
	}
	for op := range file.Module.PreOrder() {
		if op.Pos.Line = lines[op.Pos.Line]; op.Parent() != nil {
			op.Pos.Line = cmp.Or(op.Pos.Line, op.Parent().Pos.Line)
		}
	}
	return file, nil
}

// checkSize fails if a snapshot is too long to be written out as the input of another run.
func (e *Engine) checkSize(trace *snapshots.Trace, step int) error {
	twin, limit := trace.Generic(), e.config.MaxInput
	if trace.TextSize(step) > limit || twin != trace && twin.TextSize(step) > 2*limit {
		return Invalid("step", "step %d is larger than the input limit of %d bytes (--max-input)", step, limit)
	}
	return nil
}
