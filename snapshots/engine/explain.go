package engine

import (
	"context"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/internal/infer"
)

// A Question asks what the rules of a run's passes make of one op, as it stands after a step.
type Question struct {
	Step int
	Op   snapshots.OpID
	// Lines says which lines the reasons cite when they name another op.
	Lines Numbering
}

// Numbering is a way to count lines.
type Numbering int

// The numberings.
const (
	SnapshotLines Numbering = iota
	InputLines
	NoLines
)

// An Explanation answers a [Question].
type Explanation struct {
	Attempts []pass.Attempt `json:"attempts"`
	// Note, if there is one, says in a sentence why there are no attempts, or what they cannot tell.
	Note string `json:"note,omitempty"`
}

// Explain says which rules apply to an op, and why the others do not.
func (e *Engine) Explain(ctx context.Context, run Run, q Question) (answer Explanation, err error) {
	err = e.shield(func() error {
		answer, err = e.producerOf(run).explain(ctx, run, q)
		return err
	})
	if answer.Attempts == nil {
		answer.Attempts = []pass.Attempt{}
	}
	return answer, err
}

func (b builtIn) explain(ctx context.Context, run Run, q Question) (Explanation, error) {
	b, err := b.withRules(ctx, run.Rules)
	if err != nil {
		return Explanation{}, err
	}
	stages, err := b.stagesToAsk(run, q.Step)
	if err != nil {
		return Explanation{}, err
	}
	file, err := b.Snapshot(ctx, run.Trace, q.Step)
	if err != nil {
		return Explanation{}, err
	}
	head, _ := run.Trace.Locate(q.Step, q.Op)
	op := file.OpAt(head.New)
	if op == nil || op.Parent() == nil {
		return Explanation{}, nil
	}
	stages = slices.DeleteFunc(stages, func(s *pass.Stage) bool { return !s.Reaches(op) })
	if len(stages) == 0 {
		return Explanation{Note: "With this pipeline's nesting, no pass reaches " + placeOf(op) + "."}, nil
	}
	renumber(file, run.Trace, q)
	attempts, err := (&pass.Pipeline{Stages: stages}).Explain(ctx, op)
	for i, a := range attempts {
		if slices.Contains(run.Disabled, a.Name) {
			attempts[i].Applies, attempts[i].Reason = false, "it is disabled in this run"
		}
	}
	return Explanation{Attempts: attempts}, err
}

// placeOf names the symbol that holds an op.
func placeOf(op *ir.Op) string {
	for holder := op; holder != nil; holder = holder.Parent() {
		if name := holder.SymbolName(); name != "" {
			return "@" + name
		}
	}
	return "this op"
}

// renumber gives each op of a parsed snapshot the line that reasons are to cite.
func renumber(file *asm.File, trace *snapshots.Trace, q Question) {
	if q.Lines == SnapshotLines {
		return
	}
	cited := []int32{0}
	for _, line := range trace.Lines(q.Step) {
		if q.Lines == NoLines {
			line.Loc.Line = 0
		}
		if line.Flags&snapshots.LocationOnly == 0 {
			cited = append(cited, line.Loc.Line)
		}
	}
	for op := range file.Module.PreOrder() {
		op.Pos.Line = cited[op.Pos.Line]
	}
}

// UnshownOp returns the name of the op on a line of the input that custom syntax leaves out, as it does a yield of
// nothing, or "".
func (e *Engine) UnshownOp(ctx context.Context, run Run, line int) string {
	if generic := run.Trace.Generic(); generic != run.Trace {
		row, _ := generic.Locate(0, generic.OpAtInputLine(line))
		name, _ := infer.OpOn(row.Text)
		return name
	}
	file, err := e.Parse(ctx, run.Name, run.Source)
	if err != nil || file.OpAt(line) == nil || !file.OpAt(line).Has(ir.Terminator) {
		return ""
	}
	return file.OpAt(line).Name()
}
