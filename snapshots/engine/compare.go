package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/blob"
	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/internal/infer"
)

// A Comparison tells how two traces differ. Names and locations are no difference.
type Comparison struct {
	// Diverged tells that the traces part, at Step of the old and OtherStep of the new. One past a trace's last step
	// means that it has ended.
	Diverged  bool `json:"diverged"`
	Step      int  `json:"step"`
	OtherStep int  `json:"otherStep"`
	// InputsDiffer tells that the steps were told apart only by what they are, since their text cannot agree.
	InputsDiffer bool `json:"inputsDiffer"`
	// Patterns are those that applied more or less often, the greatest change first.
	Patterns []PatternCount `json:"patterns"`
	// Diff leads from the old result to the new. It is "" if they are the same.
	Diff string `json:"diff"`
	// Same tells that the results are, and that both runs failed or neither.
	Same bool `json:"same"`

	// Old and New are what was compared. Results has the old result as snapshot 0 and the new as 1, or is nil if the
	// two are the same.
	Old, New Side             `json:"-"`
	Results  *snapshots.Trace `json:"-"`
}

// A PatternCount tells how often a rule applied in two traces.
type PatternCount struct {
	Name string `json:"name"`
	Old  int    `json:"old"`
	New  int    `json:"new"`
}

// A Side is one of two traces to compare, with its label in the diff and the snapshot to read it from.
type Side struct {
	Label string
	Trace *snapshots.Trace
	From  int
}

// Compare tells what changed from one trace to another. They may be of different compilers, or of different inputs.
func (e *Engine) Compare(ctx context.Context, old, new Side) (Comparison, error) {
	c := Comparison{Old: old, New: new, Patterns: countPatterns(old, new)}
	c.Step, c.OtherStep, c.Diverged = snapshots.Divergence(old.Trace, new.Trace, old.From, new.From)
	if c.Diverged && c.Step == old.From {
		c.InputsDiffer = e.difference(ctx, old.Trace, new.Trace, old.From, new.From) != nil
		c.Step, c.OtherStep, c.Diverged = snapshots.FirstOtherRule(old.Trace, new.Trace, old.From, new.From)
	}
	c.Results = e.difference(ctx, old.Trace, new.Trace, old.Trace.Len(), new.Trace.Len())
	if c.Results != nil {
		const context = 3
		_, hunks, _ := strings.Cut(c.Results.Unified(0, 1, context), "+++ step 1\n")
		c.Diff = fmt.Sprintf("--- %s\n+++ %s\n%s", old.Label, new.Label, hunks)
	}
	c.Same = c.Diff == "" && (old.Trace.Status().Failure == nil) == (new.Trace.Status().Failure == nil)
	return c, context.Cause(ctx)
}

func countPatterns(old, new Side) []PatternCount {
	count := func(s Side) map[string]int {
		counts := map[string]int{}
		for step := range s.Trace.Steps(s.From+1, s.Trace.Len()) {
			if step.Kind != snapshots.KindFailure && (step.Changed || step.Kind != snapshots.KindPass) {
				counts[step.Name]++
			}
		}
		return counts
	}
	before, after := count(old), count(new)
	names := maps.Clone(before)
	maps.Copy(names, after)
	changed := []PatternCount{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if before[name] != after[name] {
			changed = append(changed, PatternCount{name, before[name], after[name]})
		}
	}
	size := func(p PatternCount) int { return max(p.Old-p.New, p.New-p.Old) }
	slices.SortStableFunc(changed, func(a, b PatternCount) int { return cmp.Compare(size(b), size(a)) })
	return changed
}

// difference returns a trace whose one step leads from a snapshot of one trace to one of another, or nil.
func (e *Engine) difference(ctx context.Context, a, b *snapshots.Trace, stepA, stepB int) *snapshots.Trace {
	if snapshots.SameText(a, b, stepA, stepB) {
		return nil
	}
	before, after := a.FoldedText(stepA), b.FoldedText(stepB)
	// Two producers may spell the same IR differently. Where both can be read, one printer spells them.
	if x, y := e.respell(ctx, a, before), e.respell(ctx, b, after); x != "" && y != "" {
		if x == y || a.Header().Producer != b.Header().Producer {
			before, after = x, y
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	builder := snapshots.NewBuilder(snapshots.Header{})
	module := infer.NewModule(builder)
	builder.EndInput(module.Apply(asModule(before), nil).Ops)
	builder.EndStep(snapshots.Step{Ops: module.Apply(asModule(after), nil).Ops})
	if builder.Trace().Unified(0, 1, 0) == "" {
		return nil
	}
	return builder.Trace()
}

var moduleLine = lazy.Regexp(`(?m)^"?(builtin\.)?module\b`)

// asModule returns a snapshot without locations, and as a whole module even if a log showed only its functions.
func asModule(text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		lines.WriteString(snapshots.WithoutLocations(line))
	}
	if moduleLine().MatchString(text) {
		return lines.String()
	}
	return "module {\n" + lines.String() + "}\n"
}

// respell prints the folded text of a snapshot as mlir-opt would, or returns "" if it cannot be read. It keeps
// aliases, without which debug information grows exponentially.
func (e *Engine) respell(ctx context.Context, trace *snapshots.Trace, text string) string {
	syntax := e.syntax(ctx, true)
	syntax.Constant = trace.Constant
	file, err := asm.ParseText("", text, syntax)
	if err != nil {
		return ""
	}
	return string(asm.Print(file, asm.PrintOptions{Shorten: blob.Short}))
}
