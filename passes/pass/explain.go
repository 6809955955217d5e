package pass

import (
	"context"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// An Attempt is the outcome of offering an op to one rule of a pass.
type Attempt struct {
	Pass    string `json:"pass"`
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Applies bool   `json:"applies"`
	// Reason says why the rule does not apply.
	Reason string `json:"reason,omitempty"`
	// Closeness is the higher the further the rule came before it declined.
	Closeness int `json:"-"`
}

// RulesFor returns everything that the stage could do to an op; see [Instance.Rules].
func (s *Stage) RulesFor(op *ir.Op) []*rewrite.Pattern {
	if s.Instance.Rules == nil || op.Parent() == nil {
		return nil
	}
	return s.Instance.Rules(op)
}

// Reaches reports whether op lies within one of those that the stage runs on.
func (s *Stage) Reaches(op *ir.Op) bool { return s.TargetAround(op.Parent()) != nil }

// TargetAround returns the one of [Stage.Targets] that is op or holds it, or nil.
func (s *Stage) TargetAround(op *ir.Op) *ir.Op {
	var holders []*ir.Op // from the module inwards
	for holder := op; holder != nil; holder = holder.Parent() {
		holders = append(holders, holder)
	}
	slices.Reverse(holders)
	if len(holders) <= len(s.Path) {
		return nil
	}
	for i, name := range s.Path {
		if !isNamed(holders[i+1], name) {
			return nil
		}
	}
	if target := holders[len(s.Path)]; s.Pass.runsOn(target) {
		return target
	}
	return nil
}

// Explain tries every rule of the pipeline on op, and says which apply now and why the others do not. It works on
// copies, and leaves op's module as it is.
func (p *Pipeline) Explain(ctx context.Context, op *ir.Op) ([]Attempt, error) {
	var attempts []Attempt
	rw := rewrite.New(ctx, rewrite.Options{Explain: true})
	err := rw.Run(func() error {
		twin := twinOf(op)
		for _, stage := range p.Stages {
			for i := range stage.RulesFor(twin) {
				rule := stage.RulesFor(twin)[i] // Asked again, since a rule may be made for the very op.
				if slices.ContainsFunc(attempts, func(a Attempt) bool { return a.Name == rule.Name }) {
					continue // Several passes erase dead ops; the first one's answer does for all.
				}
				result := rw.Try(rule, twin)
				attempt := Attempt{stage.Pass.Name, rule.Name, rule.Summary, result.OK(), result.Reason(), 0}
				attempts = append(attempts, attempt)
				if result.OK() {
					twin = twinOf(op)
				}
			}
		}
		return nil
	})
	if err == nil {
		p.measureCloseness(ctx, op, attempts)
	}
	return attempts, err
}

// twinOf copies the module around op, with its names, and returns op's counterpart.
func twinOf(op *ir.Op) (twin *ir.Op) {
	clones := slices.Collect(op.Root().CloneNamed().PreOrder())
	for i, original := range slices.Collect(op.Root().PreOrder()) {
		clones[i].Pos = original.Pos
		if original == op {
			twin = clones[i]
		}
	}
	return twin
}
